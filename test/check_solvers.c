/* test/check_solvers.c: solves reach what they report, judged by the plain operator. */
#include "lattice/links.h"
#include "lattice/sources.h"
#include "solvers/bicgstab.h"
#include "solvers/cg.h"
#include "solvers/chronology.h"
#include "solvers/solver.h"
#include "test/plain.h"

enum { AMPLE_ITERATIONS = 2000 };

/* A residual this small needs several updates in any lower precision, and is still so far above
 * rounding that two ways to compute it agree to a part in a thousand. */
static const double squared_tolerance = 1e-22, agreement = 1e-3;

typedef enum { BY_CG_NORMAL, BY_CG_WITH_ONE_SUM, BY_CG_DIRECT, BY_BICGSTAB, METHODS } krylov_method;

typedef struct {
    dirac_parameters quark;
    dirac D, Q;
    field *x, *b;
    solve_goal goal; /* its inner precision is that of the test's group */
    solver_parameters how;
} problem;

static problem problem_new(fixture *f, dirac_parameters quark)
{
    fixture_set_lattice(f, (coordinates){{6, 4, 2, 4}});
    const field_shape shape = {FIELD_SPINOR, PRECISION_DOUBLE, dirac_parity(quark), 1};
    problem p = {.quark = quark,
                 .D = dirac_d(f->H, quark),
                 .Q = dirac_q(f->H, quark),
                 .x = fixture_field(f, shape),
                 .b = fixture_field(f, shape),
                 .how = {SOLVER_CG, squared_tolerance, true, .max_iterations = AMPLE_ITERATIONS}};
    field_zero(p.x);
    random_spinor(p.b, &f->stream, f->draws++);
    p.goal =
        (solve_goal){squared_tolerance * field_norm2(p.b), AMPLE_ITERATIONS, .inner = f->precision};
    return p;
}

static problem usual_problem(fixture *f)
{
    return problem_new(f, (dirac_parameters){0.16, 0.05, .even_odd = true});
}

static solve_result run(const problem *p, krylov_method method)
{
    if (method == BY_BICGSTAB)
        return cycle_solve(bicgstab_cycle, &p->how, &p->D.op, p->x, p->b, p->goal);
    solve_goal goal = p->goal;
    goal.one_sum = method == BY_CG_WITH_ONE_SUM;
    return cg_solve(&p->Q.op, method == BY_CG_NORMAL ? CG_NORMAL : CG_DIRECT, p->x, p->b, goal);
}

/* Of the system that this method solves. */
static double true_residual2(fixture *f, const problem *p, krylov_method method)
{
    plain_field x = plain_of(f, p->x);
    if (method == BY_CG_NORMAL)
        x = plain_q_adjoint(f, p->quark, x);
    x = method == BY_BICGSTAB ? plain_d(f, p->quark, x) : plain_q(f, p->quark, x);
    return pow(plain_distance(f, x, plain_of(f, p->b)), 2);
}

static void assert_solved(fixture *f, const problem *p, krylov_method method, solve_result result)
{
    assert_true(result.converged);
    assert_false(result.at_floor);
    assert_below(result.residual2, p->goal.residual2);
    assert_below(fabs(true_residual2(f, p, method) / result.residual2 - 1), agreement);
}

static void each_method_reaches_its_true_residual(void **state)
{
    for (int even_odd = 0; even_odd < 2; even_odd++)
        for (int method = 0; method < METHODS; method++) {
            const problem p =
                problem_new(*state, (dirac_parameters){0.16, 0.05, .even_odd = even_odd});
            assert_solved(*state, &p, method, run(&p, method));
        }
}

static void a_guess_is_used(void **state)
{
    for (int method = 0; method < METHODS; method++) {
        const problem p = usual_problem(*state);
        const solve_result from_zero = run(&p, method);
        assert_int_equal(run(&p, method).iterations, 0);

        /* This leaves three of the eleven digits to be found. */
        field_scale(p.x, 1 + 1e-8, p.x);
        const solve_result from_near = run(&p, method);
        assert_solved(*state, &p, method, from_near);
        assert_below(from_near.iterations, from_zero.iterations / 2.0);
    }
}

