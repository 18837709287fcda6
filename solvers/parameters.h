/* solvers/parameters.h: what a run chooses about a solve. */
#ifndef SOLVERS_PARAMETERS_H
#define SOLVERS_PARAMETERS_H

#include <stdbool.h>

#include "lattice/coordinates.h"

enum { MAX_SHIFTS = 48 };

/* Of the eigenvalues of M M^+. */
typedef struct {
    double min, max;
} spectral_interval;

/* doc/solvers.md describes them. */
typedef enum {
    SOLVER_CG,
    SOLVER_BICGSTAB,
    SOLVER_BICG,
    SOLVER_CGS,
    SOLVER_GMRES,
    SOLVER_FGMRES,
    SOLVER_GMRES_DR,
    SOLVER_GCR,
    SOLVER_CR,
    SOLVER_MR,
    SOLVER_PCG,
    SOLVER_EIGCG,
    SOLVER_MULTIGRID_FGMRES,
    SOLVER_MULTIGRID_GCR,
    SOLVER_AUTO, /* CG or the multigrid */
    SOLVER_METHODS
} solver_method;

/* Each zero stands for a default. */
typedef struct {
    int gained;               /* eigenvectors from each cycle */
    int window;               /* the Lanczos vectors held; raised to 2 gained + 1 if it is less */
    int capacity;             /* eigenvectors in all */
    double restart_tolerance; /* the fall of the squared residual between two deflations */
} eigcg_parameters;

enum { MULTIGRID_MAX_LEVELS = 3 };

/* Each zero is chosen. */
typedef struct {
    int levels;
    coordinates block, blocks_in_a_box; /* two ways to give those of the finest level */
    int vectors;                        /* rounded up to a multiple of 6 */
    int setup_rounds;
    double coarse_twist_factor;

    /* The shifts of a multi-shift solve that it takes: so many of the smallest, or those below a
     * bound. */
    int shifts;
    double shifts_below;

    /* Of all quarks that it may serve. Only a twisted mass bounds the spectrum before it is seen.
     */
    double least_mass;
} multigrid_parameters;

typedef struct {
    solver_method method;
    double squared_tolerance; /* bounds |b - A x|^2 */
    bool relative;            /* the bound is in units of |b|^2 */
    int max_iterations;

    /* Low precision amplifies a rounding error in b or the links until it nears the tolerance. If
     * this is set, a loose tolerance is therefore iterated in double precision. */
    bool reversible;
    bool in_double; /* whatever the tolerance */
    bool one_sum;   /* CG and multi-shift CG make one global sum in an iteration, and not two */

    /* Of the GMRES family and GCR. Each zero stands for a default. */
    int restart; /* the size of the search space */
    int kept;    /* by GMRES-DR at a restart; lowered to restart - 1 if it is more */
    eigcg_parameters eigcg;
    multigrid_parameters wanted; /* of a multigrid that is made for this solve */
    int solves_ahead;            /* with this operator, for SOLVER_AUTO to weigh a set-up against */

    /* Borrowed from the caller; each may be NULL. */
    const struct preconditioner *preconditioner; /* of FGMRES and GCR */
    struct eigcg_space *space;                   /* what EigCG keeps from one solve to the next */
    struct multigrid *multigrid;
} solver_parameters;

static inline bool solver_names_multigrid(solver_method method)
{
    return method == SOLVER_MULTIGRID_FGMRES || method == SOLVER_MULTIGRID_GCR;
}

#endif
