/* test/check_integrators.c: order, cost and reversibility of the schemes, and the accept step. */
#include "integrators/trajectory.h"
#include "lattice/linear.h"
#include "lattice/links.h"
#include "test/plain.h"

static const coordinates extent = {{4, 2, 6, 2}};

/* From the formulas of each scheme, with one step for each run of a timescale. */
static const struct {
    timescale_parameters timescale;
    int order;
    int drifts, forces; /* in a step, once neighbouring kicks are merged */
    int closing_forces;
} schemes[] = {
    {{SCHEME_LEAPFROG, 1, 0}, 2, 1, 1, 1},
    {{SCHEME_2MN, 1, 0.1938}, 2, 2, 2, 1},
    {{SCHEME_2MNPOSITION, 1, 0.1938}, 2, 3, 2, 0},
    {{SCHEME_2MNFG, 1, 1.0 / 6}, 4, 2, 3, 1},
    {{SCHEME_OMF4, 1, 0}, 4, 5, 5, 1},
};
enum { SCHEMES = ROWS(schemes) };

/* One timescale has the gauge action alone; a second adds two quarks, split in two monomials. */
static dynamics *dynamics_of(fixture *f, integrator_parameters integrator)
{
    const solver_parameters how = {SOLVER_CG, 1e-24, true, .max_iterations = 1000};
    const dirac_parameters light = {0.13, 0.1, .even_odd = true},
                           heavy = {0.13, 0.5, .even_odd = true};
    const monomial_parameters monomials[] = {
        {MONOMIAL_GAUGE, "gauge", 0, .gauge = {5.7, 0, 0}},
        {MONOMIAL_DET, "det", 1, .quark = heavy, .force = how, .acceptance = how},
        {MONOMIAL_DETRATIO, "ratio", 1, .quark = light, .denominator = heavy, .heatbath = how,
         .force = how, .acceptance = how, .history = 2}};
    return fixture_dynamics(f, monomials, integrator.timescales == 1 ? 1 : 3, integrator);
}

static trajectory_result run(dynamics *md, random_stream *stream, trajectory_options options)
{
    trajectory_result result;
    failure why;
    assert_succeeds(trajectory_run(md, stream, options, &result, &why), why);
    return result;
}

/* From the same links and random numbers, which are left as they were. */
static double dH_in_steps(fixture *f, integrator_parameters integrator, int steps)
{
    const field *start = fixture_copy(f, f->links);
    random_stream stream = f->stream;
    integrator.timescale[integrator.timescales - 1].steps = steps;
    const double dH = run(dynamics_of(f, integrator), &stream, (trajectory_options){0}).dH;
    field_copy(f->links, start);
    return dH;
}

/* dH = c step^order (1 + O(step^2)), and a symmetric scheme has an even order: a fault in a
 * coefficient moves the exponent by 2, where the correction moves it by a few hundredths. */
static void assert_order(fixture *f, integrator_parameters integrator, int order)
{
    const double exponent = log2(dH_in_steps(f, integrator, 8) / dH_in_steps(f, integrator, 16));
    assert_below(fabs(exponent - order), 0.2);
}

static void each_scheme_has_its_order(void **state)
{
    fixture_set_lattice(*state, extent);
    for (int s = 0; s < SCHEMES; s++)
        assert_order(*state, (integrator_parameters){0.2, 1, {schemes[s].timescale}},
                     schemes[s].order);
    assert_order(*state, (integrator_parameters){0.2, 1, {{SCHEME_2MNFG, 1, 0.21}}}, 2);
}

/* Fine steps of OMF4 run below, whose error is too small to cancel that of the scheme above. */
static void each_scheme_keeps_its_order_with_fermions_on_a_second_timescale(void **state)
{
    fixture_set_lattice(*state, extent);
    for (int s = 0; s < SCHEMES; s++)
        assert_order(*state,
                     (integrator_parameters){0.2, 2, {{SCHEME_OMF4, 3, 0}, schemes[s].timescale}},
                     schemes[s].order);
}

static bool count_force(monomial *m, field *force, double scale, failure *why)
{
    (void)force, (void)scale, (void)why;
    m->tally.force_iterations++;
    return true;
}

/* Without a force, the links go along a geodesic for the whole time. Each of up to 1500 moves adds
 * a rounding. */
