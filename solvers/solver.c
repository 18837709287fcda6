#include "solvers/solver.h"

#include <assert.h>
#include <math.h>

#include "lattice/linear.h"
#include "solvers/bicgstab.h"
#include "solvers/cg.h"
#include "solvers/cr.h"
#include "solvers/eigcg.h"
#include "solvers/gcr.h"
#include "solvers/gmres.h"
#include "solvers/multigrid.h"
#include "solvers/pcg.h"

/* The relative squared tolerance up to which a reversible solve may use low precision. */
static const double loosest_mixed = 1e-14;

static const struct {
    const char *name;
    cycle_method *cycle;
    bool on_d; /* it needs the spectrum of D, which lies in one half plane */
} methods[SOLVER_METHODS] = {
    [SOLVER_CG] = {"CG", NULL, false},
    [SOLVER_BICGSTAB] = {"BiCGstab", bicgstab_cycle, true},
    [SOLVER_BICG] = {"BiCG", bicg_cycle, true},
    [SOLVER_CGS] = {"CGS", cgs_cycle, true},
    [SOLVER_GMRES] = {"GMRES", gmres_cycle, true},
    [SOLVER_FGMRES] = {"FGMRES", fgmres_cycle, true},
    [SOLVER_GMRES_DR] = {"GMRES-DR", gmres_dr_cycle, true},
    [SOLVER_GCR] = {"GCR", gcr_cycle, true},
    [SOLVER_CR] = {"CR", cr_cycle, false},
    [SOLVER_MR] = {"MR", mr_cycle, true},
    [SOLVER_PCG] = {"PCG", pcg_cycle, false},
    [SOLVER_EIGCG] = {"EigCG", eigcg_cycle, false},
    [SOLVER_MULTIGRID_FGMRES] = {"multigrid FGMRES", multigrid_fgmres_cycle, true},
    [SOLVER_MULTIGRID_GCR] = {"multigrid GCR", multigrid_gcr_cycle, true},
    [SOLVER_AUTO] = {"CG or multigrid", NULL, false},
};

const char *solver_name(solver_method method)
{
    return methods[method].name;
}

cycle_method *solver_cycle(solver_method method)
{
    return methods[method].cycle;
}

double solver_residual2(solver_parameters how, double source_norm2)
{
    return how.squared_tolerance * (how.relative ? source_norm2 : 1);
}

bool solver_needs_double(solver_parameters how, double source_norm2)
{
    return how.in_double ||
           (how.reversible && solver_residual2(how, source_norm2) > loosest_mixed * source_norm2);
}

/* Q x = b, or Q^+ x = b. */
static solve_result by_cycles(const dirac *Q, bool adjoint, field *x, const field *b,
                              solver_parameters how, solve_goal goal)
{
    assert(Q->form == DIRAC_Q);
    const bool on_d = methods[how.method].on_d;
    dirac A = *Q;
    A.form = on_d ? DIRAC_D : DIRAC_Q;
    if (adjoint) {
        A.parameters = dirac_adjoint(A.parameters);
        A.shift = conj(A.shift);
    }
    field *flipped = on_d ? field_borrow(b) : NULL;
    if (on_d)
        field_gamma5(flipped, b);
    const solve_result result =
        cycle_solve(methods[how.method].cycle, &how, &A.op, x, on_d ? flipped : b, goal);
    field_release(flipped);
    return result;
}

/* Q y = b and then Q^+ x = y. The residual is the first one plus Q times the second. */
static solve_result by_cycles_twice(const dirac *Q, field *x, const field *b, solver_parameters how,
                                    solve_goal goal)
{
    field *y = field_borrow(b);
    linop_adjoint_norm2(&Q->op, y, x);
    goal.residual2 /= 4;
    solve_result result = by_cycles(Q, false, y, b, how, goal);
    if (result.converged) {
        const int first = result.iterations;
        goal.residual2 /= Q->op.norm_bound * Q->op.norm_bound;
        how.space = NULL; /* it belongs to Q */
        result = by_cycles(Q, true, x, y, how, goal);
        result.iterations += first;
    }
    field_release(y);
    return result;
}

