/* operators/hopping_kernels.h: the arguments of the kernels behind operators/hopping.h. */
#ifndef OPERATORS_HOPPING_KERNELS_H
#define OPERATORS_HOPPING_KERNELS_H

#include "lattice/factor.h"
#include "lattice/halo.h"

enum { HALF_SPINOR_REALS = SPINOR_REALS / 2 };

/* For each vector, the eight matrices that its hops multiply by, boundary phase included. */
typedef struct {
    void *data;
    int rows; /* 2 if the third is rebuilt */
    bool has_phase[AXES];
    complex_factor determinant[DIRECTIONS];
} hop_links;

/* A spinor field that is hopped from. */
typedef struct {
    stencil_tables tables;
    const void *data, *ghosts;
    int64_t first_vector;
    int flavours;
} hop_source;

typedef struct {
    hop_source in;
    halo_targets send;
} pack_projected_args;

typedef struct {
    hop_links links;
    hop_source in;
    void *out;
    const void *self, *addend;
    int64_t first_vector; /* of these three */
    chiral_factor on_hop, on_clover;
    flavour_factor on_self, mix;
    const void *clover, *inverse;
    const uint32_t *successors; /* of each vector, if that is not the next in memory */
    bool inverse_adjoint, mixes, swap;
    bool is_bulk; /* so that no hop reads a ghost */
} hop_args, hop_doublet_args;

typedef struct {
    hop_args hop;
    unsigned directions;
} hop_one_way_args;

typedef struct {
    hop_links links;
    hop_source right;
    const void *left;
    void *force;
    double scale;
} hop_derivative_args;

typedef struct {
    hop_links out;
    shifted_field links;
    complex_factor phase[AXES];
} arrange_links_args;

typedef struct {
    hop_links out, wide;
    int ratio; /* as for wide_offset */
} narrow_links_args;

#endif
