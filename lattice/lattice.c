#include "lattice/lattice.h"

#include <stdlib.h>

#include "arch/device.h"
#include "arch/transport_put.h"
#include "lattice/process_grid.h"
#include "lattice/stencil.h"

/* Indices are 64 bits wide, but the stencil's tables, which every hop reads, are kept to 32. */
static const int64_t max_local_volume = INT32_MAX;

/* The links and one copy, which no program does without. */
static const double least_bytes_a_site = 1152;

bool lattice_can_index(int64_t sites, failure *why)
{
    return sites <= max_local_volume ||
           FAIL(why, "a rank holds fewer than 2^31 sites, not %.3g; use more ranks", (double)sites);
}

static bool can_hold(const machine *on, int64_t sites, failure *why)
{
    const double needed = (double)sites * least_bytes_a_site;
    if (needed > machine_memory(on))
        return FAIL(why,
                    "each rank would need over %.3g GB, and the %s has %.3g GB; use more nodes",
                    needed / 1e9, on->device ? "GPU" : "node", machine_memory(on) / 1e9);
    return lattice_can_index(sites, why);
}

/* Adds all that follows from the extents. */
static lattice *make(lattice made, coordinates extent, coordinates box)
{
    const machine on = made.on;
    made.extent = extent;
    made.volume = coordinates_volume(extent);
    for (int mu = 0; mu < AXES; mu++) {
        made.local.at[mu] = extent.at[mu] / made.grid.at[mu];
        made.origin.at[mu] = box.at[mu] * made.local.at[mu];
    }
    made.local_volume = coordinates_volume(made.local);

    const int vector_bytes = isa_vector_bytes(on.isa);
    made.layout = layout_new(made.local, made.grid, coordinates_parity(made.origin),
                             vector_bytes / (int)sizeof(float));
    for (int precision = PRECISION_DOUBLE; precision <= PRECISION_SINGLE; precision++)
        made.stencil[precision] =
            stencil_new(&on, made.layout, made.grid, precision_real_bytes(precision));
    made.stencil[PRECISION_HALF] = made.stencil[PRECISION_SINGLE];
    made.kernel_layout = layout_for_kernels(made.layout, &on);
    made.kernel_pool = on.device ? device_pool(on.device) : made.pool;

    lattice *lat = NEW(lattice, 1);
    *lat = made;
    return lat;
}

static coordinates own_box(const lattice *lat)
{
    coordinates box;
    for (int mu = 0; mu < AXES; mu++)
        box.at[mu] = lat->origin.at[mu] / lat->local.at[mu];
    return box;
}

/* The rank in each box. */
static int *place_ranks(const machine *on, coordinates extent, coordinates grid, const int *nodes)
{
    int *rank_of_box = NULL;
    if (on->puts && on->puts->locate) {
        torus network;
        uint32_t *node_of_rank = NEW(uint32_t, comm_size(on->ranks));
        node_of_rank[comm_rank(on->ranks)] = on->puts->locate(&network);
        comm_xor(on->ranks, node_of_rank, comm_size(on->ranks));
        rank_of_box = process_grid_place_on_torus(grid, extent, &network, (int *)node_of_rank);
        free(node_of_rank);
    }
    return rank_of_box ? rank_of_box : process_grid_place(grid, extent, nodes);
}

/* The ghosts of a direction are sent against it. */
static bool connect_peers(lattice *lat, failure *why)
{
    int peer[CHANNELS];
    for (int d = 0; d < DIRECTIONS; d++)
        peer[d] = lat->grid.at[d / 2] > 1 ? lattice_neighbour(lat, d / 2, d % 2 ? 1 : -1) : NO_PEER;
    memory_pool *pool = lat->on.device ? device_pinned_pool(lat->on.device) : lat->pool;
    lat->transport = transport_new(lat->on.ranks, peer, lat->on.puts, pool, why);
    return lat->transport;
}

/* Takes the table over. */
static lattice *make_connected(machine on, coordinates extent, coordinates grid, int *rank_of_box,
                               int box, failure *why)
{
    const lattice shared = {
        .on = on, .grid = grid, .pool = NEW(memory_pool, 1), .rank_of_box = rank_of_box};
    lattice *lat = make(shared, extent, coordinates_of(box, grid));
    if (connect_peers(lat, why))
        return lat;
    lattice_free(lat);
    return NULL;
}

lattice *lattice_new(machine on, coordinates extent, coordinates grid, failure *why)
{
    const int ranks = comm_size(on.ranks);
    int *nodes = comm_nodes(on.ranks);
    const bool fits =
        process_grid_choose(&grid, extent, grid, ranks, process_grid_node_size(nodes, ranks),
                            why) &&
        comm_agree(on.ranks, can_hold(&on, coordinates_volume(extent) / ranks, why), why);
    int *rank_of_box = fits ? place_ranks(&on, extent, grid, nodes) : NULL;
    free(nodes);
    if (!fits)
        return NULL;

    int box = 0;
    while (rank_of_box[box] != comm_rank(on.ranks))
        box++;
    return make_connected(on, extent, grid, rank_of_box, box, why);
}

lattice *lattice_rehearsal(machine on, coordinates extent, coordinates grid, failure *why)
{
    const int64_t boxes = coordinates_volume(grid);
    if (!comm_agree(on.ranks, can_hold(&on, coordinates_volume(extent) / boxes, why), why))
        return NULL;
    int *rank_of_box = NEW(int, boxes);
    for (int64_t box = 0; box < boxes; box++)
        rank_of_box[box] = comm_rank(on.ranks);
    return make_connected(on, extent, grid, rank_of_box, 0, why);
}

double lattice_bulk_share(const lattice *lat)
{
    const kernel_range *range = lat->stencil[PRECISION_SINGLE]->range[PARITY_BOTH];
    return (double)range[REGION_BULK].end / (double)range[REGION_ALL].end;
}

lattice *lattice_coarsened(const lattice *fine, coordinates block)
{
    coordinates extent = fine->extent;
    for (int mu = 0; mu < AXES; mu++)
        extent.at[mu] /= block.at[mu];
    lattice *coarse = make(*fine, extent, own_box(fine));
    coarse->is_coarsened = true;
    return coarse;
}

void lattice_free(lattice *lat)
{
    if (!lat->is_coarsened) {
        if (lat->transport)
            transport_free(lat->transport);
        pool_drain(lat->pool);
        free(lat->pool);
        free(lat->rank_of_box);
    }
    stencil_free(&lat->on, lat->stencil[PRECISION_DOUBLE]);
    stencil_free(&lat->on, lat->stencil[PRECISION_SINGLE]);
    launch_table_free(&lat->on, lat->kernel_layout);
    layout_free(lat->layout);
    free(lat);
}

int lattice_neighbour(const lattice *lat, int mu, int steps)
{
    coordinates offset = {{0}};
    offset.at[mu] = steps;
    const coordinates box = coordinates_add_periodic(own_box(lat), offset, lat->grid);
    return lat->rank_of_box[coordinates_index(box, lat->grid)];
}
