/* lattice/linear.h: linear algebra on spinor fields.
 *
 * The fields of one call have the same shape unless its contract says otherwise, and an output may
 * be one of the inputs. Sums are global, and have the same bits on any layout. */
#ifndef LATTICE_LINEAR_H
#define LATTICE_LINEAR_H

#include <complex.h>

#include "lattice/factor.h"
#include "lattice/field.h"

/* Whether the fields differ at most in precision. Not collective. */
bool field_same_sites(const field *a, const field *b);

/* For any kind of field. */
void field_zero(field *f);
void field_copy(field *to, const field *from);
double field_norm2(const field *f);

/* One element of each site, between spinor fields that may differ in their number. */
void field_copy_element(field *to, int to_element, const field *from, int from_element);

/* Conjugates x. */
double complex field_dot(const field *x, const field *y);

/* Several, in one global sum. */
enum { MAX_DOTS = 4 };
typedef struct {
    const field *x, *y;
} field_pair;
void field_dots(double complex *dots, const field_pair *pairs, int count);

/* out = a x + b y; y may be NULL. */
void field_combine(field *out, chiral_factor a, const field *x, chiral_factor b, const field *y);

void field_scale(field *out, double complex a, const field *x);      /* out = a x       */
void field_gamma5(field *out, const field *x);                       /* out = gamma5 x  */
void field_axpy(field *y, double complex a, const field *x);         /* y += a x        */
void field_aypx(field *y, double complex a, const field *x);         /* y = a y + x     */
double field_axpy_norm2(field *y, double complex a, const field *x); /* y += a x; |y|^2 */

/* out = a x, from double precision to any. */
void field_narrow(field *out, double a, const field *x);

/* out = a x, between single precision and 16 bits in either direction, or within one precision. */
void field_convert(field *out, double a, const field *x);

/* y += a x, from any precision to double. */
void field_add_widened(field *y, double a, const field *x);

/* The precision in which to add up many fields like this one. */
precision_type field_sum_precision(const field *f);

/* The end of a CG iteration in one pass: x += alpha step, then p = r + beta p unless p is NULL.
 * x has the field_sum_precision of the others. */
void field_advance(field *x, double alpha, const field *step, field *p, const field *r,
                   double beta);

#endif
