/* test/check_krylov.c: every method on every operator, and what makes each the method it is. */
#include "lattice/basis.h"
#include "solvers/bicgstab.h"
#include "solvers/cr.h"
#include "solvers/gcr.h"
#include "solvers/gmres.h"
#include "solvers/multishift.h"
#include "solvers/overlap.h"
#include "solvers/pcg.h"
#include "solvers/solver.h"
#include "test/dense.h"

enum { AMPLE_ITERATIONS = 5000 };
static const coordinates small = {{4, 4, 2, 4}};

/* Out of reach of one cycle in single precision, and far above the rounding of double. */
static const double squared_tolerance = 1e-20, agreement = 1e-3;

/* On random links. The second is near the critical kappa, and has low modes. */
static const dirac_parameters heavy = {0.16, 0.05, .even_odd = true};
static const dirac_parameters light = {0.26, 0.002, .even_odd = true};

static void release_space(void *space)
{
    eigcg_forget(space);
}

static solver_parameters by(fixture *f, solver_method method)
{
    eigcg_space *space = fixture_own(f, fixture_memory(f, 1, sizeof *space), release_space);
    return (solver_parameters){method, squared_tolerance, true, AMPLE_ITERATIONS, .space = space};
}

static void assert_by_itself(solve_result result, solver_method method)
{
    if (!result.converged || result.fell_back || result.at_floor)
        fail_msg("%s did not converge by itself", solver_name(method));
}

static solver_parameters for_the_table(fixture *f, solver_method method)
{
    solver_parameters how = by(f, method);
    how.relative = false;
    how.restart = 6;
    return how;
}

/* `image` is the independent operator times the solution. */
static void assert_inverts(fixture *f, solve_result result, solver_method method, plain_field image,
                           const field *eta)
{
    assert_by_itself(result, method);
    assert_below(result.residual2, squared_tolerance);
    assert_below(pow(plain_distance(f, image, plain_of(f, eta)), 2),
                 (1 + agreement) * squared_tolerance);
}

static void check_every_method(fixture *f, dirac_parameters quark)
{
    dirac_parameters full = quark;
    full.even_odd = false;
    const field *eta = fixture_gaussian_for(f, full);
    field *psi = fixture_copy(f, eta);
    for (int method = 0; method < SOLVER_METHODS; method++) {
        const solve_result result =
            solver_propagate(f->H, quark, psi, eta, for_the_table(f, method));
        assert_inverts(f, result, method, plain_d(f, full, plain_of(f, psi)), eta);
        assert_true(result.by_multigrid || !solver_names_multigrid(method));
    }
}

static void release_field(void *x)
{
    field_release(x);
}

/* The quark's own twist, beside a heavier one. */
static void check_multi_mass(fixture *f, dirac_parameters quark)
{
    const double twists[] = {quark.twist, 0.3};
    const field *eta = fixture_gaussian_for(f, quark);
    field *x[ROWS(twists)];
    quark.twist = 0;
    const solve_result result =
        multishift_solve(f->H, quark, twists, ROWS(twists), x, eta, for_the_table(f, SOLVER_CG));
    for (size_t j = 0; j < ROWS(twists); j++) {
        quark.twist = twists[j];
        const plain_field solution = plain_of(f, fixture_own(f, x[j], release_field));
        assert_inverts(f, result, SOLVER_CG, plain_q(f, quark, plain_q_adjoint(f, quark, solution)),
                       eta);
    }
}

static void release_sign(void *S)
{
    sign_free(S);
}

/* The input refuses FGMRES for it, runs CG for the multigrid, and takes auto as SUMR. */
static void check_overlap(fixture *f, double mass)
{
    const overlap_parameters parameters = {1.4, mass, .modes = 6};
    const dirac_parameters kernel = {.kappa = 1 / (8 - 2 * parameters.rho)};
    const dense_spectrum exact = dense_spectrum_of(f, kernel);
    failure why;
    sign_function *S = overlap_prepare(f->H, parameters, NULL, &why);
    assert_succeeds(S, why);
    fixture_own(f, S, release_sign);
    field *eta = fixture_gaussian(f, PARITY_BOTH), *psi = fixture_copy(f, eta);
    field_scale(eta, 1 / sqrt(field_norm2(eta)), eta);
    for (int method = 0; method < SOLVER_METHODS; method++) {
        if (method == SOLVER_FGMRES || solver_names_multigrid(method))
            continue;
        cycle_method *run = method == SOLVER_AUTO ? sumr_cycle : solver_cycle(method);
        const solve_result result =
            overlap_propagate(S, mass, psi, eta, run, for_the_table(f, method)).solve;
        assert_inverts(f, result, method, dense_overlap(f, exact, kernel, mass, plain_of(f, psi)),
                       eta);
    }
}

