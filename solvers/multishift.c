#include "solvers/multishift.h"

#include <assert.h>
#include <limits.h>
#include <math.h>

#include "lattice/linear.h"
#include "solvers/cg.h"

/* The residual of a shifted system is zeta times that of the base system. */
typedef struct {
    double sigma;      /* the shift beyond the base system's */
    double zeta, fall; /* and its latest ratio */
    field *p, *x;      /* p is in units of zeta, and NULL once the system has converged */
} shifted_system;

static void advance(shifted_system *s, const field *r, double alpha, double beta, double memory)
{
    s->fall = 1 / (1 + s->sigma * alpha + memory * (1 - s->fall));
    s->zeta *= s->fall;
    field_advance(s->x, alpha * s->zeta, s->p, s->p, r, beta * s->fall);
}

/* CG on M M^+ from |r| = 1. The base system converges last. Returns the number of iterations. */
static int iterate(const linop *M, shifted_system *systems, int count, const shifted_system *base,
                   field *r, solve_goal goal)
{
    field *q = field_borrow(r);
    double rr = 1, beta_over_alpha = 0;
    int k = 0;
    for (; base->p && k < goal.max_iterations; k++) {
        const cg_step step = cg_take_step(M, r, q, base->p, rr, goal.one_sum);
        const double alpha = step.alpha, beta = step.rr / step.rr_before;
        rr = step.rr;
        if (!isfinite(rr))
            break;
        for (shifted_system *s = systems; s < systems + count; s++) {
            if (!s->p)
                continue;
            advance(s, r, alpha, beta, alpha * beta_over_alpha);
            if (s->zeta * s->zeta * rr <= goal.residual2) {
                field_release(s->p);
                s->p = NULL;
            }
        }
        beta_over_alpha = beta / alpha;
    }
    field_release(q);
    return k;
}

typedef struct {
    dirac Q; /* shifted */
    double mu;
    field *x;
    bool by_multigrid;
} shifted_solve;

/* The one with the smallest shift that is left to CG; or -1. */
static int slowest_of(const shifted_solve *solves, int count)
{
    int slowest = -1;
    for (int j = 0; j < count; j++)
        if (!solves[j].by_multigrid &&
            (slowest < 0 || fabs(solves[j].mu) < fabs(solves[slowest].mu)))
            slowest = j;
    return slowest;
}

static int patience_with(const shifted_solve *s, solver_parameters how, double bb)
{
    const bool may_choose =
        how.multigrid && how.method != SOLVER_CG && !solver_needs_double(how, bb);
    return may_choose ? multigrid_patience(how.multigrid, solver_offer(&s->Q, 2, how, bb))
                      : INT_MAX;
}

/* The multigrid takes the shifts that the input names, and those that have shown themselves slow.
 */
static void share_out(shifted_solve *solves, int count, solver_parameters how, double bb)
{
    const bool named = solver_names_multigrid(how.method) && !how.in_double &&
                       (!how.multigrid || multigrid_is_of_use(how.multigrid));
    const int least =
        !named ? 0 : how.wanted.shifts + (how.wanted.shifts == 0 && how.wanted.shifts_below == 0);
    for (int taken = 0; taken < count; taken++) {
        shifted_solve *s = &solves[slowest_of(solves, count)];
        s->by_multigrid = taken < least || (named && fabs(s->mu) < how.wanted.shifts_below) ||
                          patience_with(s, how, bb) == 0;
        if (!s->by_multigrid)
            return;
    }
}

/* Add an approximate solution to each that is left to CG. Those that outlast the multigrid's
 * patience become its share. Returns the number of iterations. */
static int solve_together(shifted_solve *solves, int count, const field *b, double bb,
                          solver_parameters how)
{
    const precision_type inner = solver_needs_double(how, bb) ? PRECISION_DOUBLE : PRECISION_SINGLE;
    const double goal = solver_residual2(how, bb) / bb;
    const double target = fmax(goal, pow(precision_epsilon(inner), 2));
    const int base = slowest_of(solves, count);
    if (count == 1 || base < 0 || !(goal < 1))
        return 0;
    field *r = field_borrow_as(b, inner);
    field_narrow(r, 1 / sqrt(bb), b);

    shifted_system systems[MAX_SHIFTS] = {0};
    for (int j = 0; j < count; j++) {
        if (solves[j].by_multigrid)
            continue;
        systems[j] = (shifted_system){.sigma = (solves[j].mu - solves[base].mu) *
                                               (solves[j].mu + solves[base].mu),
                                      .zeta = 1,
                                      .fall = 1,
                                      .p = field_borrow(r),
                                      .x = field_borrow_as(r, field_sum_precision(r))};
        field_copy(systems[j].p, r);
        field_zero(systems[j].x);
    }
    const double patience = patience_with(&solves[base], how, bb) * log(target) / log(goal);
    const int iterations =
        iterate(&solves[base].Q.op, systems, count, &systems[base], r,
                (solve_goal){target, (int)fmin(patience, how.max_iterations), inner, how.one_sum});
    for (int j = 0; j < count; j++) {
        if (systems[j].x)
            field_add_widened(solves[j].x, sqrt(bb), systems[j].x);
        if (systems[j].p && iterations == (int)patience) {
            solves[j].by_multigrid = true;
            multigrid_watch(how.multigrid, solver_offer(&solves[j].Q, 2, how, bb), INT_MAX);
        }
        field_release(systems[j].x);
        field_release(systems[j].p);
    }
    field_release(r);
    return iterations;
}

solve_result multishift_solve(hopping *H, dirac_parameters quark, const double *mu, int shifts,
                              field **x, const field *b, solver_parameters how)
{
    assert(shifts <= MAX_SHIFTS);
    shifted_solve solves[MAX_SHIFTS];
    for (int j = 0; j < shifts; j++) {
        x[j] = field_borrow(b);
        field_zero(x[j]);
        solves[j] = (shifted_solve){dirac_q_shifted(H, quark, mu[j]), mu[j], .x = x[j]};
    }
    if (how.method != SOLVER_AUTO && !solver_names_multigrid(how.method))
        how.method = SOLVER_CG;
    const double bb = field_norm2(b);
    share_out(solves, shifts, how, bb);
    solve_result total = {.converged = true,
                          .iterations = solve_together(solves, shifts, b, bb, how)};
    for (int j = 0; j < shifts && total.converged; j++) {
        how.method = solves[j].by_multigrid ? SOLVER_MULTIGRID_FGMRES : SOLVER_CG;
        solve_result_add(&total, solver_invert_normal(&solves[j].Q, x[j], b, how));
    }
    return total;
}

solve_result multishift_sum(hopping *H, dirac_parameters quark, const double *mu,
                            const double *weight, int shifts, field *out, const field *b,
                            solver_parameters how)
{
    field *x[MAX_SHIFTS];
    const solve_result result = multishift_solve(H, quark, mu, shifts, x, b, how);
    field_zero(out);
    for (int j = 0; j < shifts; j++) {
        field_axpy(out, weight[j], x[j]);
        field_release(x[j]);
    }
    return result;
}
