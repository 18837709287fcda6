/* operators/coarse_kernels.h: the arguments of the kernels behind operators/coarse.h. */
#ifndef OPERATORS_COARSE_KERNELS_H
#define OPERATORS_COARSE_KERNELS_H

#include "lattice/factor.h"
#include "lattice/halo.h"

/* A matrix for each direction, and one that stays on the site. */
enum { ON_SITE = DIRECTIONS, COARSE_TERMS };

typedef struct {
    stencil_tables tables;
    const void *data, *ghosts;
    int64_t first_vector;
    int count;
} coarse_source;

typedef struct {
    coarse_source in;
    halo_targets send;
} pack_coarse_args;

/* out = scale sum_d matrix_d in(x + d) + on_self self + addend; the term ON_SITE reads `self`. */
typedef struct {
    const void *matrix[COARSE_TERMS]; /* each may be NULL */
    int width;                        /* the elements of a column that they act on */
    coarse_source in;
    void *out;
    const void *self, *addend;
    int64_t first_vector; /* of these three */
    double scale;
    flavour_factor on_self;
    bool doublet, adds_self;
} coarse_hop_args;

/* inverse = (scale X + site)^-1, on one flavour or two. */
typedef struct {
    void *inverse;
    const void *X;
    int elements, flavours;
    double scale;
    flavour_factor site;
} coarse_invert_args;

#endif
