/* operators/dirac.h: the twisted-mass Wilson operator, its clover term and its even/odd form.
 *
 *   A = 1 + kappa csw T + i twist gamma5 tau3 - splitting tau1
 *   D = A + i rho gamma5 tau3 - kappa H             on all sites, or
 *   D = A + i rho gamma5 tau3 - kappa^2 H A^-1 H    on the odd sites;
 *   Q = gamma5 D, whose adjoint has the opposite twist and rho;
 *   h = Q tau1.
 *
 * For one flavour there is no splitting, and tau1 = tau3 = 1. h is Hermitian for a doublet, or
 * without twist, and then h^2 = Q Q^+. A field may hold several columns of a flavour or doublet. */
#ifndef OPERATORS_DIRAC_H
#define OPERATORS_DIRAC_H

#include <complex.h>

#include "operators/hopping.h"
#include "operators/linop.h"

typedef enum { DIRAC_D, DIRAC_Q, DIRAC_H } dirac_form;

/* A plain value, which borrows the hopping term. */
typedef struct {
    linop op;
    hopping *H;
    dirac_parameters parameters;
    dirac_form form;
    double complex shift; /* of h, in whichever form */
} dirac;

dirac dirac_d(hopping *H, dirac_parameters parameters);
dirac dirac_q(hopping *H, dirac_parameters parameters);
dirac dirac_h(hopping *H, dirac_parameters parameters, double complex shift); /* h + shift */

/* (h + i mu) tau1, whose product with its adjoint is h^2 + mu^2. */
dirac dirac_q_shifted(hopping *H, dirac_parameters parameters, double mu);

/* The parameters of Q^+. */
dirac_parameters dirac_adjoint(dirac_parameters parameters);

/* The sites that the operator acts on. */
parity_type dirac_parity(dirac_parameters parameters);

/* A double field that it acts on. */
field *dirac_new_field(const lattice *lat, dirac_parameters parameters);

/* ln |det A| over the even sites, which the even/odd form leaves out, for the two flavours of a
 * doublet or of Q Q^+; 0 if it is constant. */
double dirac_even_log_det(const dirac *Q);

/* A sum of derivatives d/d omega_a, which is complete in `force` only after dirac_force_finish.
 * It starts with only H and the force set. */
typedef struct {
    hopping *H;
    field *force;
    field *clover_weights;
} dirac_force;

/* Add that of scale Re(left^+ Q right), for double fields. */
void dirac_force_add(dirac_force *sum, dirac_parameters quark, double scale, const field *left,
                     const field *right);

/* Add that of scale dirac_even_log_det. */
void dirac_force_add_even_log_det(dirac_force *sum, dirac_parameters quark, double scale);

void dirac_force_finish(dirac_force *sum);

/* With rho = 0, the full system D psi = eta is equivalent to the even/odd one with the source
 * `odd`... */
void dirac_reduce_source(const dirac *D, field *odd, const field *eta);

/* ...whose solution, once in the odd sites of psi, gives the even ones. */
void dirac_complete_solution(const dirac *D, field *psi, const field *eta);

/* The same for eta = 0. */
void dirac_extend(const dirac *D, field *psi);

/* Each cycle visits the domains of both colours, and takes so many steps in each. */
typedef struct {
    int cycles, steps;
} schwarz_effort;

/* Damp the large eigenvalues in the error of x as a solution of D x = b, for a dirac_d in even/odd
 * form, by Schwarz's alternating procedure. */
void dirac_relax(const dirac *D, field *x, const field *b, const domains *d, schwarz_effort effort);

#endif
