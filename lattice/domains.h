/* lattice/domains.h: the lattice as a chessboard of cubes, for work that stays in cache.
 *
 * Domains of one colour do not touch, so each can be worked on for long with its surroundings held
 * fixed. A bundle is as many of them as a vector has lanes. All this is below double precision. */
#ifndef LATTICE_DOMAINS_H
#define LATTICE_DOMAINS_H

#include "arch/launch.h"
#include "lattice/lattice.h"

enum { DOMAIN_COLOURS = 2 };

typedef struct domains domains;

/* From 16^4 sites on they do, if the local extents are multiples of 8 and one is a multiple of 16,
 * or on a device two. Nothing here is collective, but all ranks agree. */
bool domains_fit(const lattice *lat);

/* They must fit. Borrows the lattice. */
domains *domains_new(const lattice *lat);
void domains_free(domains *d); /* NULL is ignored */

/* A colour is worked through in turns: of a bundle for each thread, or on a device of all. */
int domains_turns(const domains *d);
kernel_range domains_vectors(const domains *d, int colour, int turn, parity_type parity);

/* For each vector, the next in its range, which a kernel may prefetch. */
const uint32_t *domains_successors(const domains *d);

#endif
