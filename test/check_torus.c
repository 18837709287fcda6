/* test/check_torus.c: grids of nodes on the shapes of Blue Gene/Q's blocks, and on awkward ones. */
#include <stdlib.h>

#include "lattice/process_grid.h"
#include "lattice/torus_map.h"
#include "test/check.h"

// clang-format off
#define RINGS {true, true, true, true, true}
#define OPEN {false}
static const torus midplane = {{4, 4, 4, 4, 2}, RINGS}, rack = {{4, 4, 4, 8, 2}, RINGS};
// clang-format on

static int distance(const torus *network, int a, int b)
{
    int hops = 0;
    for (int d = TORUS_DIMENSIONS - 1; d >= 0; d--) {
        const int n = network->extent[d], apart = abs(a % n - b % n);
        hops += network->wraps[d] && 2 * apart > n ? n - apart : apart;
        a /= n;
        b /= n;
    }
    return hops;
}

/* The most hops between neighbours, measured on every link of a map that uses each node equally. */
static int measure(const torus *network, coordinates grid, const int *node)
{
    const int points = (int)coordinates_volume(grid), nodes = torus_nodes(network);
    int *uses = NEW(int, nodes), longest = 0;
    for (int i = 0; i < points; i++) {
        assert_in_range(node[i], 0, nodes - 1);
        assert_in_range(++uses[node[i]], 1, points / nodes);
        for (int mu = 0; mu < AXES; mu++) {
            coordinates step = {{0}};
            step.at[mu] = 1;
            const coordinates next = coordinates_add_periodic(coordinates_of(i, grid), step, grid);
            const int hops = distance(network, node[i], node[coordinates_index(next, grid)]);
            longest = hops > longest ? hops : longest;
        }
    }
    free(uses);
    return longest;
}

static int longest_way(const torus *network, coordinates grid)
{
    int *node = NEW(int, coordinates_volume(grid));
    const int claimed = torus_map(node, network, grid), longest = measure(network, grid, node);
    free(node);
    assert_int_equal(claimed, longest);
    return longest;
}

/* Returns the number of grids. */
static int for_each_grid(const torus *network, void (*expect)(coordinates grid, int hops))
{
    const int nodes = torus_nodes(network);
    int grids = 0;
    for (int t = 1; t <= nodes; t++)
        for (int x = 1; nodes % t == 0 && x <= nodes / t; x++)
            for (int y = 1; nodes % (t * x) == 0 && y <= nodes / (t * x); y++)
                if (nodes % (t * x * y) == 0) {
                    const coordinates grid = {{t, x, y, nodes / (t * x * y)}};
                    expect(grid, longest_way(network, grid));
                    grids++;
                }
    return grids;
}

static void one_hop(coordinates grid, int hops)
{
    (void)grid;
    assert_int_equal(hops, 1);
}

/* These are hypercubes, which hold every periodic grid of their size. */
static void any_grid_fits_a_block_up_to_a_midplane(void **state)
{
    (void)state;
    assert_int_equal(for_each_grid(&(torus){{2, 2, 2, 2, 2}, OPEN}, one_hop), 56);
    assert_int_equal(for_each_grid(&(torus){{2, 2, 4, 4, 2}, RINGS}, one_hop), 120);
    assert_int_equal(for_each_grid(&midplane, one_hop), 220);
}

static void one_hop_if_an_axis_takes_eight(coordinates grid, int hops)
{
    bool takes_eight = false;
    for (int mu = 0; mu < AXES; mu++)
        takes_eight |= grid.at[mu] % 8 == 0;
    assert_int_equal(hops, takes_eight ? 1 : 2);
}

static void a_rack_needs_an_axis_for_its_long_dimension(void **state)
{
    (void)state;
    for_each_grid(&rack, one_hop_if_an_axis_takes_eight);
    for_each_grid(&(torus){{8, 2, 2, 1, 2}, RINGS}, one_hop_if_an_axis_takes_eight);
}

