/* solvers/cg.h: conjugate gradients (Hestenes and Stiefel, 1952) on M M^+, with the reliable
 * updates of Sleijpen and van der Vorst, Computing 56 (1996) 141. */
#ifndef SOLVERS_CG_H
#define SOLVERS_CG_H

#include "solvers/krylov.h"

/* Both have the same residuals. The second adds up M^+ times the steps of the first (Craig's
 * method), so its rounding errors grow with the condition of M, not with the square. */
typedef enum {
    CG_NORMAL, /* M M^+ x = b */
    CG_DIRECT  /* M x = b     */
} cg_system;

/* x holds the initial guess on entry and the last iterate on return, converged or not. x and b are
 * distinct double fields. A NaN, or a residual that the inner precision cannot lower, ends the
 * solve unconverged. Borrows at most eight fields. */
solve_result cg_solve(const linop *M, cg_system system, field *x, const field *b, solve_goal goal);

/* The squared residual that the rounding of x and of one product can leave. */
double cg_rounding_floor(const linop *M, cg_system system, const field *x);

/* Whether a solve may end at a floor with this squared residual. A solution that is so large as to
 * hide half of the digits of b belongs to a singular operator. */
bool cg_floor_is_acceptable(double residual2, const field *b);

/* The first half of an iteration: q = M^+ p and r -= alpha M q, given rr = |r|^2. It has two global
 * sums, or with `one_sum` one and five more passes over the fields. */
typedef struct {
    double alpha, qq, rr_before, rr;
} cg_step;
cg_step cg_take_step(const linop *M, field *r, field *q, const field *p, double rr, bool one_sum);

#endif
