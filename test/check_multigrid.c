/* test/check_multigrid.c: the transfers, the coarse operators, and the solves that use them. */
#include "integrators/trajectory.h"
#include "lattice/links.h"
#include "solvers/multishift.h"
#include "test/galerkin.h"
#include "test/plain.h"

static const dirac_parameters clover_quark = {0.13, .csw = 1.3};

/* The rounding of P, of the nine matrices and of the fields, on two levels. */
static double rounding_bound(const fixture *f)
{
    return 16 * precision_epsilon(f->precision);
}

/* Blocks that agree with the lanes, that cut across them, and that have odd sides. */
static const struct {
    coordinates extent;
    multigrid_plan plan;
} blockings[] = {
    {{{8, 8, 4, 4}}, {3, {{{2, 2, 2, 2}}, {{2, 2, 1, 1}}}, .vectors = 12}},
    {{{12, 4, 2, 4}}, {2, {{{6, 2, 1, 2}}}, .vectors = 6}},
    {{{6, 2, 12, 6}}, {3, {{{3, 1, 2, 3}}, {{1, 1, 3, 1}}}, .vectors = 6}},
};

static void each_coarse_operator_is_galerkins_for_every_mass(void **state)
{
    static const dirac_parameters quarks[] = {
        {0.13, 0.2, .csw = 1.3},
        {0.11, -0.2, .csw = 1.3, .rho = 0.05},
        {0.14, 0.2, .csw = 1.3, .doublet = true, .splitting = 0.1}};
    fixture *f = *state;
    for (size_t i = 0; i < ROWS(blockings); i++) {
        fixture_set_lattice(f, blockings[i].extent);
        const hierarchy *h = fixture_hierarchy(f, blockings[i].plan, clover_quark);
        for (size_t q = 0; q < ROWS(quarks); q++) {
            const coarse_defects defects = coarse_defects_of(f, h, quarks[q]);
            assert_below(defects.orthonormal, rounding_bound(f));
            assert_below(defects.galerkin, rounding_bound(f));
            assert_below(defects.gamma5, rounding_bound(f));
        }
    }
}

static void release_field(void *x)
{
    field_release(x);
}

/* With more columns than a kernel takes at once. */
static void transfers_of_one_parity_are_those_of_the_whole(void **state)
{
    enum { COLUMNS = 13 };
    fixture *f = *state;
    for (size_t i = 0; i < ROWS(blockings); i++) {
        fixture_set_lattice(f, blockings[i].extent);
        const blocks *b = fixture_hierarchy(f, blockings[i].plan, clover_quark)->blocks[0];
        field *whole = fixture_gaussian_flavours(f, PARITY_BOTH, COLUMNS);
        field *odd = field_part(whole, PARITY_ODD);
        const field *part = fixture_own(f, blocks_restrict(b, odd), release_field);
        field_zero(field_part(whole, PARITY_EVEN));
        assert_exactly(
            relative_distance(f, part, fixture_own(f, blocks_restrict(b, whole), release_field)),
            0);

        field *alone = fixture_copy(f, odd);
        const double overlap = field_norm2(part);
        blocks_prolong(b, alone, part);
        assert_below(cabs(field_dot(odd, alone) / overlap - 1), rounding_bound(f));
        blocks_prolong(b, whole, part);
        assert_exactly(relative_distance(f, alone, odd), 0);
    }
}

static void the_coarse_even_odd_form_is_equivalent_to_the_full_one(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, blockings[0].extent);
    const hierarchy *h = fixture_hierarchy(f, blockings[0].plan, clover_quark);
    for (int doublet = 0; doublet < 2; doublet++) {
        dirac D = dirac_q_shifted(
            f->H, (dirac_parameters){0.12, 0.2, true, 1.3, 0, doublet, 0.1 * doublet}, 0.3);
        const coarse_schur S = coarse_schur_of(h->matrices[0], coarse_mass_of(&D, h->kappa));
        const field *psi = fixture_coarse_gaussian(f, h->blocks[0], 14);
        field *eta = fixture_copy(f, psi), *solution = fixture_copy(f, psi);
        field *unknown = fixture_copy(f, field_part(psi, PARITY_ODD));
        field *source = fixture_copy(f, unknown), *product = fixture_copy(f, unknown);
        coarse_apply(S.matrices, S.mass, eta, psi);
        coarse_reduce_source(&S, source, eta);
        coarse_unknown(&S, unknown, field_part(psi, PARITY_ODD));
        linop_apply(&S.op, product, unknown);
        assert_below(relative_distance(f, product, source), rounding_bound(f));
        field_zero(solution);
        coarse_complete_solution(&S, solution, unknown, eta);
        assert_below(relative_distance(f, solution, psi), rounding_bound(f));
    }
}

