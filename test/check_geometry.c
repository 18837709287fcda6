/* test/check_geometry.c: the process grid, and the order of sites in memory. */
#include <stdlib.h>

#include "lattice/layout.h"
#include "lattice/process_grid.h"
#include "test/plain.h"

static void the_grid_keeps_what_is_asked_and_has_least_surface(void **state)
{
    (void)state;
    static const struct {
        coordinates extent, wanted;
        int ranks;
        coordinates grid;
    } cases[] = {
        {{{4, 6, 8, 10}}, {{0}}, 1, {{1, 1, 1, 1}}},
        {{{8, 8, 8, 8}}, {{0}}, 2, {{2, 1, 1, 1}}},
        {{{8, 8, 32, 8}}, {{0}}, 4, {{1, 1, 4, 1}}},
        {{{8, 6, 8, 8}}, {{0}}, 3, {{1, 3, 1, 1}}},
        {{{8, 8, 8, 8}}, {{0, 2, 1, 1}}, 8, {{4, 2, 1, 1}}},
        {{{6, 6, 6, 6}}, {{0, 2, 2, 1}}, 8, {{2, 2, 2, 1}}},
        {{{4, 4, 4, 4}}, {{0, 1, 1, 4}}, 4, {{1, 1, 1, 4}}},
    };
    for (size_t i = 0; i < ROWS(cases); i++) {
        coordinates grid;
        failure why;
        assert_succeeds(process_grid_choose(&grid, cases[i].extent, cases[i].wanted, cases[i].ranks,
                                            cases[i].ranks, &why),
                        why);
        assert_memory_equal(&grid, &cases[i].grid, sizeof grid);
    }
}

/* Sites whose neighbour is on another node. */
static int64_t surface_between_nodes(coordinates grid, coordinates extent, const int *nodes)
{
    const int ranks = (int)coordinates_volume(grid);
    int *rank_of_box = process_grid_place(grid, extent, nodes), *boxes = NEW(int, ranks);
    int64_t sites = 0;
    for (int box = 0; box < ranks; box++) {
        assert_int_equal(boxes[rank_of_box[box]]++, 0);
        for (int mu = 0; mu < AXES; mu++) {
            coordinates step = {{0}};
            step.at[mu] = 1;
            const coordinates next =
                coordinates_add_periodic(coordinates_of(box, grid), step, grid);
            if (nodes[rank_of_box[box]] != nodes[rank_of_box[coordinates_index(next, grid)]])
                sites += 2 * coordinates_volume(extent) / ranks / (extent.at[mu] / grid.at[mu]);
        }
    }
    free(boxes);
    free(rank_of_box);
    return sites;
}

/* Each case is the least that its nodes could have with one rank each. */
static void a_node_gets_a_compact_block_however_its_ranks_are_numbered(void **state)
{
    (void)state;
    static const struct {
        coordinates extent;
        int nodes, node_size;
        int64_t surface; /* of a node */
    } cases[] = {{{{64, 32, 32, 32}}, 2, 16, 2 * 32 * 32 * 32},
                 {{{128, 64, 64, 64}}, 8, 64, 2 * 64 * 64 * 64},
                 {{{96, 48, 48, 48}}, 4, 48, 2 * 48 * 48 * 48},
                 {{{32, 32, 32, 32}}, 256, 16, 8 * 8 * 8 * 8},
                 {{{8, 8, 32, 8}}, 4, 1, 2 * 8 * 8 * 8}};
    for (size_t i = 0; i < ROWS(cases); i++)
        for (int in_turn = 0; in_turn < 2; in_turn++) {
            const int size = cases[i].node_size, ranks = cases[i].nodes * size;
            int *nodes = NEW(int, ranks);
            for (int rank = 0; rank < ranks; rank++)
                nodes[rank] = in_turn ? rank % cases[i].nodes : rank / size * size;
            assert_int_equal(process_grid_node_size(nodes, ranks), size);
            coordinates grid;
            failure why;
            assert_succeeds(
                process_grid_choose(&grid, cases[i].extent, (coordinates){{0}}, ranks, size, &why),
                why);
            assert_int_equal(surface_between_nodes(grid, cases[i].extent, nodes),
                             cases[i].nodes * cases[i].surface);
            free(nodes);
        }
}

/* Nodes of 3, 3 and 2 ranks have no common tile. A cut across x is half the size of one across t.
 */
static void unequal_nodes_keep_the_larger_faces_inside(void **state)
{
    (void)state;
    const int nodes[] = {0, 1, 2, 0, 1, 2, 0, 1};
    const coordinates extent = {{16, 16, 4, 4}}, grid = {{4, 2, 1, 1}};
    const int across_t = 2 * 8 * 4 * 4, across_x = across_t / 2;
    assert_int_equal(surface_between_nodes(grid, extent, nodes), 4 * across_t + 8 * across_x);
}

/* A local volume is even if an extent is, and any divisor of the volume can be spread over axes. */
static void a_grid_is_found_whenever_one_exists(void **state)
{
    (void)state;
    const coordinates extent = {{4, 6, 2, 10}};
    for (int ranks = 1; ranks <= coordinates_volume(extent); ranks++) {
        coordinates grid;
        failure why;
        const bool found =
            process_grid_choose(&grid, extent, (coordinates){{0}}, ranks, ranks, &why);
        assert_int_equal(found, coordinates_volume(extent) % (2 * ranks) == 0);
        if (!found)
            continue;
        assert_int_equal(coordinates_volume(grid), ranks);
        for (int mu = 0; mu < AXES; mu++)
            assert_int_equal(extent.at[mu] % grid.at[mu], 0);
    }
}

