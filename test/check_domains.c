/* test/check_domains.c: the domains of a lattice, and the smoother that works in them. */
#include "lattice/domains.h"
#include "lattice/stencil.h"
#include "test/galerkin.h"
#include "test/plain.h"

static void release_domains(void *d)
{
    domains_free(d);
}

static void release_layout(void *layout)
{
    layout_free(layout);
}

/* The smallest lattice that has them. */
static const domains *fixture_domains(fixture *f)
{
    fixture_set_lattice(f, (coordinates){{16, 16, 16, 16}});
    assert_true(domains_fit(f->lat));
    f->precision = HIERARCHY_PRECISION;
    return fixture_own(f, domains_new(f->lat), release_domains);
}

static int colour_of(coordinates x)
{
    return (x.at[0] / 4 + x.at[1] / 4 + x.at[2] / 4 + x.at[3] / 4) % 2;
}

static void the_lanes_of_a_vector_share_their_place_and_colour(void **state)
{
    static const struct {
        coordinates local, grid;
        int most_lanes;
    } cases[] = {{{{8, 8, 8, 8}}, {{2, 2, 2, 2}}, 8},     {{{8, 8, 16, 8}}, {{2, 2, 2, 2}}, 16},
                 {{{16, 24, 8, 16}}, {{1, 1, 2, 1}}, 32}, {{{4, 16, 8, 12}}, {{4, 1, 2, 2}}, 4},
                 {{{12, 8, 8, 16}}, {{1, 2, 2, 2}}, 0},   {{{8, 8, 6, 16}}, {{2, 2, 4, 1}}, 0},
                 {{{16, 8, 8, 8}}, {{2, 2, 1, 1}}, 0}};
    for (size_t i = 0; i < ROWS(cases); i++)
        for (int lanes = 4; lanes <= MAX_LANES; lanes *= 2) {
            site_layout *layout = fixture_own(
                *state, layout_new(cases[i].local, cases[i].grid, 0, lanes), release_layout);
            assert_int_equal(layout->moves_domains, lanes <= cases[i].most_lanes);
            for (int lane = 0; layout->moves_domains && lane < lanes; lane++) {
                const int *shift = layout->image[lane].at;
                assert_int_equal((shift[0] | shift[1] | shift[2] | shift[3]) % 4, 0);
                assert_int_equal(colour_of(layout->image[lane]), 0);
            }
        }
}

typedef struct {
    int colour;
    double largest;
} colour_search;

static void largest_in_colour(void *context, coordinates x, const double *values)
{
    colour_search *s = context;
    for (int i = 0; i < SPINOR_REALS && colour_of(x) == s->colour; i++)
        s->largest = fmax(s->largest, fabs(values[i]));
}

/* The second colour sees what the first has done. */
static void the_first_step_is_richardsons_in_the_first_colour(void **state)
{
    fixture *f = *state;
    const domains *d = fixture_domains(f);
    const dirac D = dirac_d(f->H, (dirac_parameters){0.15, .even_odd = true});
    const field *b = fixture_gaussian(f, PARITY_ODD);
    field *x = fixture_gaussian(f, PARITY_ODD), *expected = fixture_copy(f, b);
    linop_subtract(&D.op, expected, b, 1, x);
    field_axpy(expected, 1, x);
    dirac_relax(&D, x, b, d, (schwarz_effort){1, 1});
    field_axpy(x, -1, expected);

    colour_search first = {0, 0}, second = {1, 0};
    check_get_sites(x, largest_in_colour, &first);
    check_get_sites(x, largest_in_colour, &second);
    assert_below(first.largest, 16 * precision_epsilon(f->precision));
    assert_below(0.1, second.largest);
}

static void it_converges_to_the_solution_for_every_quark(void **state)
{
    fixture *f = *state;
    const domains *d = fixture_domains(f);
    static const dirac_parameters quarks[] = {{0.1, -0.1, true, 1, .rho = 0.2},
                                              {0.1, 0.1, true, 1, 0, true, 0.05}};
    for (size_t i = 0; i < ROWS(quarks); i++) {
        dirac D = dirac_q_shifted(f->H, quarks[i], 0.1);
        D.form = DIRAC_D;
        const field *solution = fixture_gaussian_flavours(f, PARITY_ODD, 2);
        field *b = fixture_copy(f, solution), *x = fixture_copy(f, solution);
        linop_apply(&D.op, b, solution);
        field_zero(x);
        dirac_relax(&D, x, b, d, (schwarz_effort){4, 3});
        assert_below(relative_distance(f, x, solution), 4 * precision_epsilon(f->precision));
    }
}

/* The test vectors are random, so the smoother has to do the work. */
static void the_multigrid_converges_with_it(void **state)
{
    fixture *f = *state;
    fixture_domains(f);
    const dirac_parameters quark = {0.14, 0.01, .even_odd = true};
    const dirac D = dirac_d(f->H, quark);
    const field *b = fixture_gaussian(f, PARITY_ODD);
    field *x = fixture_copy(f, b), *product = fixture_copy(f, b);
    const multigrid_plan plan = {2, {{{4, 4, 4, 4}}}, .vectors = 6};
    const hierarchy *h = fixture_hierarchy(f, plan, quark);
    assert_non_null(h->domains);
    const int cycles = hierarchy_solve((descent){h, &D, quark.twist}, x, fixture_copy(f, b), 1e-3);
    linop_apply(&D.op, product, x);
    assert_below(relative_distance(f, product, b), 1e-3);
    assert_in_range(cycles, 1, 3);
}

int main(int argc, char **argv)
{
    const check_test tests[] = {
        ONCE(the_lanes_of_a_vector_share_their_place_and_colour),
        ONCE(the_first_step_is_richardsons_in_the_first_colour),
        ONCE(it_converges_to_the_solution_for_every_quark),
        ONCE(the_multigrid_converges_with_it),
    };
    return check_run(argc, argv, tests, ROWS(tests));
}
