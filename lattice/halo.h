/* lattice/halo.h: ghosts, the copies of the sites that a hop finds on other ranks. */
#ifndef LATTICE_HALO_H
#define LATTICE_HALO_H

#include "lattice/field_data.h"

/* Ghosts have the precision of the arithmetic: rounding them would tie results to the layout. */
typedef struct {
    const lattice *lat;
    const struct stencil *stencil;
    size_t site_bytes;
    int first_face, end_face;
    void *send, *ghosts; /* NULL on one rank */
} halo;

/* Buffers for hops from the sites of `parity` into `source`, with `site_reals` numbers a ghost. */
halo halo_open(const field *source, parity_type parity, int site_reals);
void halo_close(const halo *h);

/* The parcels that a kernel packs into h->send. */
kernel_range halo_parcels(const halo *h);

/* Start the directions whose bits are set. h->ghosts is ready after halo_wait. */
enum { ALL_DIRECTIONS = 0xff, FORWARD_DIRECTIONS = 0x55 };
void halo_start(const halo *h, unsigned directions);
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