static void every_method_inverts_every_operator(void **state)
{
    static const struct {
        double kappa, csw, splitting;
    } operators[] = {
        {0.15, 0, 0},      /* WILSON without twist, and TMWILSON with it */
        {0.12, 1.1, 0},    /* CLOVER */
        {0.15, 0, 0.07},   /* DBTMWILSON */
        {0.12, 1.1, 0.07}, /* DBCLOVER */
    };
    static const double twists[] = {0.1, -0.1, 0};
    fixture *f = *state;
    fixture_set_lattice(f, (coordinates){{4, 4, 4, 4}}); /* the least that has a multigrid */
    for (size_t i = 0; i < ROWS(operators); i++)
        for (size_t j = 0; j < 2 * ROWS(twists); j++) {
            const dirac_parameters quark = {.kappa = operators[i].kappa,
                                            .twist = twists[j / 2],
                                            .even_odd = j % 2,
                                            .csw = operators[i].csw,
                                            .doublet = operators[i].splitting != 0,
                                            .splitting = operators[i].splitting};
            check_every_method(f, quark);
            if (!quark.doublet && !quark.even_odd) /* as cgmms is offered */
                check_multi_mass(f, quark);
        }

    fixture_set_lattice(f, (coordinates){{2, 2, 2, 2}}); /* small enough for LAPACK */
    check_overlap(f, 0.4);
    check_overlap(f, 0);
}

static void every_method_solves_the_normal_equations_for_several_columns(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, small);
    for (int doublet = 0; doublet < 2; doublet++) {
        const dirac Q = dirac_q(
            f->H, (dirac_parameters){0.12, 0.1, true, 1.1, .rho = 0.03, doublet, doublet * 0.07});
        const field *b = fixture_gaussian_flavours(f, PARITY_ODD, 3 + doublet);
        field *x = fixture_copy(f, b), *y = fixture_copy(f, b), *r = fixture_copy(f, b);
        for (int method = 0; method < SOLVER_METHODS; method++) {
            field_zero(x);
            assert_by_itself(solver_invert_normal(&Q, x, b, by(f, method)), method);
            linop_adjoint_norm2(&Q.op, y, x);
            assert_below(linop_subtract(&Q.op, r, b, 1, y), squared_tolerance * field_norm2(b));
        }
    }
}

/* The system D x = b, for |b| = 1. */
typedef struct {
    dirac D;
    field *x, *b;
} problem;

static problem problem_new(fixture *f, dirac_parameters quark)
{
    fixture_set_lattice(f, small);
    field *b = fixture_gaussian_for(f, quark);
    field_scale(b, 1 / sqrt(field_norm2(b)), b);
    return (problem){dirac_d(f->H, quark), fixture_copy(f, b), b};
}

/* The true residual after some iterations in double precision. */
static field *residual_after(fixture *f, const problem *p, cycle_method *method,
                             solver_parameters how, int iterations)
{
    field *r = fixture_copy(f, p->b);
    field_zero(p->x);
    cycle c = {&p->D.op, p->x, r, &how, .limit = iterations};
    method(&c);
    assert_int_equal(c.iterations, iterations);
    linop_subtract(&p->D.op, r, p->b, 1, p->x);
    return r;
}

typedef enum { BY_D, BY_ADJOINT, BY_NORMAL } krylov_step;

static field *stepped(fixture *f, const problem *p, krylov_step step, const field *v)
{
    field *out = fixture_copy(f, v);
    p->D.op.apply(&p->D.op, out, v, (linop_terms){.adjoint = step != BY_D, .scale = 1});
    if (step == BY_NORMAL)
        linop_apply(&p->D.op, out, fixture_copy(f, out));
    return out;
}

static double cosine(const field *a, const field *b)
{
    return cabs(field_dot(a, b)) / sqrt(field_norm2(a) * field_norm2(b));
}

/* After k steps the residual is orthogonal to k fields, the first of which is `first` times b, and
 * to no more. With A b first, that makes it the least that k steps can leave. */
