#include "lattice/process_grid.h"

#include <math.h>
#include <stdlib.h>

#include "arch/machine.h"
#include "lattice/torus_map.h"

/* What a ghost from another node costs beyond one from the same. */
static const double network_cost = 3;

/* The ghosts that a block of `tile` boxes gets from outside, for each of its sites. */
static double surface_of(coordinates tile, coordinates grid, coordinates extent)
{
    double surface = 0;
    for (int mu = 0; mu < AXES; mu++)
        if (tile.at[mu] < grid.at[mu])
            surface += 2.0 * grid.at[mu] / ((double)tile.at[mu] * extent.at[mu]);
    return surface;
}

static coordinates tiles_in(coordinates grid, coordinates tile)
{
    for (int mu = 0; mu < AXES; mu++)
        grid.at[mu] /= tile.at[mu];
    return grid;
}

/* On a torus, a hop weighs more than any surface. */
static double cost_of_tile(coordinates tile, coordinates grid, coordinates extent,
                           const torus *network)
{
    const int hops = network ? torus_map(NULL, network, tiles_in(grid, tile)) : 0;
    return surface_of(tile, grid, extent) + hops * (2 * AXES + 1);
}

/* The block of `boxes` boxes that tiles the grid at the least cost. Their number divides the
 * grid's, so there is one. Ties go to the fast axes, which leaves ranks in their order. */
static coordinates best_tile(coordinates grid, coordinates extent, int boxes, const torus *network)
{
    coordinates best = grid;
    double least = INFINITY;
    const int *N = grid.at;
    for (int t = 1; t <= N[AXIS_T]; t++)
        for (int x = 1; N[AXIS_T] % t == 0 && boxes % t == 0 && x <= N[AXIS_X]; x++)
            for (int y = 1; N[AXIS_X] % x == 0 && boxes % (t * x) == 0 && y <= N[AXIS_Y]; y++) {
                const coordinates tile = {{t, x, y, boxes / (t * x * y)}};
                if (N[AXIS_Y] % y != 0 || boxes % (t * x * y) != 0 ||
                    N[AXIS_Z] % tile.at[AXIS_Z] != 0)
                    continue;
                const double cost = cost_of_tile(tile, grid, extent, network);
                if (cost < least * (1 - 1e-12)) {
                    least = cost;
                    best = tile;
                }
            }
    return best;
}

double process_grid_node_surface(coordinates grid, coordinates extent, int node_size)
{
    return surface_of(best_tile(grid, extent, node_size, NULL), grid, extent);
}

/* Relative time for a hop; infinite for a grid that cannot be used. */
static double cost_of(coordinates grid, coordinates extent, coordinates wanted, int node_size)
{
    coordinates local;
    for (int mu = 0; mu < AXES; mu++) {
        if (extent.at[mu] % grid.at[mu] != 0 || (wanted.at[mu] && wanted.at[mu] != grid.at[mu]))
            return INFINITY;
        local.at[mu] = extent.at[mu] / grid.at[mu];
    }
    const int64_t volume = coordinates_volume(local);
    if (volume % 2 != 0)
        return INFINITY;

    int lanes = MAX_LANES;
    while (volume / 2 % lanes != 0)
        lanes /= 2;
    return (double)MAX_LANES / lanes + surface_of((coordinates){{1, 1, 1, 1}}, grid, extent) +
           network_cost * process_grid_node_surface(grid, extent, node_size);
}

static bool cheapest(coordinates *best, coordinates extent, coordinates wanted, int ranks,
                     int node_size)
{
    /* Ties go to the first, which splits the axes that are slowest in files: t, z, y. */
    double least = INFINITY;
    for (int x = 1; x <= extent.at[AXIS_X]; x++)
        for (int y = 1; ranks % x == 0 && y <= extent.at[AXIS_Y]; y++)
            for (int z = 1; ranks % (x * y) == 0 && z <= extent.at[AXIS_Z]; z++) {
                if (ranks / (x * y) % z != 0)
                    continue;
                const coordinates grid = {{ranks / (x * y) / z, x, y, z}};
                const double cost = cost_of(grid, extent, wanted, node_size);
                if (cost < least * (1 - 1e-12)) {
                    least = cost;
                    *best = grid;
                }
            }
    return isfinite(least);
}

/* The most ranks up to `limit` that can be used, if the axes before mu have `ranks` among them. */
static int64_t most_usable(coordinates extent, int mu, int64_t ranks, int limit)
{
    if (ranks > limit)
        return 1;
    if (mu == AXES)
        return coordinates_volume(extent) / ranks % 2 == 0 ? ranks : 1;
    int64_t most = 1;
    for (int n = 1; n * n <= extent.at[mu]; n++)
        for (int side = 0; side < 2 && extent.at[mu] % n == 0; side++) {
            const int64_t found =
                most_usable(extent, mu + 1, ranks * (side ? extent.at[mu] / n : n), limit);
            most = found > most ? found : most;
        }
    return most;
}

