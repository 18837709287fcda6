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
    double scale;
    void *first;  /* the force itself, which takes the terms of the first links */
    void *second; /* those of the second links, which belong to other sites */
} cell_output;

typedef struct {
    plane_fields plane;
    double plaquette_weight;
    cell_output force;
} cell_force_args;

/* The corners of a cell: its site, the ends of the first links of paths 0 and 1, and the far one.
 */
enum { CORNER_NEAR, CORNER_0, CORNER_1, CORNER_FAR, CORNERS };

typedef struct {
    plane_fields plane;
    void *leaves; /* the cell's plaquette, based at each corner */
} cell_leaves_args;

/* Element `to` of out gets a neighbour's matrix, plus the addend's element `from` if there is one.
 */
typedef struct {
    shifted_field source;
    int direction;
    void *out;
    int out_count, to;
    const void *addend;
    int addend_count, from;
    bool minus_adjoint; /* store the sum less its adjoint */
} shift_matrix_args;

typedef struct {
    plane_fields plane;
    int element;           /* of the weights */
    shifted_field weights; /* for the site, and along each axis */
    shifted_field beyond;  /* the weights one step along axis 1, to be read along axis 0 */
    cell_output force;
} cell_clover_force_args;

typedef struct {
    int axis[2];
    shifted_field second_force;
    void *force;
} collect_force_args;

typedef struct {
    const void *strength;
} clover_invariants_args;

/* out = the link along the axis times the line that starts at its end; the sums are the trace. */
typedef struct {
    void *out;
    const void *links;
    shifted_field line;
    int axis;
} extend_line_args;

#endif
