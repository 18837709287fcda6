/* operators/clover.h: the term of Sheikholeslami and Wohlert, Nucl. Phys. B259 (1985) 572.
 *
 *   T = -1/8 sum_{mu < nu} gamma_mu gamma_nu (C - C^+),  with C the clover of loops_field_strength;
 *   A = 1 + coefficient T + i twist gamma5,              with coefficient = kappa c_sw.
 *
 * The fields that it hands out are for hop_terms, and last until the links change. */
#ifndef OPERATORS_CLOVER_H
#define OPERATORS_CLOVER_H

#include "lattice/field.h"

/* Computes each field when it is first asked for, and follows the changes of the links. */
typedef struct clover clover;

/* Borrows the links for its lifetime. */
clover *clover_new(const field *links);
void clover_free(clover *c);

/* T, on all sites. */
const field *clover_term(clover *c, precision_type precision);

/* A^-1 on the even sites at |twist|; its adjoint is that at -|twist|. */
const field *clover_inverse(clover *c, double coefficient, double twist, precision_type precision);

/* The sum of ln |det A|^2 over the even sites. */
double clover_log_det(clover *c, double coefficient, double twist);

/* force += scale times its derivative. */
void clover_add_log_det_derivative(clover *c, field *force, double scale, double coefficient,
                                   double twist);

/* force += scale d/d omega_a Re(left^+ gamma5 T right), for double fields on all sites. */
void clover_add_derivative(const clover *c, field *force, double scale, const field *left,
                           const field *right);

#endif