static multigrid_plan plan_for(coordinates extent, coordinates grid, multigrid_parameters wanted)
{
    lattice lat = {.extent = extent, .grid = grid};
    for (int mu = 0; mu < AXES; mu++)
        lat.local.at[mu] = extent.at[mu] / grid.at[mu];
    return multigrid_plan_for(&lat, wanted);
}

static void the_plan_fits_the_lattice_the_mass_and_the_input(void **state)
{
    (void)state;
    static const struct {
        coordinates extent, grid;
        multigrid_parameters wanted;
        int levels;
        coordinates block;
        int vectors;
        bool as_wanted;
    } cases[] = {
        {{{64, 32, 32, 32}}, {{4, 2, 2, 2}}, {0}, 3, {{4, 4, 4, 4}}, 24, true},
        {{{64, 32, 32, 32}}, {{4, 2, 2, 2}}, {.least_mass = 0.05}, 2, {{4, 4, 4, 4}}, 18, true},
        {{{64, 32, 32, 32}}, {{4, 2, 2, 2}}, {.least_mass = 0.2}, 2, {{4, 4, 4, 4}}, 12, true},
        {{{16, 16, 16, 16}},
         {{1, 1, 1, 1}},
         {3, .vectors = 30, .least_mass = 0.2},
         3,
         {{4, 4, 4, 4}},
         30,
         true},
        {{{40, 20, 12, 8}}, {{1, 1, 1, 1}}, {0}, 3, {{4, 5, 3, 4}}, 24, true},
        {{{16, 8, 8, 8}}, {{8, 1, 1, 1}}, {0}, 2, {{2, 4, 4, 4}}, 24, true},
        {{{4, 4, 4, 4}}, {{1, 1, 1, 1}}, {0}, 2, {{2, 2, 2, 2}}, 12, true},
        {{{4, 4, 4, 2}}, {{1, 1, 1, 1}}, {0}, 1, {{0}}, 0, false},
        {{{16, 16, 16, 16}},
         {{2, 1, 1, 1}},
         {2, {{8, 0, 0, 2}}, .vectors = 20},
         2,
         {{8, 4, 4, 2}},
         24,
         true},
        {{{16, 16, 16, 16}},
         {{2, 1, 1, 1}},
         {.blocks_in_a_box = {{4, 2, 0, 0}}},
         3,
         {{2, 8, 4, 4}},
         24,
         true},
        {{{12, 8, 8, 8}}, {{1, 1, 1, 1}}, {.block = {{4, 4, 4, 4}}}, 2, {{3, 4, 4, 4}}, 24, false},
        {{{8, 8, 8, 8}}, {{1, 1, 1, 1}}, {3, .vectors = 96}, 2, {{4, 4, 4, 4}}, 48, false},
    };
    for (size_t i = 0; i < ROWS(cases); i++) {
        const multigrid_plan plan = plan_for(cases[i].extent, cases[i].grid, cases[i].wanted);
        assert_int_equal(plan.levels, cases[i].levels);
        assert_memory_equal(&plan.block[0], &cases[i].block, sizeof(coordinates));
        assert_int_equal(plan.vectors, cases[i].vectors);
        assert_int_equal(plan.as_wanted, cases[i].as_wanted);
    }
}

static void release_multigrid(void *mg)
{
    multigrid_free(mg);
}

static solver_parameters by(fixture *f, solver_method method, multigrid_parameters wanted)
{
    return (solver_parameters){method,
                               1e-20,
                               true,
                               20000,
                               .wanted = wanted,
                               .solves_ahead = 100,
                               .multigrid =
                                   fixture_own(f, multigrid_new(f->H, wanted), release_multigrid)};
}

/* Nearly periodic quarks on smooth links, near the critical kappa. */
static dirac_parameters light_quark(fixture *f, coordinates extent)
{
    fixture_set_lattice(f, extent);
    fixture_set_boundary(f, (boundary_phases){{0.05, 0, 0, 0}});
    links_set_unit(f->links);
    links_move(f->links, 0.2, fixture_momenta(f));
    return (dirac_parameters){0.1365, 0.0005, true, .csw = 1};
}

static int cycles_for(fixture *f, dirac_parameters quark, solver_parameters how)
{
    const dirac Q = dirac_q(f->H, quark);
    const field *b = fixture_gaussian_for(f, quark);
    field *x = fixture_copy(f, b);
    field_zero(x);
    const solve_result result = solver_invert(&Q, x, b, how);
    assert_true(result.converged && !result.fell_back);
    assert_true(result.by_multigrid || how.method == SOLVER_CG);
    assert_below(pow(plain_distance(f, plain_q(f, quark, plain_of(f, x)), plain_of(f, b)), 2),
                 1.001 * how.squared_tolerance * field_norm2(b));
    return result.iterations;
}