static void the_iteration_limit_ends_a_solve_unconverged(void **state)
{
    for (int method = 0; method < METHODS; method++) {
        problem p = usual_problem(*state);
        p.goal.max_iterations = 4;
        const solve_result result = run(&p, method);
        assert_false(result.converged || result.at_floor);
        assert_int_equal(result.iterations, 4);
        assert_below(fabs(true_residual2(*state, &p, method) / result.residual2 - 1), agreement);
    }
}

static void spoil(fixture *f, field *victim)
{
    const plain_field values = plain_of(f, victim);
    values.real[values.site_reals] = NAN; /* on site 1, which is odd */
    plain_store(victim, values);
}

static void a_nan_ends_a_solve_unconverged_and_early(void **state)
{
    fixture *f = *state;
    for (int in_links = 0; in_links < 2; in_links++)
        for (int method = 0; method < METHODS; method++) {
            problem p = usual_problem(f);
            spoil(f, in_links ? f->links : p.b);
            const solve_result result = run(&p, method);
            assert_false(result.converged || result.at_floor);
            assert_below(result.iterations, AMPLE_ITERATIONS / 10.0);
        }
}

static void no_named_method_passes_a_nan(void **state)
{
    fixture *f = *state;
    for (int in_links = 0; in_links < 2; in_links++)
        for (int method = 0; method < SOLVER_METHODS; method++) {
            problem p = usual_problem(f);
            spoil(f, in_links ? f->links : p.b);
            p.how.method = method;
            const solve_result result = solver_invert(&p.Q, p.x, p.b, p.how);
            assert_false(result.converged);
            assert_below(result.iterations, 10);
        }
}

/* Rounding x alone leaves a residual near epsilon |b|, times the condition number. */
static void a_tolerance_below_rounding_ends_at_the_floor(void **state)
{
    for (int method = SOLVER_CG; method < SOLVER_METHODS; method++)
        for (int normal = 0; normal < 2; normal++) {
            problem p = usual_problem(*state);
            p.how.method = method;
            p.how.squared_tolerance = 1e-40;
            const solve_result result =
                (normal ? solver_invert_normal : solver_invert)(&p.Q, p.x, p.b, p.how);
            assert_true(result.converged && result.at_floor);
            assert_below(result.iterations, AMPLE_ITERATIONS / 2.0);
            const double rr = true_residual2(*state, &p, normal ? BY_CG_NORMAL : BY_CG_DIRECT);
            assert_below(sqrt(rr / field_norm2(p.b)), 30 * DBL_EPSILON);
        }
}

/* The periodic free field at the critical kappa has the singular value |twist|. */
static void the_floor_of_a_nearly_singular_operator_is_not_accepted(void **state)
{
    fixture *f = *state;
    problem p = problem_new(f, (dirac_parameters){0.125, .even_odd = false});
    links_set_unit(f->links);
    fixture_set_boundary(f, (boundary_phases){{0}});
    int at_floor = 0;
    enum { TWISTS = 60 }; /* down to 1e-10, and close enough to fall on each side of every limit */
    for (int i = 0; i < TWISTS; i++) {
        p.quark.twist = 1e-7 * pow(0.89, i);
        p.quark.even_odd = false;
        p.Q = dirac_q(f->H, p.quark);
        field_zero(p.x);
        assert_false(solver_invert_normal(&p.Q, p.x, p.b, p.how).converged);

        p.quark.even_odd = true;
        const solve_result result = solver_propagate(f->H, p.quark, p.x, p.b, p.how);
        at_floor += result.at_floor;
        if (result.converged)
            assert_below(result.residual2, DBL_EPSILON * field_norm2(p.b));
    }
    assert_in_range(at_floor, 1, TWISTS - 1);
}

static void the_named_method_solves_both_systems_by_itself(void **state)
{
    for (int method = SOLVER_CG; method < SOLVER_METHODS; method++)
        for (int normal = 0; normal < 2; normal++) {
            problem p = usual_problem(*state);
            p.how = (solver_parameters){method, normal ? squared_tolerance : p.goal.residual2,
                                        normal, .max_iterations = AMPLE_ITERATIONS};
            const solve_result result =
                (normal ? solver_invert_normal : solver_invert)(&p.Q, p.x, p.b, p.how);
            assert_solved(*state, &p, normal ? BY_CG_NORMAL : BY_CG_DIRECT, result);
            assert_false(result.fell_back);
        }
}

