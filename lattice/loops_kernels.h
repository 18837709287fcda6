/* lattice/loops_kernels.h: the arguments of the kernels behind lattice/loops.h.
 *
 * The kernels work on the cells of one plane. A cell's boundary is two paths from its site x to the
 * far corner; path s takes its first link along axis[s] and its second along the other axis.
 * Swapping one link of a cell for the staple that goes round the next cell gives a rectangle, so no
 * kernel looks beyond nearest neighbours, and nothing assumes that links are unitary. */
#ifndef LATTICE_LOOPS_KERNELS_H
#define LATTICE_LOOPS_KERNELS_H

#include "lattice/halo.h"

enum { CELL_LINKS = 4 };

/* The staple that stands in for the first or the second link of path s. */
#define FIRST_STAPLE(s) (2 * (s))
#define SECOND_STAPLE(s) (2 * (s) + 1)

typedef struct {
    int axis[2];
    shifted_field links;
    shifted_field staples; /* data is NULL without rectangles */
} plane_fields;

typedef struct {
    plane_fields plane;
    void *staples;
    double weight; /* of a rectangle; the staples carry it */
} cell_staples_args;

typedef struct {
    plane_fields plane;
} cell_loops_args;

typedef struct {
    plane_fields plane;
    double plaquette_weight, scale;
    void *force;        /* takes the terms of the first links */
    void *second_force; /* those of the second links, which belong to other sites */
} cell_force_args;

typedef struct {
    int axis[2];
    shifted_field second_force;
    void *force;
} collect_force_args;

#endif
