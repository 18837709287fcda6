/* test/check_measurements.c: the observables and their sources, against plain C. */
#include <stdlib.h>

#include "lattice/links.h"
#include "lattice/loops.h"
#include "lattice/ranlux.h"
#include "lattice/sources.h"
#include "measurements/correlators.h"
#include "measurements/flow.h"
#include "test/plain.h"

static const coordinates extent = {{4, 6, 2, 8}};

/* A loop is at most 1, with a rounding for each of its links. */
static void the_polyakov_loop_matches(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, extent);
    const plain_field U = plain_of(f, f->links);
    for (int axis = 0; axis < AXES; axis++) {
        const plain_side around = {axis, extent.at[axis]};
        double complex sum = 0;
        for (int64_t x = 0; x < f->lat->volume; x++)
            sum += plain_trace(plain_path(U, x, &around, 1)) / 3;
        const complex_factor found = loops_polyakov(f->links, axis);
        assert_below(cabs(found.re + I * found.im - sum / f->lat->volume),
                     extent.at[axis] * DBL_EPSILON);
    }
}

/* tr G G', where G and G' are the traceless parts of a / 8 and b / 8. */
static double traceless_product(plain_matrix a, plain_matrix b)
{
    return creal(plain_trace(plain_product(a, b)) - plain_trace(a) * plain_trace(b) / 3) / 64;
}

/* A site's terms are of order 1, and the roundings of the plain sum add in quadrature. */
static void assert_clovers(const fixture *f, clover_averages found, clover_averages expected)
{
    const double bound = 4 * sqrt(f->lat->volume) * DBL_EPSILON;
    assert_below(fabs(found.energy - expected.energy), bound);
    assert_below(fabs(found.charge - expected.charge), bound);
}

static void the_clover_energy_and_charge_match(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, extent);
    const plain_field U = plain_of(f, f->links);
    clover_averages expected = {0};
    for (int64_t x = 0; x < f->lat->volume; x++)
        for (int k = 1; k < AXES; k++) {
            /* Each pair of dual planes comes eight times in the sum over epsilon. */
            const plain_matrix E = plain_strength(U, x, AXIS_T, k);
            const plain_matrix B = plain_strength(U, x, k % 3 + 1, (k + 1) % 3 + 1);
            expected.energy -= traceless_product(E, E) + traceless_product(B, B);
            expected.charge -= 8 * traceless_product(E, B) / (32 * M_PI * M_PI);
        }
    expected.energy /= f->lat->volume;
    assert_clovers(f, loops_measure_clover(f->links), expected);
}

/* A step is U -> (1 - step {Omega}) U to first order. The second order is step^2 / 2 times the
 * acceleration of a link, which six plaquettes keep below 100. */
static void the_flow_follows_its_equation(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, extent);
    const double step = 1e-6;
    const plain_field U = plain_of(f, f->links), expected = plain_zero(f, U);
    for (int64_t n = 0; n < f->lat->volume * AXES; n++) {
        const int mu = (int)(n % AXES);
        plain_matrix move = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
        for (int k = 2; k < 2 * AXES; k++) {
            const int nu = (mu + k / 2) % AXES, sign = k % 2 ? -1 : 1;
            const plain_side sides[] = {{mu, 1}, {nu, sign}, {mu, -1}, {nu, -sign}};
            const plain_matrix P = plain_path(U, n / AXES, sides, ROWS(sides));
            for (int i = 0; i < PLAIN_COLOURS; i++) {
                move.at[i][i] += step * I * cimag(plain_trace(P)) / 3;
                for (int j = 0; j < PLAIN_COLOURS; j++)
                    move.at[i][j] -= step * (P.at[i][j] - conj(P.at[j][i])) / 2;
            }
        }
        expected.link[n] = plain_product(move, U.link[n]);
    }
    flow_step(f->links, step);
    assert_below(plain_deviation(f->links, expected), 50 * step * step);
}