static void cg_finishes_a_solve_that_ran_out_of_iterations(void **state)
{
    for (int method = SOLVER_CG; method <= SOLVER_BICGSTAB; method++) {
        problem p = usual_problem(*state);
        p.how.method = method;
        p.how.max_iterations = solver_invert(&p.Q, p.x, p.b, p.how).iterations * 5 / 6;
        field_zero(p.x);
        const solve_result result = solver_invert(&p.Q, p.x, p.b, p.how);
        assert_solved(*state, &p, BY_CG_DIRECT, result);
        assert_true(result.fell_back && result.iterations > p.how.max_iterations);

        p.how.max_iterations = 2;
        field_zero(p.x);
        assert_false(solver_invert(&p.Q, p.x, p.b, p.how).converged);
    }
}

/* Far beyond the critical kappa, the spectrum of D surrounds the origin. */
static void cg_takes_over_early_where_a_method_on_d_cannot_converge(void **state)
{
    const solver_method on_d[] = {SOLVER_BICGSTAB, SOLVER_BICG,     SOLVER_CGS, SOLVER_GMRES,
                                  SOLVER_FGMRES,   SOLVER_GMRES_DR, SOLVER_GCR, SOLVER_MR};
    problem p = problem_new(*state, (dirac_parameters){0.5, 0.3, .even_odd = false});
    p.how.max_iterations = 1000 * AMPLE_ITERATIONS;
    for (size_t i = 0; i < ROWS(on_d); i++) {
        p.how.method = on_d[i];
        field_zero(p.x);
        const solve_result result = solver_invert(&p.Q, p.x, p.b, p.how);
        assert_solved(*state, &p, BY_CG_DIRECT, result);
        assert_true(result.fell_back);
        assert_below(result.iterations, AMPLE_ITERATIONS);
    }
}

/* With rho, the even/odd system is not the full one, and solving it proves nothing. */
static void a_propagator_is_judged_on_all_sites(void **state)
{
    fixture *f = *state;
    const problem p = problem_new(f, (dirac_parameters){0.16, 0.05, .rho = 1e-6});
    dirac_parameters quark = p.quark;
    quark.even_odd = true;
    const solve_result result = solver_propagate(f->H, quark, p.x, p.b, p.how);
    assert_false(result.converged || result.at_floor);
    assert_below(fabs(true_residual2(f, &p, BY_BICGSTAB) / result.residual2 - 1), agreement);
}

/* Near rounding, the even sites add a good part of the residual. */
static void a_propagator_meets_its_tolerance_or_says_that_it_is_at_the_floor(void **state)
{
    fixture *f = *state;
    problem p = problem_new(f, (dirac_parameters){0.16, 0.05, .even_odd = false});
    p.quark.even_odd = true;
    p.how.relative = false;
    int at_floor = 0;
    enum { TOLERANCES = 40 };
    for (int i = 0; i < TOLERANCES; i++) {
        p.how.squared_tolerance = 1e-29 * pow(0.8, i) * field_norm2(p.b);
        const solve_result result = solver_propagate(f->H, p.quark, p.x, p.b, p.how);
        assert_true(result.converged);
        assert_int_equal(result.at_floor, result.residual2 > p.how.squared_tolerance);
        at_floor += result.at_floor;
    }
    assert_in_range(at_floor, 1, TOLERANCES - 1);
}

/* A power of two scales every step exactly, unless something underflows. */
static void a_point_source_is_solved_at_any_scale(void **state)
{
    fixture *f = *state;
    problem p = problem_new(f, (dirac_parameters){0.16, 0.05, .even_odd = false});
    for (int variant = 0; variant < 2 * SOLVER_METHODS; variant++) {
        const dirac_parameters quark = {p.quark.kappa, p.quark.twist, .even_odd = variant % 2};
        p.how.method = variant / 2;
        source_point(p.b, (coordinates){{5, 2, 1, 3}}, 7);
        const solve_result usual = solver_propagate(f->H, quark, p.x, p.b, p.how);

        field_scale(p.b, 0x1p-200, p.b);
        p.goal.residual2 = squared_tolerance * field_norm2(p.b);
        const solve_result tiny = solver_propagate(f->H, quark, p.x, p.b, p.how);
        assert_true(tiny.converged && !tiny.fell_back);
        assert_int_equal(tiny.iterations, usual.iterations);
        assert_solved(f, &p, BY_BICGSTAB, tiny);
    }
}

