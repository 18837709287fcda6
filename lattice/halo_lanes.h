/* lattice/halo_lanes.h: reading neighbours and packing ghosts. Kernel sources only. */
#ifndef LATTICE_HALO_LANES_H
#define LATTICE_HALO_LANES_H

#include "arch/lanes.h"
#include "lattice/halo.h"

INLINE lane_words shuffle_at(const stencil_tables *tables, int number)
{
    lane_words index;
    memcpy(&index, tables->shuffles[number].word, sizeof index);
    return index;
}

/* Pack x as numbers first ... first + count - 1 of ghosts that have `site_reals` in all. */
INLINE void ghosts_store(void *send, const stencil_tables *tables, const stencil_parcel *parcel,
                         int site_reals, int first, const lane *x, int count)
{
    const int lanes = parcel->count;
    real *to = (real *)send + parcel->first_ghost * site_reals + first * lanes;
    const lane_words gather = shuffle_at(tables, parcel->gather);
    for (int i = 0; i < count; i++)
        lane_store_first(to + i * lanes, lane_shuffle(x[i], gather), lanes);
}

/* Take x, read from the vector of a step whose route is not 0, into the lanes that hop.
 * The ghosts are as in ghosts_store. */
INLINE void follow_route(lane *out, const lane *x, int count, const stencil_tables *tables,
                         int route, const void *ghosts, int site_reals, int first)
{
    const stencil_crossing *crossing = route < 0 ? &tables->crossings[~route] : NULL;
    const lane_words shuffle = shuffle_at(tables, route < 0 ? crossing->shuffle : route);
    UNROLL
    for (int i = 0; i < count; i++)
        out[i] = lane_shuffle(x[i], shuffle);
    if (route >= 0)
        return;

    const int lanes = crossing->count;
    const real *from = (const real *)ghosts + crossing->first_ghost * site_reals + first * lanes;
    const lane_words spread = shuffle_at(tables, crossing->spread);
    UNROLL
    for (int i = 0; i < count; i++)
        out[i] = lane_select(spread >> 31, out[i],
                             lane_shuffle(lane_load_unaligned(from + i * lanes), spread));
}

INLINE const lane *shifted_here(const shifted_field *f, int64_t v, int element)
{
    return (const lane *)f->data + (v * f->count + element) * f->element_lanes;
}

/* Where the next vector will find its neighbour, for prefetching. */
INLINE const lane *shifted_next(const shifted_field *f, int64_t v, int direction)
{
    return shifted_here(f, f->tables.steps[(v + 1) * DIRECTIONS + direction].vector,
                        f->element[direction]);
}

/* The neighbour's element, of `count` numbers: in the field itself, or else in `scratch`. */
INLINE const lane *shifted_neighbour(const shifted_field *f, int64_t v, int direction,
                                     lane *scratch, int count)
{
    const stencil_step step = f->tables.steps[v * DIRECTIONS + direction];
    const lane *x = shifted_here(f, step.vector, f->element[direction]);
    if (step.route == 0)
        return x;
    follow_route(scratch, x, count, &f->tables, step.route, f->ghosts, count, 0);
    return scratch;
}

#endif