/* Halving the step divides the error by 2^3; the next order shifts that power by about the step
 * times the fastest rate of the flow, which is 16. */
static void the_flow_converges_at_third_order(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, extent);
    const double step = 0.01;
    field *flowed[3];
    for (int k = 0; k < 3; k++) {
        flowed[k] = fixture_copy(f, f->links);
        for (int n = 0; n < 4 << k; n++)
            flow_step(flowed[k], ldexp(step, -k));
    }
    const double ratio =
        links_mean_distance(flowed[0], flowed[1]) / links_mean_distance(flowed[1], flowed[2]);
    assert_below(fabs(log2(ratio) - 3), 16 * step);
}

/* The points are compared with single steps from a gauge transform of the links, taken afterwards,
 * so the measurement must have left the links alone. */
static void the_flow_lowers_the_action_and_is_gauge_invariant(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, extent);
    const double step = 0.03125;
    int count;
    const flow_point *points = fixture_own(f, flow_measure(&count, f->links, step, 4 * step), free);
    assert_int_equal(count, 3);

    plain_gauge_transform(f, f->links, plain_of(f, f->links));
    for (int i = 0; i < count; i++) {
        const flow_point p = points[i];
        const double t = (2 * i + 1) * step, before = loops_measure_clover(f->links).energy;
        assert_exactly(p.t, t);
        assert_true(p.plaquette > loops_measure(f->links, false).plaquette);

        /* The roundings of the transform and of a few steps, which the flow does not amplify. */
        const double bound = 20 * DBL_EPSILON;
        flow_step(f->links, step);
        const double plaquette = loops_measure(f->links, false).plaquette;
        assert_below(fabs(p.plaquette - plaquette), bound);
        assert_below(fabs(p.plaquette_energy - 36 * (1 - plaquette)), 36 * bound);
        assert_clovers(f, (clover_averages){p.clover_energy, p.charge},
                       loops_measure_clover(f->links));

        flow_step(f->links, step);
        const double slope = (loops_measure_clover(f->links).energy - before) / (2 * step);
        assert_below(fabs(p.w - t * t * (2 * p.clover_energy + t * slope)), bound);
    }
}

static plain_field on_slice(fixture *f, plain_field psi, int axis, int slice)
{
    const plain_field part = plain_zero(f, psi);
    for (int64_t x = 0; x < f->lat->volume; x++)
        if (coordinates_of(x, psi.extent).at[axis] == slice)
            part.spinor[x] = psi.spinor[x];
    return part;
}

/* The same solve gives the same solution. What remains is the rounding of a site's 24 products,
 * and no channel exceeds PP. */
static void assert_correlators_match(fixture *f, int axis, bool even_odd)
{
    const measurement_parameters m = {.axis = axis,
                                      .quark = {0.137, 0.21, even_odd, .csw = 1.3},
                                      .solver = {SOLVER_CG, 1e-12, true, .max_iterations = 500}};
    const int L = extent.at[axis], slice = L - 1;
    field *eta = fixture_spinor(f, PARITY_BOTH), *solution = fixture_spinor(f, PARITY_BOTH);
    source_slice_noise(eta, RANDOM_PHILOX, 2718, (slice_source){axis, slice, 0, 0});
    double *found = fixture_memory(f, L, CORRELATOR_CHANNELS * sizeof *found);
    assert_true(correlators_measure(found, f->H, &m, eta, slice).converged);
    assert_true(solver_propagate(f->H, m.quark, solution, eta, m.solver).converged);

    const plain_field chi = plain_of(f, solution), turned = plain_zero(f, chi);
    for (int64_t x = 0; x < f->lat->volume; x++)
        turned.spinor[x] = plain_gamma(AXIS_T, &chi.spinor[x]);
    const plain_field twice_turned = plain_gamma5(f, turned);
    const double weight = 2.0 * L / f->lat->volume;
    for (int n = 0; n < L; n++) {
        const plain_field part = on_slice(f, chi, axis, (slice + n) % L);
        const double expected[] = {[CHANNEL_PP] = weight * creal(plain_dot(part, chi)),
                                   [CHANNEL_PA] = weight * creal(plain_dot(part, turned)),
                                   [CHANNEL_PV] = weight * cimag(plain_dot(part, twice_turned))};
        for (int c = 0; c < CORRELATOR_CHANNELS; c++)
            assert_below(fabs(found[CORRELATOR_CHANNELS * n + c] - expected[c]),
                         8 * DBL_EPSILON * expected[CHANNEL_PP]);
    }
}