static void a_zero_source_has_the_zero_solution(void **state)
{
    for (int method = SOLVER_CG; method < SOLVER_METHODS; method++) {
        problem p = usual_problem(*state);
        p.how.method = method;
        field_zero(p.b);
        assert_true(solver_invert_normal(&p.Q, p.x, p.b, p.how).converged);
        assert_exactly(field_norm2(p.x), 0);
    }
}

static void release_chronology(void *c)
{
    chronology_forget(c);
}

static chronology *chronology_of_depth(fixture *f, int depth)
{
    chronology *c = fixture_own(f, fixture_memory(f, 1, sizeof *c), release_chronology);
    c->depth = depth;
    return c;
}

/* Along a smooth path, each further solution gains about two digits at this step size. */
static void a_longer_history_needs_fewer_iterations(void **state)
{
    fixture *f = *state;
    const problem p = usual_problem(f);
    const field *momenta = fixture_momenta(f), *start = fixture_copy(f, f->links);
    int with_less = AMPLE_ITERATIONS;
    for (int depth = 0; depth <= 4; depth += 2) {
        chronology *c = chronology_of_depth(f, depth);
        solve_result last;
        field_copy(f->links, start);
        for (int step = 0; step < 6; step++) {
            links_move(f->links, 0.005, momenta);
            chronology_guess(c, &p.Q.op, p.x, p.b);
            last = solver_invert_normal(&p.Q, p.x, p.b, p.how);
            chronology_record(c, p.x);
        }
        assert_solved(f, &p, BY_CG_NORMAL, last);
        assert_below(last.iterations, 0.85 * with_less);
        with_less = last.iterations;
    }
}

/* The best guess in the norm of Q Q^+ can have a residual larger by the condition of Q. */
static void repeated_and_zero_solutions_do_not_spoil_the_guess(void **state)
{
    fixture *f = *state;
    const problem p = usual_problem(f);
    chronology *c = chronology_of_depth(f, 5);
    chronology_record(c, p.x);
    assert_true(solver_invert_normal(&p.Q, p.x, p.b, p.how).converged);
    for (int copies = 0; copies < 3; copies++)
        chronology_record(c, p.x);
    chronology_guess(c, &p.Q.op, p.x, p.b);
    assert_below(true_residual2(f, &p, BY_CG_NORMAL), 100 * p.goal.residual2);

    chronology_forget(c);
    chronology_guess(c, &p.Q.op, p.x, p.b);
    assert_exactly(field_norm2(p.x), 0);
}

int main(int argc, char **argv)
{
    const check_test tests[] = {
        EACH_PRECISION(each_method_reaches_its_true_residual),
        EACH_PRECISION(a_guess_is_used),
        EACH_PRECISION(the_iteration_limit_ends_a_solve_unconverged),
        EACH_PRECISION(a_nan_ends_a_solve_unconverged_and_early),
        EACH_ISA(a_tolerance_below_rounding_ends_at_the_floor),
        ONCE(the_floor_of_a_nearly_singular_operator_is_not_accepted),
        EACH_ISA(the_named_method_solves_both_systems_by_itself),
        ONCE(cg_finishes_a_solve_that_ran_out_of_iterations),
        ONCE(cg_takes_over_early_where_a_method_on_d_cannot_converge),
        ONCE(no_named_method_passes_a_nan),
        ONCE(a_propagator_is_judged_on_all_sites),
        ONCE(a_propagator_meets_its_tolerance_or_says_that_it_is_at_the_floor),
        EACH_ISA(a_point_source_is_solved_at_any_scale),
        ONCE(a_zero_source_has_the_zero_solution),
        ONCE(a_longer_history_needs_fewer_iterations),
        ONCE(repeated_and_zero_solutions_do_not_spoil_the_guess),
    };
    return check_run(argc, argv, tests, ROWS(tests));
}