static void a_refusal_names_what_would_work(void **state)
{
    fixture *f = *state;
    static const struct {
        coordinates extent, wanted;
        int ranks;
        const char *remedy;
    } cases[] = {
        {{{8, 8, 8, 8}}, {{0}}, 7, "use 4,"},
        {{{6, 6, 6, 6}}, {{0}}, 16, "use 12,"},
        {{{2, 2, 2, 2}}, {{0}}, 100, "use 8,"},
        {{{8, 8, 8, 8}}, {{0, 3, 0, 0}}, 2, "set 1, 1 and 1"},
        {{{8, 32, 8, 8}}, {{0, 2, 2, 2}}, 4, "set 4, 1 and 1"},
    };
    coordinates grid;
    failure why;
    for (size_t i = 0; i < ROWS(cases); i++)
        assert_refused(process_grid_choose(&grid, cases[i].extent, cases[i].wanted, cases[i].ranks,
                                           cases[i].ranks, &why),
                       why, cases[i].remedy);
    assert_refused(lattice_new(f->on, (coordinates){{256, 256, 256, 256}}, f->grid, &why), why,
                   "use more");
}

static void assert_each_site_once(fixture *f, coordinates local, int origin_parity, int lanes)
{
    const int64_t volume = coordinates_volume(local);
    bool *seen = fixture_memory(f, volume, sizeof *seen);
    site_layout *layout = layout_new(local, (coordinates){{1, 2, 1, 2}}, origin_parity, lanes);
    int faults = 0;
    for (int64_t position = 0; position < volume; position++) {
        const coordinates x = layout_site(layout, position);
        const int64_t site = coordinates_index(x, local);
        faults += seen[site] || (coordinates_parity(x) ^ origin_parity) != (2 * position >= volume);
        seen[site] = true;
    }
    const int images = layout->images;
    layout_free(layout);
    assert_int_equal(faults, 0);

    /* Lanes stay idle only if they cannot divide the sites of one parity. */
    assert_true(images == lanes || volume / 2 % (2 * images) != 0);
}

static void every_box_is_covered_with_even_sites_first(void **state)
{
    const coordinates largest = {{6, 6, 6, 8}}, one = {{1, 1, 1, 1}};
    for (int64_t i = 0; i < coordinates_volume(largest); i++) {
        const coordinates local = coordinates_add(coordinates_of(i, largest), one);
        for (int lanes = 4; coordinates_volume(local) % 2 == 0 && lanes <= MAX_LANES; lanes *= 2)
            assert_each_site_once(*state, local, (int)(i / 3 % 2), lanes);
    }
}

/* Every number is its own index, which single precision holds exactly, too. */
static void assert_round_trip(fixture *f, field_shape shape)
{
    field *stored = fixture_field(f, shape);
    field_zero(stored);
    const plain_field numbered = plain_of(f, stored);
    for (int64_t i = 0; i < numbered.reals; i++)
        numbered.real[i] = (double)(i + 1);
    plain_store(stored, numbered);
    assert_exactly(plain_deviation(stored, numbered), 0);
    if (shape.kind == FIELD_SPINOR && shape.parity == PARITY_BOTH)
        for (int parity = PARITY_EVEN; parity <= PARITY_ODD; parity++)
            assert_exactly(plain_deviation(field_part(stored, parity), numbered), 0);
}

static void what_is_set_is_got_back(void **state)
{
    static const coordinates extents[] = {{{2, 2, 2, 2}},  {{6, 6, 6, 6}},  {{4, 6, 8, 10}},
                                          {{2, 4, 6, 2}},  {{4, 4, 4, 4}},  {{2, 10, 6, 2}},
                                          {{16, 2, 2, 2}}, {{2, 12, 14, 2}}};
    static const field_shape shapes[] = {{FIELD_SPINOR, PRECISION_DOUBLE, PARITY_EVEN, 1},
                                         {FIELD_SPINOR, PRECISION_DOUBLE, PARITY_BOTH, 2},
                                         {FIELD_SPINOR, PRECISION_SINGLE, PARITY_ODD, 1},
                                         {FIELD_SPINOR, PRECISION_SINGLE, PARITY_BOTH, 2},
                                         {FIELD_MATRIX, PRECISION_DOUBLE, PARITY_BOTH, AXES},
                                         {FIELD_ALGEBRA, PRECISION_DOUBLE, PARITY_BOTH, AXES}};
    for (size_t e = 0; e < ROWS(extents); e++) {
        fixture_set_lattice(*state, extents[e]);
        for (size_t s = 0; s < ROWS(shapes); s++)
            assert_round_trip(*state, shapes[s]);
    }
}

static void writing_a_part_changes_the_version_of_the_whole(void **state)
{
    field *whole = fixture_gaussian(*state, PARITY_BOTH);
    const uint64_t before = field_version(whole);
    field_norm2(whole);
    assert_true(field_version(whole) == before);
    field_zero(field_part(whole, PARITY_ODD));
    assert_true(field_version(whole) != before);
}

int main(int argc, char **argv)
{
    const check_test tests[] = {
        ONCE(the_grid_keeps_what_is_asked_and_has_least_surface),
        ONCE(a_node_gets_a_compact_block_however_its_ranks_are_numbered),
        ONCE(unequal_nodes_keep_the_larger_faces_inside),
        ONCE(a_grid_is_found_whenever_one_exists),
        ONCE(a_refusal_names_what_would_work),
        ONCE(every_box_is_covered_with_even_sites_first),
        EACH_ISA(what_is_set_is_got_back),
        ONCE(writing_a_part_changes_the_version_of_the_whole),
    };
    return check_run(argc, argv, tests, ROWS(tests));
}