static void each_residual_is_orthogonal_to_the_space_that_defines_its_method(void **state)
{
    static const struct {
        cycle_method *method;
        krylov_step first, next;
        int steps;
    } rows[] = {{gmres_cycle, BY_D, BY_D, 5},
                {gcr_cycle, BY_D, BY_D, 5},
                {mr_cycle, BY_D, BY_D, 1},
                {cr_cycle, BY_NORMAL, BY_NORMAL, 5},
                {bicg_cycle, BY_D, BY_ADJOINT, 5}};
    fixture *f = *state;
    const problem p = problem_new(f, light);
    for (size_t i = 0; i < ROWS(rows); i++) {
        const field *r = residual_after(f, &p, rows[i].method, by(f, 0), rows[i].steps);
        const field *v = stepped(f, &p, rows[i].first, p.b);
        for (int k = 0; k < rows[i].steps; k++, v = stepped(f, &p, rows[i].next, v))
            assert_below(cosine(v, r), 1e-11);
        assert_below(1e-6, cosine(v, r));
    }
}

/* One step of BiCG multiplies the residual by 1 - alpha D. */
static void cgs_squares_the_step_of_bicg_and_bicgstab_follows_it_with_mr(void **state)
{
    fixture *f = *state;
    problem p = problem_new(f, light);
    field *s = residual_after(f, &p, bicg_cycle, by(f, 0), 1);
    const double complex alpha = field_dot(p.b, p.x);
    const field *t = stepped(f, &p, BY_D, s);

    field *r = residual_after(f, &p, cgs_cycle, by(f, 0), 1);
    field_axpy(r, alpha, t);
    assert_below(sqrt(field_axpy_norm2(r, -1, s)), 100 * DBL_EPSILON);
    r = residual_after(f, &p, bicgstab_cycle, by(f, 0), 1);
    field_axpy(r, field_dot(t, s) / field_norm2(t), t);
    assert_below(sqrt(field_axpy_norm2(r, -1, s)), 100 * DBL_EPSILON);
}

/* Steps of MR, whose number changes from call to call. */
static void fickle_preconditioner(void *calls, const linop *A, field *out, const field *in)
{
    cycle c = {A, out, field_borrow(in), .limit = 2 + ++*(int *)calls % 3};
    field_zero(out);
    field_copy(c.r, in);
    mr_cycle(&c);
    field_release(c.r);
}

static int iterations_for(fixture *f, dirac_parameters quark, const field *b, solver_parameters how)
{
    const dirac Q = dirac_q(f->H, quark);
    field *x = fixture_copy(f, b);
    field_zero(x);
    const solve_result result = solver_invert(&Q, x, b, how);
    assert_by_itself(result, how.method);
    return result.iterations;
}

static void a_preconditioner_may_change_and_saves_iterations(void **state)
{
    fixture *f = *state;
    const field *b = problem_new(f, heavy).b;
    const int plain = iterations_for(f, heavy, b, by(f, SOLVER_GMRES));
    assert_below(iterations_for(f, heavy, b, by(f, SOLVER_FGMRES)), plain / 4.0);
    for (int gcr = 0; gcr < 2; gcr++) {
        int calls = 0;
        solver_parameters how = by(f, gcr ? SOLVER_GCR : SOLVER_FGMRES);
        how.preconditioner = &(preconditioner){fickle_preconditioner, &calls};
        const int iterations = iterations_for(f, heavy, b, how);
        assert_int_equal(calls, iterations);
        assert_below(iterations, plain / 2.0);
    }
}

/* No polynomial can save more than its number of terms. */
static void pcg_saves_most_of_what_its_polynomial_can(void **state)
{
    fixture *f = *state;
    const field *b = problem_new(f, light).b;
    assert_below(iterations_for(f, light, b, by(f, SOLVER_PCG)),
                 1.5 / PCG_TERMS * iterations_for(f, light, b, by(f, SOLVER_CG)));
}

/* D after a matrix that shrinks a few directions, which gives as many small eigenvalues. */
enum { OUTLIERS = 3 };
typedef struct {
    linop op;
    dirac D;
    field *direction[OUTLIERS];
} with_outliers;

static void apply_with_outliers(const linop *A, field *out, const field *in, linop_terms with)
{
    const with_outliers *self = (const with_outliers *)A;
    field *shrunk = field_borrow(in);
    field_copy(shrunk, in);
    for (int i = 0; i < OUTLIERS; i++)
        field_axpy(shrunk, (pow(0.1, i + 2) - 1) * field_dot(self->direction[i], in),
                   self->direction[i]);
    self->D.op.apply(&self->D.op, out, shrunk, with);
    field_release(shrunk);
}