static void assert_force_counts(fixture *f, const int chosen[3])
{
    integrator_parameters integrator = {.tau = 0.7, .timescales = 3};
    monomial_parameters monomials[3];
    for (int level = 0; level < 3; level++) {
        integrator.timescale[level] = schemes[chosen[level]].timescale;
        integrator.timescale[level].steps = level == 1 ? 3 : 2;
        monomials[2 - level] = (monomial_parameters){.type = MONOMIAL_GAUGE, .timescale = level};
    }
    dynamics *md = fixture_dynamics(f, monomials, 3, integrator);
    for (int level = 0; level < 3; level++)
        md->monomial[level]->add_force = count_force;

    field *momenta = fixture_momenta(f), *expected = fixture_copy(f, f->links);
    links_move(expected, integrator.tau, momenta);
    failure why;
    assert_succeeds(dynamics_integrate(md, momenta, integrator.tau, &why), why);
    assert_below(links_mean_distance(f->links, expected), 1500 * DBL_EPSILON);

    int runs = 1;
    for (int level = 2; level >= 0; level--) {
        const int steps = runs * integrator.timescale[level].steps, s = chosen[level];
        assert_int_equal(md->monomial[level]->tally.force_iterations,
                         steps * schemes[s].forces + schemes[s].closing_forces);
        runs = steps * schemes[s].drifts;
    }
}

static void nested_schemes_merge_their_kicks(void **state)
{
    fixture_set_lattice(*state, (coordinates){{2, 2, 2, 2}});
    for (int n = 0; n < SCHEMES * SCHEMES * SCHEMES; n++)
        assert_force_counts(*state,
                            (int[]){n % SCHEMES, n / SCHEMES % SCHEMES, n / (SCHEMES * SCHEMES)});
}

/* The forces are exact to 1e-12, which is all that breaks the symmetry; H is a few thousand. */
static void each_scheme_is_reversible_with_fermions(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, extent);
    for (int s = 0; s < SCHEMES; s++) {
        integrator_parameters integrator = {
            0.5, 2, {schemes[(s + 1) % SCHEMES].timescale, schemes[s].timescale}};
        integrator.timescale[0].steps = integrator.timescale[1].steps = 2;
        const field *start = fixture_copy(f, f->links);
        const trajectory_result result =
            run(dynamics_of(f, integrator), &f->stream,
                (trajectory_options){true, .check_reversibility = true});
        assert_below(result.reversed_distance, 1e-11);
        assert_below(fabs(result.reversed_dH), 1e-9);
        assert_true(result.reversed_distance > 0 && links_mean_distance(f->links, start) > 1);
    }
}

static void the_reversibility_check_leaves_the_chain_alone(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, extent);
    dynamics *md = dynamics_of(
        f, (integrator_parameters){0.3, 2, {{SCHEME_2MN, 2, 0.2}, {SCHEME_2MN, 2, 0.2}}});
    const field *start = fixture_copy(f, f->links);
    random_stream same_stream = f->stream;
    const double dH = run(md, &f->stream, (trajectory_options){.always_accept = true}).dH;
    const field *end = fixture_copy(f, f->links);

    field_copy(f->links, start);
    const double checked_dH =
        run(md, &same_stream, (trajectory_options){true, .check_reversibility = true}).dH;
    assert_exactly(checked_dH, dH);
    assert_exactly(links_mean_distance(f->links, end), 0);
}

/* The steps are so coarse that both outcomes are common. */
static void the_accept_step_follows_metropolis(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, (coordinates){{2, 2, 2, 2}});
    dynamics *md = dynamics_of(f, (integrator_parameters){0.5, 1, {{SCHEME_LEAPFROG, 4, 0}}});
    enum { TRAJECTORIES = 60 };
    int accepted = 0;
    for (int n = 0; n < TRAJECTORIES; n++) {
        const field *start = fixture_copy(f, f->links);
        const double u = random_uniform(&f->stream, PURPOSE_ACCEPTANCE);
        const trajectory_result result = run(md, &f->stream, (trajectory_options){0});
        assert_int_equal(result.accepted, exp(-result.dH) > u);
        assert_int_equal(result.accepted, links_mean_distance(f->links, start) != 0);
        assert_int_equal(f->stream.trajectory, n + 1);
        accepted += result.accepted;
    }
    assert_in_range(accepted, 1, TRAJECTORIES - 1);
}

