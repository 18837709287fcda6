/* lattice/random_kernels.h: the arguments of the kernel behind lattice/random.h, and what it shares
 * with the host. */
#ifndef LATTICE_RANDOM_KERNELS_H
#define LATTICE_RANDOM_KERNELS_H

/* Random123 knows of 128-bit integers on only some of the processors that have them. */
#ifndef __CUDACC__
#define R123_USE_GNU_UINT128 1
#endif
#include <Random123/philox.h>

#include "lattice/field_data.h"

enum { PHILOX_WORDS = 4, UNIFORMS_PER_LINK = 12 };

typedef struct {
    uint64_t seed, purpose, trajectory;
} philox_draw;

/* Its numbers from `first` on, which is a multiple of PHILOX_WORDS. */
ANYWHERE void philox_uniforms(double out[PHILOX_WORDS], philox_draw draw, uint64_t first)
{
    const philox4x64_key_t key = {{draw.seed, 0}};
    const philox4x64_ctr_t counter = {{first / PHILOX_WORDS, draw.purpose, draw.trajectory, 0}};
    const philox4x64_ctr_t bits = philox4x64(counter, key);
    for (int k = 0; k < PHILOX_WORDS; k++)
        out[k] = (double)(int64_t)(bits.v[k] >> 11) * 0x1p-53;
}

/* Which sites of a field draw. */
typedef struct {
    coordinates extent; /* global */
    parity_type parity;
    bool on_slice;
    int axis, slice;
} drawing_sites;

/* They are numbered in global order; the others give -1. */
ANYWHERE int64_t turn_of(drawing_sites sites, coordinates x)
{
    if (sites.parity != PARITY_BOTH)
        return (int)sites.parity == coordinates_parity(x) ? coordinates_index(x, sites.extent) / 2
                                                          : -1;
    if (sites.on_slice) {
        if (x.at[sites.axis] != sites.slice)
            return -1;
        x.at[sites.axis] = 0;
        sites.extent.at[sites.axis] = 1;
    }
    return coordinates_index(x, sites.extent);
}

typedef enum {
    DRAW_SIGNS,
    DRAW_GAUSSIANS, /* of variance scale^2 / 2 */
    DRAW_POLAR,     /* of variance 1, from points of the unit disc in place of uniform numbers */
    DRAW_LINKS
} draw_kind;

/* In each round every site in turn takes its numbers. Those that do not draw get zeros. */
typedef struct {
    draw_kind kind;
    double scale;
    int per_site; /* uniform numbers in a round */
    drawing_sites sites;

    int rounds, reals; /* one for each flavour, and the field's numbers on a site in each */
    int64_t turns;
    site_map map;
    void *out;
    int64_t first_vector;
    philox_draw philox;
    const double *table; /* in its place: [round][coordinates_index of the local site][per_site] */
} draw_args;

#endif