bool process_grid_choose(coordinates *grid, coordinates extent, coordinates wanted, int ranks,
                         int node_size, failure *why)
{
    if (cheapest(grid, extent, wanted, ranks, node_size))
        return true;

    const coordinates any = {{0}};
    const int *L = extent.at;
    const int usable = (int)most_usable(extent, 0, 1, ranks);
    cheapest(grid, extent, any, usable, usable);
    if (usable < ranks)
        return FAIL(why,
                    "%d ranks cannot share the %dx%dx%dx%d lattice in equal boxes with an even "
                    "extent; use %d, and no Nr*Procs keys",
                    ranks, L[AXIS_X], L[AXIS_Y], L[AXIS_Z], L[AXIS_T], usable);
    return FAIL(why,
                "NrXProcs = %d, NrYProcs = %d, NrZProcs = %d does not cut the %dx%dx%dx%d lattice "
                "into %d equal box%s with an even extent; remove these keys, or set %d, %d and %d",
                wanted.at[AXIS_X], wanted.at[AXIS_Y], wanted.at[AXIS_Z], L[AXIS_X], L[AXIS_Y],
                L[AXIS_Z], L[AXIS_T], ranks, ranks == 1 ? "" : "es", grid->at[AXIS_X],
                grid->at[AXIS_Y], grid->at[AXIS_Z]);
}

static int *node_sizes(const int *nodes, int ranks)
{
    int *size = NEW(int, ranks);
    for (int rank = 0; rank < ranks; rank++)
        size[nodes[rank]]++;
    return size;
}

int process_grid_node_size(const int *nodes, int ranks)
{
    int *size = node_sizes(nodes, ranks), divisor = ranks;
    for (int node = 0; node < ranks; node++)
        for (int other = size[node]; other > 0;) { /* Euclid */
            const int rest = divisor % other;
            divisor = other;
            other = rest;
        }
    free(size);
    return divisor;
}

/* The box that comes n-th if the grid is walked tile by tile. A node with several tiles gets a row
 * of them, so the walk first follows the axis across which a tile has its largest face. */
static coordinates box_in_turn(int n, coordinates tile, coordinates grid, coordinates extent)
{
    int first = AXIS_Z;
    double thinnest = INFINITY;
    for (int mu = AXES - 1; mu >= 0; mu--) {
        const double thickness = (double)tile.at[mu] * extent.at[mu] / grid.at[mu];
        if (tile.at[mu] < grid.at[mu] && thickness < thinnest) {
            thinnest = thickness;
            first = mu;
        }
    }
    coordinates box = coordinates_of(n % coordinates_volume(tile), tile);
    n /= (int)coordinates_volume(tile);
    for (int turn = 0; turn < AXES; turn++) {
        const int mu = (first + AXES - turn) % AXES, tiles = grid.at[mu] / tile.at[mu];
        box.at[mu] += n % tiles * tile.at[mu];
        n /= tiles;
    }
    return box;
}

int *process_grid_place(coordinates grid, coordinates extent, const int *nodes)
{
    const int ranks = (int)coordinates_volume(grid);
    const coordinates tile = best_tile(grid, extent, process_grid_node_size(nodes, ranks), NULL);
    int *next_turn = node_sizes(nodes, ranks), *rank_of_box = NEW(int, ranks);
    for (int node = 0, earlier = 0; node < ranks; node++) {
        const int size = next_turn[node];
        next_turn[node] = earlier;
        earlier += size;
    }
    for (int rank = 0; rank < ranks; rank++) {
        const coordinates box = box_in_turn(next_turn[nodes[rank]]++, tile, grid, extent);
        rank_of_box[coordinates_index(box, grid)] = rank;
    }
    free(next_turn);
    return rank_of_box;
}

static bool fills_evenly(const int *node_of_rank, int ranks, int nodes)
{
    int *size = node_sizes(node_of_rank, ranks), node = 0;
    while (node < nodes && size[node] == ranks / nodes)
        node++;
    free(size);
    return node == nodes;
}

int *process_grid_place_on_torus(coordinates grid, coordinates extent, const torus *network,
                                 const int *node_of_rank)
{
    const int ranks = (int)coordinates_volume(grid), nodes = torus_nodes(network);
    if (ranks % nodes != 0 || !fills_evenly(node_of_rank, ranks, nodes))
        return NULL;
    const coordinates tile = best_tile(grid, extent, ranks / nodes, network);
    const coordinates tiles = tiles_in(grid, tile);
    int *node_of_tile = NEW(int, nodes), *tile_of_node = NEW(int, nodes);
    torus_map(node_of_tile, network, tiles);
    for (int n = 0; n < nodes; n++)
        tile_of_node[node_of_tile[n]] = n;

    int *placed = NEW(int, nodes), *rank_of_box = NEW(int, ranks);
    for (int rank = 0; rank < ranks; rank++) {
        const int node = node_of_rank[rank];
        const coordinates corner = coordinates_of(tile_of_node[node], tiles);
        coordinates box = coordinates_of(placed[node]++, tile);
        for (int mu = 0; mu < AXES; mu++)
            box.at[mu] += corner.at[mu] * tile.at[mu];
        rank_of_box[coordinates_index(box, grid)] = rank;
    }
    free(placed);
    free(tile_of_node);
    free(node_of_tile);
    return rank_of_box;
}