/* Ten digits take about two cycles each, where CG needs hundreds of iterations. */
static void assert_few_cycles(fixture *f, dirac_parameters quark, solver_parameters how)
{
    assert_below(cycles_for(f, quark, how), 25);
}

static void one_set_up_serves_every_mass_on_two_and_three_levels(void **state)
{
    fixture *f = *state;
    const dirac_parameters light = light_quark(f, (coordinates){{8, 8, 4, 4}});
    assert_below(200, cycles_for(f, light, by(f, SOLVER_CG, (multigrid_parameters){0})));
    for (int levels = 2; levels <= 3; levels++) {
        const solver_parameters how =
            by(f, levels == 2 ? SOLVER_MULTIGRID_FGMRES : SOLVER_MULTIGRID_GCR,
               (multigrid_parameters){levels, .block = {{2, 2, 2, 2}}});
        assert_few_cycles(f, light, how);
        assert_few_cycles(f, dirac_adjoint(light), how);
        assert_few_cycles(f, (dirac_parameters){light.kappa, 0, false, .csw = 1}, how);
        assert_few_cycles(f, (dirac_parameters){0.135, 0.001, true, 1, .rho = 0.02}, how);
        assert_few_cycles(f, (dirac_parameters){light.kappa, 0.5, true, .csw = 1}, how);
        assert_few_cycles(f, (dirac_parameters){light.kappa, -0.004, true, 1, 0, true, 0.003}, how);
        assert_few_cycles(f, (dirac_parameters){light.kappa, 0.004, false, 1, 0, true, 0.003}, how);
    }
}

static void a_long_set_up_or_a_large_coarse_twist_does_no_harm(void **state)
{
    fixture *f = *state;
    const dirac_parameters light = light_quark(f, (coordinates){{8, 4, 4, 4}});
    const int usual =
        cycles_for(f, light, by(f, SOLVER_MULTIGRID_FGMRES, (multigrid_parameters){0}));
    const multigrid_parameters excessive[] = {{.setup_rounds = 30}, {.coarse_twist_factor = 1000}};
    for (size_t i = 0; i < ROWS(excessive); i++)
        assert_below(cycles_for(f, light, by(f, SOLVER_MULTIGRID_FGMRES, excessive[i])),
                     1.2 * usual);
}

static void it_follows_the_links_and_is_as_new_once_it_forgets(void **state)
{
    enum { STEPS = 40 };
    fixture *f = *state;
    const dirac_parameters light = light_quark(f, (coordinates){{8, 4, 4, 4}});
    const solver_parameters how = by(f, SOLVER_MULTIGRID_FGMRES, (multigrid_parameters){0});
    const int fresh = cycles_for(f, light, how);

    /* Small steps of a gauge transformation leave the spectrum alone and age the subspace; a large
     * one makes it worthless. */
    field *g = fixture_copy(f, f->links);
    links_set_unit(g);
    links_move(g, 0.02, fixture_momenta(f));
    int cycles = 0;
    for (int step = 0; step < STEPS; step++) {
        plain_gauge_transform(f, f->links, plain_of(f, g));
        cycles += cycles_for(f, light, how);
    }
    assert_below(cycles, 1.5 * fresh * STEPS);
    multigrid_forget(how.multigrid);
    cycles_for(f, light, how);
    random_links(g, &f->stream, f->draws++);
    plain_gauge_transform(f, f->links, plain_of(f, g));
    assert_below(2 * fresh, cycles_for(f, light, how));
    assert_below(cycles_for(f, light, how), 1.2 * fresh);

    const dirac Q = dirac_q(f->H, light);
    const field *b = fixture_gaussian_for(f, light);
    field *x[2] = {fixture_copy(f, b), fixture_copy(f, b)};
    multigrid_forget(how.multigrid);
    solver_invert(&Q, x[0], b, how);
    solver_invert(&Q, x[1], b, by(f, SOLVER_MULTIGRID_FGMRES, (multigrid_parameters){0}));
    assert_exactly(relative_distance(f, x[0], x[1]), 0);
}

