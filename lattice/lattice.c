#include "lattice/lattice.h"

#include <stdlib.h>

#include "lattice/process_grid.h"
#include "lattice/stencil.h"

/* Indices are 64 bits wide, but the stencil's tables, which every hop reads, are kept to 32. */
static const int64_t max_local_volume = INT32_MAX;

/* The links and one copy, which no program does without. */
static const double least_bytes_a_site = 1152;

static bool can_hold(int64_t sites, failure *why)
{
    const double needed = (double)sites * least_bytes_a_site;
    if (needed > memory_installed())
        return FAIL(why,
                    "each rank would need over %.3g GB, and the node has %.3g GB; use more nodes",
                    needed / 1e9, memory_installed() / 1e9);
    return sites <= max_local_volume ||
           FAIL(why, "a rank holds fewer than 2^31 sites, not %.3g; use more ranks", (double)sites);
}

lattice *lattice_new(machine on, coordinates extent, coordinates grid, failure *why)
{
    lattice made = {.on = on, .extent = extent, .volume = coordinates_volume(extent)};
    if (!process_grid_choose(&made.grid, extent, grid, comm_size(on.ranks), why))
        return NULL;
    const coordinates box = coordinates_of(comm_rank(on.ranks), made.grid);
    for (int mu = 0; mu < AXES; mu++) {
        made.local.at[mu] = extent.at[mu] / made.grid.at[mu];
        made.origin.at[mu] = box.at[mu] * made.local.at[mu];
    }
    made.local_volume = coordinates_volume(made.local);
    if (!comm_agree(on.ranks, can_hold(made.local_volume, why), why))
        return NULL;

    const int vector_bytes = isa_vector_bytes(on.isa);
    made.layout = layout_new(made.local, made.grid, coordinates_parity(made.origin),
                             vector_bytes / (int)sizeof(float));
    for (int precision = PRECISION_DOUBLE; precision <= PRECISION_SINGLE; precision++)
        made.stencil[precision] =
            stencil_new(made.layout, made.grid, vector_bytes, precision_real_bytes(precision));
    made.stencil[PRECISION_HALF] = made.stencil[PRECISION_SINGLE];
    made.pool = NEW(memory_pool, 1);

    lattice *lat = NEW(lattice, 1);
    *lat = made;
    return lat;
}

void lattice_free(lattice *lat)
{
    pool_drain(lat->pool);
    free(lat->pool);
    stencil_free(lat->stencil[PRECISION_DOUBLE]);
    stencil_free(lat->stencil[PRECISION_SINGLE]);
    layout_free(lat->layout);
    free(lat);
}

int lattice_neighbour(const lattice *lat, int mu, int steps)
{
    coordinates offset = {{0}};
    offset.at[mu] = steps;
    const coordinates box = coordinates_of(comm_rank(lat->on.ranks), lat->grid);
    return (int)coordinates_index(coordinates_add_periodic(box, offset, lat->grid), lat->grid);
}
