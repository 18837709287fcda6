/* lattice/halo.h: ghosts, the copies of the sites that a hop finds on other ranks. */
#ifndef LATTICE_HALO_H
#define LATTICE_HALO_H

#include "lattice/field_data.h"

/* Where ghosts_store packs each direction; NULL for those that are not sent. */
typedef struct {
    void *of[DIRECTIONS];
} halo_targets;

/* Ghosts have the precision of the arithmetic: rounding them would tie results to the layout. */
typedef struct {
    const lattice *lat;
    kernel_range parcels; /* that a kernel packs into `send` */
    halo_targets send;
    const void *ghosts; /* NULL if no direction leaves the rank */
    exchange moving;
} halo;

/* Buffers for hops from the sites of `parity` into `source`, with `site_reals` numbers a ghost, in
 * the directions whose bits are set. Up to MAX_OPEN_EXCHANGES may be open. */
enum { ALL_DIRECTIONS = 0xff, FORWARD_DIRECTIONS = 0x55 };
halo halo_open(const field *source, parity_type parity, int site_reals, unsigned directions);
void halo_close(const halo *h); /* one that is all zero is ignored */

/* Send what was packed. The ghosts are ready after halo_wait. A kernel in between is launched with
 * launch_during the lattice's transport. */
void halo_start(const halo *h);
void halo_wait(const halo *h);

/* A field of matrices or algebra elements on all sites, of which a kernel reads one element of the
 * neighbour in each of some directions. */
typedef struct {
    stencil_tables tables;
    const void *data, *ghosts;
    int count, element_lanes;
    int element[DIRECTIONS];
} shifted_field;

typedef struct {
    int direction, element;
} neighbour_element;

/* Exchange the ghosts for these shifts. They last until the halo is closed. */
shifted_field halo_shift(halo *opened, const field *f, const neighbour_element *shifts, int count);

#endif
