/* solvers/hierarchy.h: the coarse levels of a multigrid, and the cycle through them.
 *
 * Luescher, arXiv:0706.2298; Alexandrou et al., arXiv:1610.02370. Every level iterates on its
 * even/odd form by GCR. Each but the last preconditions that with a correction from the next, and
 * then smooths. All fields here are in HIERARCHY_PRECISION. */
#ifndef SOLVERS_HIERARCHY_H
#define SOLVERS_HIERARCHY_H

#include "operators/coarse.h"
#include "solvers/multigrid_plan.h"

#define HIERARCHY_PRECISION PRECISION_HALF

typedef struct {
    multigrid_plan plan;
    double kappa, csw; /* that the matrices are made for */
    blocks *blocks[MULTIGRID_MAX_LEVELS - 1];
    coarse_matrices *matrices[MULTIGRID_MAX_LEVELS - 1];
    domains *domains; /* of the finest smoother; NULL if it works on all sites at once */
} hierarchy;

/* It starts with only its plan set. Make P from the plan's test vectors, unless they are NULL, and
 * then the matrices from the links as they are now. */
void hierarchy_make(hierarchy *h, field *const *vectors, hopping *H, dirac_parameters quark);
void hierarchy_release(hierarchy *h);

/* A hierarchy at work on a dirac_d in even/odd form, of any mass. */
typedef struct {
    const hierarchy *levels;
    const dirac *D;
    double coarsest_twist; /* its magnitude; more than D's own makes that solve cheaper */
} descent;

/* One cycle: x = roughly D^-1 r. */
void hierarchy_cycle(descent d, field *x, const field *r);

/* Cycles until the residual has fallen by `reduction`, or a few at most. r is overwritten. Returns
 * their number. */
int hierarchy_solve(descent d, field *x, field *r, double reduction);

/* Damp the large eigenvalues of S in r. If x is not NULL, r is its residual and it is improved to
 * match; r is then left undefined. */
void hierarchy_smooth(const linop *S, field *x, field *r, int steps);

#endif
