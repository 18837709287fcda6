/* operators/dirac.h: the twisted-mass Wilson operator, its clover term and its even/odd form.
 *
 *   A = 1 + kappa csw T + i twist gamma5
 *   D = A + i rho gamma5 - kappa H              on all sites, or
 *   D = A + i rho gamma5 - kappa^2 H A^-1 H     on the odd sites;
 *   Q = gamma5 D, whose adjoint has the opposite twist and rho. */
#ifndef OPERATORS_DIRAC_H
#define OPERATORS_DIRAC_H

#include "operators/hopping.h"
#include "operators/linop.h"

/* A plain value, which borrows the hopping term. */
typedef struct {
    linop op;
    hopping *H;
    dirac_parameters parameters;
    bool with_gamma5;
} dirac;

dirac dirac_d(hopping *H, dirac_parameters parameters);
dirac dirac_q(hopping *H, dirac_parameters parameters);

/* The parameters of Q^+. */
dirac_parameters dirac_adjoint(dirac_parameters parameters);

/* The sites that the operator acts on. */
parity_type dirac_parity(dirac_parameters parameters);

/* force += scale d/d omega_a Re(left^+ Q right), for double fields. */
void dirac_add_derivative(const dirac *Q, field *force, double scale, const field *left,
                          const field *right);

/* ln |det A|^2 over the even sites, which the even/odd form leaves out; 0 if it is constant. */
double dirac_even_log_det(const dirac *Q);
void dirac_add_even_log_det_derivative(const dirac *Q, field *force, double scale);

/* With rho = 0, the full system D psi = eta is equivalent to the even/odd one with the source
 * `odd`... */
void dirac_reduce_source(const dirac *D, field *odd, const field *eta);

/* ...whose solution, once in the odd sites of psi, gives the even ones. */
void dirac_complete_solution(const dirac *D, field *psi, const field *eta);

#endif