static void a_trajectory_that_is_not_finite_fails(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, extent);
    dynamics *md = dynamics_of(f, (integrator_parameters){1e200, 1, {{SCHEME_LEAPFROG, 1, 0}}});
    trajectory_result result;
    failure why;
    assert_refused(trajectory_run(md, &f->stream, (trajectory_options){0}, &result, &why), why,
                   "not finite");
    assert_int_equal(f->stream.trajectory, 0);
}

typedef struct {
    field *links;
    int calls_left;
} passing_fault;

/* Before a force, as a fault of the memory would. */
static bool wipe_links(void *context)
{
    passing_fault *fault = context;
    if (fault->calls_left-- == 0)
        field_zero(fault->links);
    return false;
}

/* The displaced links of a force gradient are thrown away before any update could see them. */
static void damage_before_any_force_fails_the_trajectory(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, (coordinates){{2, 2, 2, 2}});
    const field *start = fixture_copy(f, f->links);
    for (int s = 0; s < SCHEMES; s++) {
        dynamics *md = dynamics_of(f, (integrator_parameters){0.1, 1, {schemes[s].timescale}});
        for (int n = 0; n < schemes[s].forces + schemes[s].closing_forces; n++) {
            passing_fault fault = {f->links, n};
            md->interruption = (interruption){wipe_links, &fault};
            trajectory_result result;
            failure why;
            assert_refused(trajectory_run(md, &f->stream,
                                          (trajectory_options){.always_accept = true}, &result,
                                          &why),
                           why, "no longer in SU(3)");
            field_copy(f->links, start);
        }
    }
}

static bool wipe_and_reject(monomial *m, double *action, failure *why)
{
    (void)why;
    field_zero(m->phi);
    m->phi = NULL;
    *action = 1e9;
    return true;
}

static void damage_does_not_pass_for_a_rejection(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, (coordinates){{2, 2, 2, 2}});
    dynamics *md = dynamics_of(f, (integrator_parameters){0.1, 1, {schemes[0].timescale}});
    md->monomial[0]->action = wipe_and_reject;
    md->monomial[0]->phi = f->links;
    trajectory_result result;
    failure why;
    assert_refused(trajectory_run(md, &f->stream, (trajectory_options){0}, &result, &why), why,
                   "no longer in SU(3)");
}

static void monitored_forces_are_those_of_the_first_links(void **state)
{
    fixture *f = *state;
    const monomial_parameters gauge = {MONOMIAL_GAUGE, .gauge = {5.7, -0.1, 0}};
    field *force = fixture_momenta(f);
    field_zero(force);
    loops_add_force(force, 1, gauge.gauge, f->links);
    const plain_field F = plain_of(f, force);
    force_size expected = {0};
    for (int64_t link = 0; link < AXES * f->lat->volume; link++) {
        double square = 0;
        for (int a = 0; a < ALGEBRA_REALS; a++)
            square += pow(F.real[link * ALGEBRA_REALS + a], 2);
        expected.mean += square / AXES / (double)f->lat->volume;
        expected.largest = fmax(expected.largest, square);
    }
    const integrator_parameters leap = {0.1, 1, {{SCHEME_LEAPFROG, 1, 0}}};
    const force_size found = run(fixture_dynamics(f, &gauge, 1, leap), &f->stream,
                                 (trajectory_options){.monitor_forces = true})
                                 .force[0];
    assert_below(fabs(found.mean / expected.mean - 1), 1e-13);
    assert_exactly(found.largest, expected.largest);
}

int main(int argc, char **argv)
{
    const check_test tests[] = {
        ONCE(monitored_forces_are_those_of_the_first_links),
        EACH_ISA(each_scheme_has_its_order),
        ONCE(each_scheme_keeps_its_order_with_fermions_on_a_second_timescale),
        ONCE(nested_schemes_merge_their_kicks),
        EACH_ISA(each_scheme_is_reversible_with_fermions),
        ONCE(the_reversibility_check_leaves_the_chain_alone),
        ONCE(the_accept_step_follows_metropolis),
        ONCE(a_trajectory_that_is_not_finite_fails),
        ONCE(damage_does_not_pass_for_a_rejection),
        ONCE(damage_before_any_force_fails_the_trajectory),
    };
    return check_run(argc, argv, tests, ROWS(tests));
}
