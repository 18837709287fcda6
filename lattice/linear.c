#include "lattice/linear.h"

#include <assert.h>

#include "lattice/field_data.h"
#include "lattice/linear_kernels.h"

KERNEL_VARIANTS(copy);
KERNEL_VARIANTS(copy_element);
KERNEL_VARIANTS(norm2);
KERNEL_VARIANTS(dot);
KERNEL_VARIANTS(combine);
KERNEL_VARIANTS(advance);
FLOAT_KERNEL_VARIANTS(convert);
FLOAT_KERNEL_VARIANTS(narrow);
FLOAT_KERNEL_VARIANTS(add_widened);

bool field_same_sites(const field *a, const field *b)
{
    return a->lat == b->lat && a->shape.kind == b->shape.kind &&
           a->shape.parity == b->shape.parity && a->shape.count == b->shape.count;
}

static bool same_shape(const field *a, const field *b)
{
    return !b || (field_same_sites(a, b) && a->shape.precision == b->shape.precision);
}

static chiral_factor factor_of(double complex z)
{
    return chiral_number(creal(z), cimag(z));
}

void field_zero(field *f)
{
    field_copy(f, NULL);
}

void field_copy(field *to, const field *from)
{
    assert(same_shape(to, from));
    if (to != from)
        LAUNCH_ON_ELEMENTS(copy, to, NULL, field_write(to), field_read(from), to->element_lanes);
}

void field_copy_element(field *to, int to_element, const field *from, int from_element)
{
    assert(to->shape.parity == from->shape.parity && to->shape.precision == from->shape.precision);
    assert(to_element < to->shape.count && from_element < from->shape.count);
    LAUNCH(copy_element, &to->lat->on, to->shape.precision, field_tasks(to, 1, false), NULL,
           field_write(to), field_read(from), to->shape.count, to_element, from->shape.count,
           from_element);
}

double field_norm2(const field *f)
{
    exact_sum sums[KERNEL_MAX_SUMS] = {0};
    LAUNCH_ON_ELEMENTS(norm2, f, sums, field_read(f), f->element_lanes);
    return launch_total(&f->lat->on, sums);
}

void field_dots(double complex *dots, const field_pair *pairs, int count)
{
    assert(count <= MAX_DOTS);
    exact_sum sums[MAX_DOTS][KERNEL_MAX_SUMS] = {0};
    for (int i = 0; i < count; i++) {
        assert(same_shape(pairs[i].x, pairs[i].y));
        LAUNCH_ON_ELEMENTS(dot, pairs[i].x, sums[i], field_read(pairs[i].x),
                           field_read(pairs[i].y));
    }
    launch_totals(&pairs->x->lat->on, (exact_sum *)sums, count * KERNEL_MAX_SUMS);
    for (int i = 0; i < count; i++)
        dots[i] = exact_sum_value(&sums[i][0]) + I * exact_sum_value(&sums[i][1]);
}

double complex field_dot(const field *x, const field *y)
{
    double complex dot;
    field_dots(&dot, &(field_pair){x, y}, 1);
    return dot;
}

static void combine(field *out, chiral_factor a, const field *x, chiral_factor b, const field *y,
                    exact_sum *norm2)
{
    assert(out->shape.kind == FIELD_SPINOR && same_shape(out, x) && same_shape(out, y));
    LAUNCH_ON_ELEMENTS(combine, out, norm2, field_write(out), field_read(x), field_read(y), a, b);
}

void field_combine(field *out, chiral_factor a, const field *x, chiral_factor b, const field *y)
{
    combine(out, a, x, b, y, NULL);
}

void field_scale(field *out, double complex a, const field *x)
{
    field_combine(out, factor_of(a), x, factor_of(0), NULL);
}

void field_gamma5(field *out, const field *x)
{
    field_combine(out, chiral_gamma5(factor_of(1)), x, factor_of(0), NULL);
}

void field_axpy(field *y, double complex a, const field *x)
{
    field_combine(y, factor_of(1), y, factor_of(a), x);
}

void field_aypx(field *y, double complex a, const field *x)
{
    field_combine(y, factor_of(1), x, factor_of(a), y);
}

double field_axpy_norm2(field *y, double complex a, const field *x)
{
    exact_sum sums[KERNEL_MAX_SUMS] = {0};
    combine(y, factor_of(1), y, factor_of(a), x, sums);
    return launch_total(&y->lat->on, sums);
}

void field_narrow(field *out, double a, const field *x)
{
    assert(field_same_sites(out, x) && x->shape.precision == PRECISION_DOUBLE);
    if (out->shape.precision == PRECISION_DOUBLE)
        field_scale(out, a, x);
    else
        LAUNCH_ON_ELEMENTS(narrow, out, NULL, field_write(out), field_read(x), a, x->shape.count,
                           (int)(x->vectors / out->vectors));
}

void field_convert(field *out, double a, const field *x)
{
    if (same_shape(out, x)) {
        field_scale(out, a, x);
        return;
    }
    const field *packed = x->shape.precision == PRECISION_HALF ? x : out;
    assert(field_same_sites(out, x) && field_sum_precision(out) == field_sum_precision(x));
    LAUNCH_ON_ELEMENTS(convert, packed, NULL, field_write(out), field_read(x), a, packed == out);
}

void field_add_widened(field *y, double a, const field *x)
{
    assert(field_same_sites(y, x) && y->shape.precision == PRECISION_DOUBLE);
    if (x->shape.precision == PRECISION_DOUBLE)
        field_axpy(y, a, x);
    else
        LAUNCH_ON_ELEMENTS(add_widened, x, NULL, field_write(y), field_read(x), a, x->shape.count,
                           (int)(y->vectors / x->vectors));
}

precision_type field_sum_precision(const field *f)
{
    return f->shape.precision == PRECISION_HALF ? PRECISION_SINGLE : f->shape.precision;
}

void field_advance(field *x, double alpha, const field *step, field *p, const field *r, double beta)
{
    assert(field_same_sites(x, step) && x->shape.precision == field_sum_precision(step));
    assert(same_shape(step, p) && same_shape(step, r));
    LAUNCH_ON_ELEMENTS(advance, step, NULL, field_write(x), field_write(p), field_read(step),
                       field_read(r), alpha, beta);
}