static void gmres_dr_recovers_what_restarts_lose(void **state)
{
    fixture *f = *state;
    const problem p = problem_new(f, heavy);
    with_outliers A = {{apply_with_outliers, p.D.op.norm_bound}, .D = p.D};
    for (int i = 0; i < OUTLIERS; i++) {
        A.direction[i] = fixture_gaussian_for(f, heavy);
        basis_orthonormalise(A.direction, i, NULL);
    }
    solve_goal goal = {squared_tolerance, AMPLE_ITERATIONS, .inner = PRECISION_DOUBLE};
    solver_parameters how = {.restart = 100, .kept = OUTLIERS + 1};
    field_zero(p.x);
    const solve_result unrestarted = cycle_solve(gmres_cycle, &how, &A.op, p.x, p.b, goal);
    assert_true(unrestarted.converged && unrestarted.iterations < how.restart);

    how.restart = 12;
    goal.max_iterations = 3 * unrestarted.iterations / 2;
    field_zero(p.x);
    assert_true(cycle_solve(gmres_dr_cycle, &how, &A.op, p.x, p.b, goal).converged);
    field_zero(p.x);
    assert_below(1e-6, cycle_solve(gmres_cycle, &how, &A.op, p.x, p.b, goal).residual2);
}

static int next_eigcg_solve(fixture *f, dirac_parameters quark, solver_parameters how)
{
    return iterations_for(f, quark, fixture_gaussian_for(f, quark), how);
}

static void eigcg_fills_its_space_and_saves_iterations(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, small);
    solver_parameters how = by(f, SOLVER_EIGCG);
    how.eigcg = (eigcg_parameters){.gained = 8, .capacity = 60};
    int last = 0;
    for (int solves = 0; solves < 6; solves++)
        last = next_eigcg_solve(f, light, how);
    assert_int_equal(how.space->size, how.eigcg.capacity);
    assert_below(last, next_eigcg_solve(f, light, by(f, SOLVER_CG)) / 2.0);
}

/* It then has the bits of a solve that starts with an empty space. */
static void eigcg_notices_a_change_of_operator_links_or_shape(void **state)
{
    enum { NOTHING, TWIST, LINKS, SHAPE, CHANGES };
    fixture *f = *state;
    fixture_set_lattice(f, small);
    for (int change = 0; change < CHANGES; change++) {
        const solver_parameters used = by(f, SOLVER_EIGCG), fresh = by(f, SOLVER_EIGCG);
        dirac_parameters quark = {0.2, 0.05, .even_odd = true};
        next_eigcg_solve(f, quark, used);
        quark.twist *= change == TWIST ? -1 : 1;
        quark.even_odd = change != SHAPE;
        if (change == LINKS)
            random_links(f->links, &f->stream, f->draws++);
        const field *b = fixture_gaussian_for(f, quark);
        iterations_for(f, quark, b, used);
        iterations_for(f, quark, b, fresh);
        assert_true(fresh.space->size > 0);
        assert_int_equal(used.space->fingerprint == fresh.space->fingerprint &&
                             used.space->size == fresh.space->size,
                         change != NOTHING);
    }
}

static void the_bits_do_not_depend_on_the_threads(void **state)
{
    fixture *f = *state;
    plain_field solution[2][SOLVER_METHODS];
    for (int run = 0; run < 2; run++) {
        f->on.threads = 1 + run;
        fixture_open(f, (coordinates){{4, 4, 8, 8}});
        const field *eta = fixture_gaussian(f, PARITY_BOTH);
        field *psi = fixture_copy(f, eta);
        for (int method = 0; method < SOLVER_METHODS; method++) {
            solver_parameters how = by(f, method);
            how.restart = 4;
            how.eigcg = (eigcg_parameters){.gained = 2, .capacity = 2};
            assert_by_itself(solver_propagate(f->H, (dirac_parameters){0.1, 0.05, .even_odd = true},
                                              psi, eta, how),
                             method);
            solution[run][method] = plain_of(f, psi);
        }
    }
    for (int method = 0; method < SOLVER_METHODS; method++)
        assert_exactly(plain_distance(f, solution[0][method], solution[1][method]), 0);
}

int main(int argc, char **argv)
{
    const check_test tests[] = {
        ONCE(every_method_inverts_every_operator),
        EACH_ISA(every_method_solves_the_normal_equations_for_several_columns),
        ONCE(each_residual_is_orthogonal_to_the_space_that_defines_its_method),
        ONCE(cgs_squares_the_step_of_bicg_and_bicgstab_follows_it_with_mr),
        ONCE(a_preconditioner_may_change_and_saves_iterations),
        ONCE(pcg_saves_most_of_what_its_polynomial_can),
        ONCE(gmres_dr_recovers_what_restarts_lose),
        EACH_ISA(eigcg_fills_its_space_and_saves_iterations),
        ONCE(eigcg_notices_a_change_of_operator_links_or_shape),
        ONCE(the_bits_do_not_depend_on_the_threads),
    };
    return check_run(argc, argv, tests, ROWS(tests));
}
