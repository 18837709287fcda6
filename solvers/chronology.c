#include "solvers/chronology.h"

#include <math.h>

#include "lattice/linear.h"

/* The past solutions are nearly parallel, so each is first made conjugate to the later ones, and
 * only then multiplied. Every step is an exact line search, which rounding cannot turn uphill. */
void chronology_guess(chronology *c, const linop *M, field *x, const field *b)
{
    field_zero(x);
    if (c->count == 0)
        return;

    field *product[CHRONOLOGY_MAX_DEPTH], *y = field_borrow(b), *r = field_borrow(b);
    double energy[CHRONOLOGY_MAX_DEPTH];
    field_copy(r, b);
    for (int i = 0; i < c->count; i++) {
        field *v = c->past[i];
        for (int j = 0; j < i; j++)
            if (isnormal(energy[j]))
                field_axpy(v, -field_dot(product[j], v) / energy[j], c->past[j]);
        product[i] = field_borrow(b);
        energy[i] = linop_adjoint_norm2(M, y, v);
        linop_apply(M, product[i], y);
        if (isnormal(energy[i])) {
            const double complex step = field_dot(v, r) / energy[i];
            field_axpy(x, step, v);
            field_axpy(r, -step, product[i]);
        }
    }
    for (int i = 0; i < c->count; i++)
        field_release(product[i]);
    field_release(r);
    field_release(y);
}

void chronology_record(chronology *c, const field *x)
{
    if (c->depth == 0)
        return;
    field *latest = c->count < c->depth ? field_borrow(x) : c->past[--c->count];
    for (int i = c->count++; i > 0; i--)
        c->past[i] = c->past[i - 1];
    c->past[0] = latest;
    field_copy(latest, x);
}

void chronology_forget(chronology *c)
{
    while (c->count > 0)
        field_release(c->past[--c->count]);
}
