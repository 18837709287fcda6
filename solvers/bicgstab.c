#include "solvers/bicgstab.h"

#include <math.h>

#include "lattice/linear.h"

/* A cycle is given up once its residual has grown by this factor, or has not set a new record for
 * this many iterations and as many again as the record took. */
static const double diverged = 1e8;
enum { PATIENCE = 100 };

/* Solve A x = r from zero, for |r| = 1; r is overwritten. Returns the number of iterations. */
static int cycle(const linop *A, field *x, field *r, double target, int limit)
{
    field *shadow = field_borrow(r), *p = field_borrow(r), *v = field_borrow(r),
          *t = field_borrow(r);
    field_zero(x);
    field_copy(p, r);
    /* With r itself as the shadow, a point source breaks down: (1 - gamma)(1 + gamma) = 0 keeps
     * early residuals off the source's site. */
    linop_apply(A, shadow, r);

    double complex rho = field_dot(shadow, r);
    double rr = 1, record = 1;
    int k = 0, record_at = 0;
    while (rr > target && rr < diverged && k < limit && k < 2 * record_at + PATIENCE) {
        k++;
        linop_apply(A, v, p);
        const double complex alpha = rho / field_dot(shadow, v);
        field_axpy(x, alpha, p);
        if (field_axpy_norm2(r, -alpha, v) <= target)
            break;

        double tt;
        A->apply(A, t, r, (linop_terms){.scale = 1, .norm2 = &tt});
        const double complex omega = field_dot(t, r) / tt, rho_before = rho;
        field_axpy(x, omega, r);
        rr = field_axpy_norm2(r, -omega, t);
        rho = field_dot(shadow, r);
        field_axpy(p, -omega, v);
        field_aypx(p, rho / rho_before * alpha / omega, r);
        if (rr < record) {
            record = rr;
            record_at = k;
        }
    }
    field_release(t);
    field_release(v);
    field_release(p);
    field_release(shadow);
    return k;
}

solve_result bicgstab_solve(const linop *A, field *x, const field *b, solve_goal goal)
{
    field *r = field_borrow(b), *trial = field_borrow(b);
    field *inner_r = field_borrow_as(b, goal.inner), *dx = field_borrow_as(b, goal.inner);
    const double reach = pow(30 * precision_epsilon(goal.inner), 2);
    double rr = linop_subtract(A, r, b, 1, x);
    int iterations = 0;
    for (bool gaining = true; gaining && rr > goal.residual2 && iterations < goal.max_iterations;) {
        field_narrow(inner_r, 1 / sqrt(rr), r);
        iterations += cycle(A, dx, inner_r, fmax(0.9 * goal.residual2 / rr, reach),
                            goal.max_iterations - iterations);
        field_copy(trial, x);
        field_add_widened(trial, sqrt(rr), dx);
        const double trial_rr = linop_subtract(A, r, b, 1, trial);
        gaining = trial_rr < rr / 4;
        if (trial_rr < rr) {
            field_copy(x, trial);
            rr = trial_rr;
        }
    }
    field_release(dx);
    field_release(inner_r);
    field_release(trial);
    field_release(r);
    return (solve_result){
        .converged = rr <= goal.residual2, .iterations = iterations, .residual2 = rr};
}