static void the_correlators_match(void **state)
{
    fixture_set_lattice(*state, extent);
    for (int axis = 0; axis < AXES; axis++)
        assert_correlators_match(*state, axis, axis % 2);
}

/* Every real number on the slice is +-1 / sqrt 2, to a rounding. */
static plain_field checked_noise(fixture *f, random_generator generator, slice_source source)
{
    field *eta = fixture_gaussian(f, PARITY_BOTH);
    source_slice_noise(eta, generator, 123456, source);
    const plain_field noise = plain_of(f, eta);
    for (int64_t i = 0; i < noise.reals; i++)
        if (coordinates_of(i / SPINOR_REALS, noise.extent).at[source.axis] == source.slice)
            assert_below(fabs(fabs(noise.real[i]) - M_SQRT1_2), DBL_EPSILON);
        else
            assert_exactly(noise.real[i], 0);
    return noise;
}

/* The overlap of independent noises of n components has the deviation sqrt n, which is their norm.
 * tmLQCD's seed for RANLUX has the sample only on time slices. */
static void slice_noise_fills_its_slice_and_differs_by_sample_and_number(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, extent);
    for (int generator = RANDOM_PHILOX; generator <= RANDOM_RANLUX; generator++)
        for (int axis = AXIS_T; axis < AXES; axis += AXES - 1) { /* t and z */
            const plain_field noise = checked_noise(f, generator, (slice_source){axis, 3, 7, 0});
            const plain_field again = checked_noise(f, generator, (slice_source){axis, 3, 7, 0});
            const plain_field later = checked_noise(f, generator, (slice_source){axis, 3, 8, 0});
            const plain_field second = checked_noise(f, generator, (slice_source){axis, 3, 7, 1});
            assert_exactly(plain_distance(f, noise, again), 0);
            assert_below(cabs(plain_dot(noise, later)), 4 * plain_norm(noise));
            if (generator == RANDOM_PHILOX || axis == AXIS_T)
                assert_below(cabs(plain_dot(noise, second)), 4 * plain_norm(noise));
        }
}

static void single_precision_ranlux_gives_its_known_outputs(void **state)
{
    (void)state;
    static const struct {
        int position, numerator;
    } known[] = {{0, 11736775}, {1, 6341649}, {2, 545715},
                 {3, 2921105},  {4, 7029523}, {999, 7290152}};
    for (size_t i = 0; i < ROWS(known); i++)
        assert_exactly(ranlux_single(123456, 1, known[i].position), ldexp(known[i].numerator, -24));
}

int main(int argc, char **argv)
{
    const check_test tests[] = {
        EACH_ISA(the_polyakov_loop_matches),
        EACH_ISA(the_clover_energy_and_charge_match),
        EACH_ISA(the_flow_follows_its_equation),
        ONCE(the_flow_converges_at_third_order),
        EACH_ISA(the_flow_lowers_the_action_and_is_gauge_invariant),
        EACH_ISA(the_correlators_match),
        ONCE(slice_noise_fills_its_slice_and_differs_by_sample_and_number),
        ONCE(single_precision_ranlux_gives_its_known_outputs),
    };
    return check_run(argc, argv, tests, ROWS(tests));
}
