#include "solvers/cg.h"

#include <float.h>
#include <math.h>

#include "lattice/linear.h"

/* The recurrence, in the inner precision and in units of the last true residual. */
typedef struct {
    field *r, *p, *q; /* q = M^+ p */
    field *dx;        /* the change of x since then */
    double rr, rr_before;
    bool one_sum;
    bool blind; /* M^+ p has sunk into the rounding errors of the inner precision */
} recurrence;

static double true_residual(const linop *M, cg_system system, field *r, const field *x,
                            const field *b)
{
    if (system == CG_DIRECT)
        return linop_subtract(M, r, b, 1, x);
    field *y = field_borrow(x);
    linop_adjoint_norm2(M, y, x);
    const double rr = linop_subtract(M, r, b, 1, y);
    field_release(y);
    return rr;
}

/* The new |r|^2 follows from sums over the old r. The next step measures it, so errors do not add
 * up. */
static cg_step step_with_one_sum(const linop *M, field *r, field *q, const field *p)
{
    field *w = field_borrow(r);
    M->apply(M, q, p, (linop_terms){.adjoint = true, .scale = 1});
    linop_apply(M, w, q);
    double complex dot[4];
    field_dots(dot, (field_pair[]){{q, q}, {r, r}, {r, w}, {w, w}}, 4);
    const double qq = creal(dot[0]), rr = creal(dot[1]), alpha = rr / qq;
    field_axpy(r, -alpha, w);
    field_release(w);
    const double predicted = rr + alpha * (alpha * creal(dot[3]) - 2 * creal(dot[2]));
    const double resolution = rr * precision_epsilon(field_sum_precision(r));
    return (cg_step){alpha, qq, rr, predicted < resolution ? resolution : predicted};
}

cg_step cg_take_step(const linop *M, field *r, field *q, const field *p, double rr, bool one_sum)
{
    if (one_sum)
        return step_with_one_sum(M, r, q, p);
    const double qq = linop_adjoint_norm2(M, q, p), alpha = rr / qq;
    return (cg_step){alpha, qq, rr, linop_subtract(M, r, r, alpha, q)};
}

/* Iterate until rr reaches the target, or a reliable update is due. p is left for that update to
 * finish. Returns the number of iterations. */
static int iterate(const linop *M, cg_system system, recurrence *s, double target, int limit)
{
    /* In 16 bits the residual falls 32-fold between updates. With more, it drifts at light
     * masses; with less, the updates cost more than they save. */
    const double epsilon = precision_epsilon(field_shape_of(s->r).precision), due = 16 * epsilon;
    const double noise2 = pow(epsilon * M->norm_bound, 2);
    double largest = s->rr = 1, pp = field_norm2(s->p);
    field_zero(s->dx);
    for (int k = 1;; k++) {
        const cg_step step = cg_take_step(M, s->r, s->q, s->p, s->rr, s->one_sum);
        s->blind = step.qq < noise2 * pp;
        if (s->blind)
            return k;
        s->rr_before = step.rr_before;
        s->rr = step.rr;
        largest = fmax(largest, s->rr);
        const bool go_on = s->rr > fmax(target, due * largest) && k < limit;
        field_advance(s->dx, step.alpha, system == CG_DIRECT ? s->q : s->p, go_on ? s->p : NULL,
                      s->r, s->rr / s->rr_before);
        if (!go_on)
            return k;
        pp = s->rr + pow(s->rr / s->rr_before, 2) * pp;
    }
}

double cg_rounding_floor(const linop *M, cg_system system, const field *x)
{
    const double norm = system == CG_DIRECT ? M->norm_bound : M->norm_bound * M->norm_bound;
    return pow(4 * DBL_EPSILON * norm, 2) * field_norm2(x);
}

bool cg_floor_is_acceptable(double residual2, const field *b)
{
    return residual2 <= DBL_EPSILON * field_norm2(b);
}

solve_result cg_solve(const linop *M, cg_system system, field *x, const field *b, solve_goal goal)
{
    field *r = field_borrow(b);
    recurrence s = {.r = field_borrow_as(b, goal.inner),
                    .p = field_borrow_as(b, goal.inner),
                    .q = field_borrow_as(b, goal.inner),
                    .one_sum = goal.one_sum};
    s.dx = field_borrow_as(b, field_sum_precision(s.r));

    const bool from_zero = field_norm2(x) == 0;
    double rr = from_zero ? field_norm2(b) : true_residual(M, system, r, x, b);
    double beta = 0;
    int iterations = 0;
    bool stalled = false;
    while (rr > goal.residual2 && iterations < goal.max_iterations && !stalled) {
        field_narrow(s.r, 1 / sqrt(rr), from_zero && iterations == 0 ? b : r);
        if (beta > 0) { /* keep the direction, but orthogonal to the corrected residual */
            const double complex along_r = 1 - beta * field_dot(s.r, s.p);
            field_combine(s.p, chiral_number(creal(along_r), cimag(along_r)), s.r,
                          chiral_number(beta, 0), s.p);
        } else {
            field_copy(s.p, s.r);
        }
        iterations += iterate(M, system, &s, goal.residual2 / rr, goal.max_iterations - iterations);
        field_add_widened(x, sqrt(rr), s.dx);

        /* A recurrence that has drifted is started afresh. If even that gains little, the inner
         * precision is used up. */
        const double fall = true_residual(M, system, r, x, b) / rr;
        const bool drifted = !(fall < 4 * s.rr);
        stalled = s.blind || (drifted && !(fall < 0.25) && beta == 0);

        /* Just below the floor, the recurrence reaches the goal too soon to drift. */
        if (fall >= 1 && s.rr * rr <= goal.residual2 && rr <= cg_rounding_floor(M, system, x))
            stalled = true;
        beta = drifted ? 0 : sqrt(fall) / s.rr_before;
        rr *= fall;
    }

    field_release(s.dx);
    field_release(s.q);
    field_release(s.p);
    field_release(s.r);
    field_release(r);
    const bool at_floor = stalled && !s.blind && rr > goal.residual2 &&
                          rr <= cg_rounding_floor(M, system, x) && cg_floor_is_acceptable(rr, b);
    return (solve_result){.converged = rr <= goal.residual2 || at_floor,
                          .at_floor = at_floor,
                          .iterations = iterations,
                          .residual2 = rr};
}