static void known_shapes_take_known_ways(void **state)
{
    (void)state;
    static const struct {
        torus network;
        coordinates grid;
        int hops;
    } cases[] = {
        {{{1, 1, 1, 1, 1}, OPEN}, {{1, 1, 1, 1}}, 0},
        {{{8, 12, 16, 16, 2}, RINGS}, {{32, 8, 12, 16}}, 1}, /* 48 racks */
        {{{4, 4, 12, 8, 2}, RINGS}, {{24, 8, 4, 4}}, 1},
        {{{4, 3, 1, 1, 1}, OPEN}, {{1, 12, 1, 1}}, 1},  /* a closed path needs no ring */
        {{{8, 1, 1, 1, 1}, OPEN}, {{1, 1, 8, 1}}, 2},   /* folded, where a straight line has 7 */
        {{{3, 5, 1, 1, 1}, OPEN}, {{15, 1, 1, 1}}, 2},  /* a mesh has no odd cycle */
        {{{4, 1, 1, 1, 1}, OPEN}, {{2, 1, 1, 2}}, 2},   /* a line holds no square */
        {{{12, 1, 1, 1, 1}, RINGS}, {{3, 4, 1, 1}}, 3}, /* four neighbours, two ways to go */
        {{{16, 12, 16, 16, 2}, RINGS}, {{48, 8, 16, 16}}, 2}, /* 96 racks */
    };
    for (size_t i = 0; i < ROWS(cases); i++)
        assert_int_equal(longest_way(&cases[i].network, cases[i].grid), cases[i].hops);
}

static void some_hops(coordinates grid, int hops)
{
    (void)grid;
    assert_true(hops > 0);
}

static void every_grid_gets_a_map(void **state)
{
    (void)state;
    for_each_grid(&(torus){{3, 6, 1, 5, 2}, {true, false, true, false, true}}, some_hops);
    for_each_grid(&(torus){{12, 4, 4, 1, 1}, {true, true, false}}, some_hops);
}

/* Ranks are dealt out to the first `used` nodes in turn. Returns -1 if they get no places. */
static int longest_way_of_ranks(const torus *network, int used, coordinates grid,
                                coordinates extent)
{
    const int ranks = (int)coordinates_volume(grid);
    int *node_of_rank = NEW(int, ranks), *node_of_box = NEW(int, ranks), *boxes = NEW(int, ranks);
    for (int rank = 0; rank < ranks; rank++)
        node_of_rank[rank] = rank % used;
    int *rank_of_box = process_grid_place_on_torus(grid, extent, network, node_of_rank);
    for (int box = 0; rank_of_box && box < ranks; box++) {
        assert_int_equal(boxes[rank_of_box[box]]++, 0);
        node_of_box[box] = node_of_rank[rank_of_box[box]];
    }
    const int longest = rank_of_box ? measure(network, grid, node_of_box) : -1;
    free(rank_of_box);
    free(boxes);
    free(node_of_box);
    free(node_of_rank);
    return longest;
}

static void ranks_of_a_node_take_the_block_that_keeps_ways_short(void **state)
{
    (void)state;
    const coordinates extent = {{128, 64, 64, 64}};
    assert_int_equal(longest_way_of_ranks(&midplane, 512, (coordinates){{16, 8, 8, 8}}, extent), 1);
    assert_int_equal(longest_way_of_ranks(&rack, 1024, (coordinates){{32, 16, 16, 8}}, extent), 1);

    /* The least surface would leave 4 x 4 x 4 x 2 nodes, and no axis for the ring of eight. */
    const torus long_one = {{8, 2, 2, 2, 2}, {true}};
    assert_int_equal(longest_way_of_ranks(&long_one, 128, (coordinates){{8, 4, 4, 2}},
                                          (coordinates){{16, 32, 32, 16}}),
                     1);
}

static void a_job_that_leaves_nodes_short_gets_no_map(void **state)
{
    (void)state;
    const coordinates extent = {{32, 32, 32, 32}};
    assert_int_equal(longest_way_of_ranks(&midplane, 256, (coordinates){{4, 4, 4, 4}}, extent), -1);
    assert_int_equal(longest_way_of_ranks(&midplane, 256, (coordinates){{8, 4, 4, 4}}, extent), -1);
    assert_int_equal(longest_way_of_ranks(&midplane, 500, (coordinates){{8, 8, 4, 4}}, extent), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_grid_fits_a_block_up_to_a_midplane),
        cmocka_unit_test(a_rack_needs_an_axis_for_its_long_dimension),
        cmocka_unit_test(known_shapes_take_known_ways),
        cmocka_unit_test(every_grid_gets_a_map),
        cmocka_unit_test(ranks_of_a_node_take_the_block_that_keeps_ways_short),
        cmocka_unit_test(a_job_that_leaves_nodes_short_gets_no_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
