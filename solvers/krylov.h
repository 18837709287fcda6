/* solvers/krylov.h: what the iterative methods have in common. */
#ifndef SOLVERS_KRYLOV_H
#define SOLVERS_KRYLOV_H

#include "operators/linop.h"

typedef struct {
    double residual2; /* the bound on |b - A x|^2 */
    int max_iterations;
    precision_type inner; /* of the iterations; x and the final test are always in double */
    bool one_sum;         /* as for cg_take_step */
} solve_goal;

typedef struct {
    bool converged;
    bool at_floor;  /* converged as far as double precision allows, which is short of the goal */
    bool fell_back; /* the method or precision first tried did not get there */
    int iterations;
    double residual2; /* recomputed from x */
    bool by_multigrid;
} solve_result;

/* out = roughly A^-1 in, in the precision of the fields; `in` is not `out`. It need not be linear,
 * nor the same from one call to the next. In the solves of solvers/solver.h, A belongs to a
 * dirac_d. */
typedef struct preconditioner {
    void (*apply)(void *context, const linop *A, field *out, const field *in);
    void *context;
} preconditioner;

/* The outcome of several solves, from {.converged = true}. It has the worst residual. */
static inline void solve_result_add(solve_result *total, solve_result one)
{
    total->converged &= one.converged;
    total->at_floor |= one.at_floor;
    total->fell_back |= one.fell_back;
    total->by_multigrid |= one.by_multigrid;
    total->iterations += one.iterations;
    if (!(one.residual2 <= total->residual2))
        total->residual2 = one.residual2;
}

#endif
