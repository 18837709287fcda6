/* lattice/stencil.h: where each vector of sites finds its eight neighbours.
 *
 * Vectors are numbered over both parities, even first. A stencil serves one width of vector, so a
 * lattice has one for doubles and one for floats. Where the layout has fewer images than a vector
 * has lanes, the spare lanes repeat the live ones. */
#ifndef LATTICE_STENCIL_H
#define LATTICE_STENCIL_H

#include "arch/launch.h"
#include "lattice/layout.h"

/* Direction 2 mu points along axis mu, and 2 mu + 1 against it. */
enum { DIRECTIONS = 2 * AXES };
#define FORWARD(mu) (2 * (mu))
#define BACKWARD(mu) (2 * (mu) + 1)

/* An index for each 32-bit word of a vector, as lane_shuffle takes them. */
typedef struct {
    int32_t word[MAX_LANES];
} stencil_shuffle;

typedef struct {
    uint32_t vector;
    int32_t route; /* 0: as it is; n > 0: through shuffle n; n < 0: by crossing ~n */
} stencil_step;

/* A hop in which `count` lanes come from another rank. With r numbers to a site, their ghosts
 * start at number r first_ghost of the halo, stored as [number][lane]. */
typedef struct {
    int64_t first_ghost;
    int32_t count;
    int32_t shuffle; /* for the lanes that stay on this rank */
    int32_t spread;  /* puts the ghosts in their lanes; negative words mark the other lanes */
} stencil_crossing;

/* The sender's side of a crossing. */
typedef struct {
    int64_t first_ghost;
    uint32_t vector;
    int32_t count;
    int32_t gather;    /* the shuffle that brings the lanes to the front */
    int32_t direction; /* in which the receiver looks */
} stencil_parcel;

/* All that kernels read. */
typedef struct {
    stencil_step *steps; /* [vector][direction], and one vector more for kernels that prefetch */
    stencil_shuffle *shuffles;
    stencil_crossing *crossings;
    stencil_parcel *parcels; /* and one more, for kernels that prefetch */
} stencil_tables;

/* The bulk needs no ghosts. */
typedef enum { REGION_ALL, REGION_BULK, REGION_SURFACE, REGIONS } stencil_region;

/* Parcels are ordered by face: the parity of the sites that hop, then the direction. */
enum { FACES = 2 * DIRECTIONS };

typedef struct stencil {
    stencil_tables tables;
    int lanes, live_lanes;
    int64_t vectors; /* of one parity */
    int64_t first_parcel[FACES + 1];

    /* Ghosts are ordered by direction, then by the parity that hops. All ranks have these starts,
     * since both parities get the room of the larger. */
    int64_t first_ghost[FACES + 1];
    kernel_range range[PARITY_BOTH + 1][REGIONS];
} stencil;

/* Only kernels can read its tables and lists. */
stencil *stencil_new(const machine *on, const site_layout *layout, coordinates grid,
                     int real_bytes);
void stencil_free(const machine *on, stencil *s);

#endif