/* An operator too ill-conditioned for 16 bits may still suit single precision. */
static solve_result mixed_cg(const dirac *Q, cg_system system, field *x, const field *b,
                             solve_goal goal)
{
    goal.inner = PRECISION_FASTEST;
    const solve_result first = cg_solve(&Q->op, system, x, b, goal);
    if (first.converged || first.iterations == goal.max_iterations || goal.inner != PRECISION_HALF)
        return first;
    goal.inner = PRECISION_SINGLE;
    goal.max_iterations -= first.iterations;
    solve_result result = cg_solve(&Q->op, system, x, b, goal);
    result.iterations += first.iterations;
    return result;
}

static bool is_preconditioned(solver_parameters how)
{
    return how.method == SOLVER_FGMRES || (how.method == SOLVER_GCR && how.preconditioner) ||
           solver_names_multigrid(how.method);
}

static solve_goal goal_in_double(solver_parameters how, double source_norm2)
{
    return (solve_goal){solver_residual2(how, source_norm2), how.max_iterations, PRECISION_DOUBLE,
                        how.one_sum};
}

static solve_result solve_by_method(const dirac *Q, cg_system system, field *x, const field *b,
                                    solver_parameters how)
{
    const double bb = field_norm2(b);
    const solve_goal goal = goal_in_double(how, bb);
    const bool in_double = solver_needs_double(how, bb);
    if (how.method == SOLVER_CG && in_double)
        return cg_solve(&Q->op, system, x, b, goal);

    solve_goal inner = goal;
    if (!in_double && !is_preconditioned(how))
        inner.inner = PRECISION_SINGLE;
    if (in_double)
        how.space = NULL; /* it would tie the result to the solves before */
    const bool twice = how.method != SOLVER_CG && system == CG_NORMAL;
    solve_result first = how.method == SOLVER_CG ? mixed_cg(Q, system, x, b, goal)
                         : twice                 ? by_cycles_twice(Q, x, b, how, inner)
                                                 : by_cycles(Q, false, x, b, how, inner);
    first.by_multigrid = solver_names_multigrid(how.method);
    if (first.converged && !twice)
        return first;

    /* After two solves that converged, this only tests the residual. */
    if (!isfinite(first.residual2))
        field_zero(x);
    solve_result result = cg_solve(&Q->op, system, x, b, goal);
    const bool was_at_floor =
        result.at_floor && first.residual2 <= cg_rounding_floor(&Q->op, system, x);
    result.fell_back = result.iterations > 0 && !was_at_floor;
    result.by_multigrid = first.by_multigrid;
    result.iterations += first.iterations;
    return result;
}

multigrid_offer solver_offer(const dirac *Q, int solves, solver_parameters how, double source_norm2)
{
    const double digits = log10(source_norm2 / solver_residual2(how, source_norm2)) / 2;
    return (multigrid_offer){Q, solves * fmin(fmax(digits, 1), 16), how.solves_ahead};
}

/* CG starts, and the multigrid goes on from where it has got to if that takes too long. A solve
 * that has to be reversible to rounding stays with CG. */
static solve_result solve_automatically(const dirac *Q, cg_system system, field *x, const field *b,
                                        solver_parameters how)
{
    const double bb = field_norm2(b);
    const multigrid_offer offer = solver_offer(Q, system == CG_NORMAL ? 2 : 1, how, bb);
    const int patience = multigrid_patience(how.multigrid, offer);
    how.method = SOLVER_CG;
    if (patience >= how.max_iterations || solver_needs_double(how, bb))
        return solve_by_method(Q, system, x, b, how);

    solve_result first = {0};
    if (patience > 0) {
        solve_goal goal = goal_in_double(how, bb);
        goal.max_iterations = patience;
        first = mixed_cg(Q, system, x, b, goal);
        multigrid_watch(how.multigrid, offer, first.iterations);
        if (first.converged)
            return first;
        if (!isfinite(first.residual2))
            field_zero(x);
    }
    how.method = first.iterations < patience ? SOLVER_CG : SOLVER_MULTIGRID_FGMRES;
    solve_result result = solve_by_method(Q, system, x, b, how);
    result.iterations += first.iterations;
    return result;
}

