/* operators/linop.h: all that a solver knows about a matrix.
 * A concrete operator embeds a linop as its first member. */
#ifndef OPERATORS_LINOP_H
#define OPERATORS_LINOP_H

#include "lattice/field.h"

/* The work around a product that can share its pass over memory. */
typedef struct {
    bool adjoint;
    double scale;
    const field *addend; /* may be NULL, or out */
    double *norm2;       /* if not NULL, gets |out|^2 */
} linop_terms;

typedef struct linop linop;
struct linop {
    /* out = scale A in + addend, in the precision of the fields. `in` is not `out`. */
    void (*apply)(const linop *A, field *out, const field *in, linop_terms with);
    double norm_bound; /* a generous estimate of the largest singular value */
};

static inline void linop_apply(const linop *A, field *out, const field *in)
{
    A->apply(A, out, in, (linop_terms){.scale = 1});
}

/* out = A^+ in; returns |out|^2. */
static inline double linop_adjoint_norm2(const linop *A, field *out, const field *in)
{
    double norm2;
    A->apply(A, out, in, (linop_terms){.adjoint = true, .scale = 1, .norm2 = &norm2});
    return norm2;
}

/* r = b - scale A x; returns |r|^2. r may be b. */
static inline double linop_subtract(const linop *A, field *r, const field *b, double scale,
                                    const field *x)
{
    double norm2;
    A->apply(A, r, x, (linop_terms){.scale = -scale, .addend = b, .norm2 = &norm2});
    return norm2;
}

#endif