static void the_automatic_choice_goes_by_the_iterations_and_the_solves_ahead(void **state)
{
    fixture *f = *state;
    dirac_parameters quark = light_quark(f, (coordinates){{8, 8, 8, 8}});
    solver_parameters how =
        by(f, SOLVER_AUTO, (multigrid_parameters){.vectors = 12, .setup_rounds = 1});
    const dirac Q = dirac_q(f->H, quark);
    const multigrid_offer many = {&Q, 10, 100}, one = {&Q, 10, 1};
    const int patience = multigrid_patience(how.multigrid, many);
    assert_below(3 * patience, multigrid_patience(how.multigrid, one));

    const field *b = fixture_gaussian_for(f, quark);
    field *x = fixture_copy(f, b);
    quark.twist = 0.1;
    const dirac heavy = dirac_q(f->H, quark);
    assert_false(solver_invert(&heavy, x, b, how).by_multigrid);

    /* On random links the critical kappa is 1/4, and its low modes are dense. */
    random_links(f->links, &f->stream, f->draws++);
    const dirac slow = dirac_q(f->H, (dirac_parameters){0.245, 0.001, .even_odd = true});
    multigrid_watch(how.multigrid, many, patience);
    assert_int_equal(multigrid_patience(how.multigrid, many), 0);
    assert_int_equal(multigrid_patience(how.multigrid, (multigrid_offer){&heavy, 10, 100}),
                     patience);
    how.squared_tolerance = 1e-4;
    field_zero(x);
    const solve_result handed_over = solver_invert(&slow, x, b, how);
    assert_true(handed_over.converged && handed_over.by_multigrid);
}

static void the_small_shifts_of_a_doublet_go_to_it(void **state)
{
    fixture *f = *state;
    dirac_parameters quark = light_quark(f, (coordinates){{8, 4, 4, 4}});
    quark.doublet = true;
    quark.splitting = 0.0003;
    static const double mu[] = {1, 0.003, 0.2, 0.01};
    const field *b = fixture_gaussian_for(f, quark);
    field *x[ROWS(mu)];
    const solve_result result =
        multishift_solve(f->H, quark, mu, ROWS(mu), x, b,
                         by(f, SOLVER_MULTIGRID_FGMRES, (multigrid_parameters){.shifts = 2}));
    for (size_t j = 0; j < ROWS(mu); j++) {
        const plain_field solution = plain_of(f, fixture_own(f, x[j], release_field));
        const plain_field product = plain_combine(
            f, chiral_number(1, 0), plain_q(f, quark, plain_q_adjoint(f, quark, solution)),
            chiral_number(mu[j] * mu[j], 0), solution);
        assert_below(pow(plain_distance(f, product, plain_of(f, b)), 2), 1.01e-20 * field_norm2(b));
    }
    assert_true(result.converged && result.by_multigrid && !result.fell_back);
}

/* With residuals of 1e-10, dH and its reversal are off by that times the forces. */
static void a_trajectory_is_that_of_cg_and_reversible_to_the_tolerance(void **state)
{
    fixture *f = *state;
    dirac_parameters quark = light_quark(f, (coordinates){{4, 4, 4, 4}});
    quark.twist = 0.02;
    const field *start = fixture_copy(f, f->links);
    trajectory_result result[2];
    for (int i = 0; i < 2; i++) {
        const solver_parameters how = {i ? SOLVER_MULTIGRID_FGMRES : SOLVER_CG, 1e-20, true,
                                       .max_iterations = 5000};
        const monomial_parameters action[] = {
            {MONOMIAL_GAUGE, .gauge.beta = 8},
            {MONOMIAL_DET, .quark = quark, .heatbath = how, .force = how, .acceptance = how}};
        dynamics *md = fixture_dynamics(f, action, 2,
                                        (integrator_parameters){0.1, 1, {{SCHEME_2MN, 3, 0.19}}});
        random_stream stream = f->stream;
        failure why;
        field_copy(f->links, start);
        assert_succeeds(trajectory_run(md, &stream,
                                       (trajectory_options){.check_reversibility = true},
                                       &result[i], &why),
                        why);
        assert_int_equal(md->monomial[1]->tally.solves_by_multigrid > 0, i);
    }
    assert_below(fabs(result[1].dH - result[0].dH), 1e-7);
    assert_below(fabs(result[1].reversed_dH), 1e-7);
    assert_below(result[1].reversed_distance, 1e-10);
}

int main(int argc, char **argv)
{
    const check_test tests[] = {
        BELOW_DOUBLE(each_coarse_operator_is_galerkins_for_every_mass),
        BELOW_DOUBLE(transfers_of_one_parity_are_those_of_the_whole),
        BELOW_DOUBLE(the_coarse_even_odd_form_is_equivalent_to_the_full_one),
        ONCE(the_plan_fits_the_lattice_the_mass_and_the_input),
        ONCE(one_set_up_serves_every_mass_on_two_and_three_levels),
        ONCE(a_long_set_up_or_a_large_coarse_twist_does_no_harm),
        ONCE(it_follows_the_links_and_is_as_new_once_it_forgets),
        ONCE(the_automatic_choice_goes_by_the_iterations_and_the_solves_ahead),
        ONCE(the_small_shifts_of_a_doublet_go_to_it),
        ONCE(a_trajectory_is_that_of_cg_and_reversible_to_the_tolerance),
    };
    return check_run(argc, argv, tests, ROWS(tests));
}