static solve_result solve(const dirac *Q, cg_system system, field *x, const field *b,
                          solver_parameters how)
{
    if (how.method != SOLVER_AUTO && !solver_names_multigrid(how.method))
        return solve_by_method(Q, system, x, b, how);
    multigrid *own = how.multigrid ? NULL : multigrid_new(Q->H, how.wanted);
    if (own) {
        how.multigrid = own;
        how.solves_ahead = 1;
    }
    if (!multigrid_is_of_use(how.multigrid) || how.in_double)
        how.method = SOLVER_CG;
    if (solver_names_multigrid(how.method) && solver_needs_double(how, field_norm2(b))) {
        how.squared_tolerance = loosest_mixed; /* it is reversible only to its tolerance */
        how.relative = true;
    }
    const solve_result result = how.method == SOLVER_AUTO
                                    ? solve_automatically(Q, system, x, b, how)
                                    : solve_by_method(Q, system, x, b, how);
    multigrid_free(own);
    return result;
}

solve_result solver_invert(const dirac *Q, field *x, const field *b, solver_parameters how)
{
    return solve(Q, CG_DIRECT, x, b, how);
}

solve_result solver_invert_normal(const dirac *Q, field *x, const field *b, solver_parameters how)
{
    return solve(Q, CG_NORMAL, x, b, how);
}

/* Complete psi from its odd sites, and let the residual on all sites judge the result. */
static void judge_on_all_sites(solve_result *result, const dirac *Q, field *psi, const field *eta,
                               double residual2)
{
    dirac_complete_solution(Q, psi, eta);
    dirac_parameters quark = Q->parameters;
    quark.even_odd = false;
    const dirac D = dirac_d(Q->H, quark);
    field *r = field_borrow(eta);
    result->residual2 = linop_subtract(&D.op, r, eta, 1, psi);
    field_release(r);

    const bool met = result->residual2 <= residual2;
    const linop *larger = D.op.norm_bound > Q->op.norm_bound ? &D.op : &Q->op;
    result->at_floor = !met && result->converged &&
                       result->residual2 <= cg_rounding_floor(larger, CG_DIRECT, psi) &&
                       cg_floor_is_acceptable(result->residual2, eta);
    result->converged = met || result->at_floor;
}

solve_result solver_propagate(hopping *H, dirac_parameters quark, field *psi, const field *eta,
                              solver_parameters how)
{
    const dirac Q = dirac_q(H, quark);
    field *x = quark.even_odd ? field_part(psi, PARITY_ODD) : psi, *b = field_borrow(x);
    if (quark.even_odd)
        dirac_reduce_source(&Q, b, eta);
    field_gamma5(b, quark.even_odd ? b : eta);
    field_zero(x);
    solve_result result = solver_invert(&Q, x, b, how);

    if (quark.even_odd) {
        solve_goal goal = goal_in_double(how, field_norm2(b));
        const double residual2 = goal.residual2;
        const bool odd_sites_met = result.converged && !result.at_floor;
        judge_on_all_sites(&result, &Q, psi, eta, residual2);
        if (odd_sites_met && !result.converged) { /* rounding on the even sites tipped it over */
            goal.residual2 /= 4;
            const solve_result more = cg_solve(&Q.op, CG_DIRECT, x, b, goal);
            result.iterations += more.iterations;
            result.converged = more.converged;
            judge_on_all_sites(&result, &Q, psi, eta, residual2);
        }
    }
    field_release(b);
    return result;
}
