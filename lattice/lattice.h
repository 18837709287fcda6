/* lattice/lattice.h: a lattice, cut among the ranks of a machine.
 *
 * Throughout the library, a function that takes a lattice or a field is collective, and is called
 * outside parallel regions, unless its header says otherwise. */
#ifndef LATTICE_LATTICE_H
#define LATTICE_LATTICE_H

#include "arch/machine.h"
#include "arch/memory.h"
#include "lattice/coordinates.h"

typedef struct {
    machine on;
    coordinates extent; /* global */
    coordinates grid;   /* ranks along each axis */
    coordinates local;  /* the extents of this rank's box */
    coordinates origin; /* its first site */
    int64_t volume, local_volume;

    memory_pool *pool;    /* of the host's memory */
    transport *transport; /* channel d brings the ghosts of direction d (lattice/stencil.h) */

    /* For lattice/ and operators/ alone. */
    struct site_layout *layout;
    struct stencil *stencil[PRECISIONS];
    const struct site_layout *kernel_layout; /* its copy for kernels */
    memory_pool *kernel_pool;                /* the device's, or else the host's */
    int *rank_of_box;                        /* by its coordinates_index in the grid */
    bool is_coarsened; /* and so borrows the pool, the transport and that table */
} lattice;

/* Extents are even and positive. Each zero in `grid` is chosen. The same ranks, extents and grid
 * give each rank the same box again. */
lattice *lattice_new(machine on, coordinates extent, coordinates grid, failure *why);

/* For timing a job of any size: every rank holds the first box of a grid that can be used, and
 * sends its halos to itself. What is computed on it means nothing. */
lattice *lattice_rehearsal(machine on, coordinates extent, coordinates grid, failure *why);

/* The part of a hop below double precision that needs no ghosts. Not collective. */
double lattice_bulk_share(const lattice *lat);

/* Whether a rank can have so many sites. Not collective. */
bool lattice_can_index(int64_t sites, failure *why);

/* A site for each block of `fine`, which it borrows. The size must pass blocks_fit. */
lattice *lattice_coarsened(const lattice *fine, coordinates block);

/* Its fields must have been released. */
void lattice_free(lattice *lat);

/* The rank that lies `steps` boxes along axis mu. Not collective. */
int lattice_neighbour(const lattice *lat, int mu, int steps);

#endif
