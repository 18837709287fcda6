#include "lattice/stencil.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "arch/memory.h"

/* Each translation gives one shuffle, and a few more for each direction that leaves the rank. */
enum { MAX_SHUFFLES = MAX_LANES * (1 + 2 * DIRECTIONS), ELSEWHERE = -1 };

typedef struct {
    stencil *s;
    const site_layout *layout;
    coordinates grid;
    int32_t *neighbour; /* the position that lane 0 reads, [vector][direction] */

    /* A hop is a translation, so the lane that lane 0 reads settles those of the others, and the
     * shuffle. That is 0 until it is first needed. */
    int source[MAX_LANES][MAX_LANES], shuffle[MAX_LANES];
    int words_per_lane;
    int shuffles, crossings, parcels;
} builder;

/* A hop from one vector, on the local lattice taken as a torus. */
typedef struct {
    uint32_t vector;
    const int *source; /* the lane that each live lane reads */
    int wrapped;       /* how many of them go round a split axis */
    int wrapped_lane[MAX_LANES];
} torus_hop;

static int shuffle_number(builder *b, const int *source)
{
    stencil_shuffle wanted = {{0}};
    const int words = b->words_per_lane;
    for (int word = 0; word < b->s->lanes * words; word++) {
        const int from = source[word / words % b->s->live_lanes];
        wanted.word[word] = from == ELSEWHERE ? -1 : from * words + word % words;
    }
    stencil_shuffle *known = b->s->tables.shuffles;
    int n = 0;
    while (n < b->shuffles && memcmp(known[n].word, wanted.word, sizeof wanted.word) != 0)
        n++;
    if (n == b->shuffles) {
        assert(n < MAX_SHUFFLES);
        known[b->shuffles++] = wanted;
    }
    return n;
}

static torus_hop follow(const builder *b, int64_t vector, int direction)
{
    const int live = b->s->live_lanes, mu = direction / 2;
    const int edge = direction == FORWARD(mu) ? b->layout->extent.at[mu] - 1 : 0;
    const int32_t position = b->neighbour[vector * DIRECTIONS + direction];
    torus_hop hop = {.vector = position >> __builtin_ctz(live),
                     .source = b->source[position & (live - 1)]};
    for (int lane = 0; b->grid.at[mu] > 1 && lane < live; lane++)
        if (layout_site(b->layout, vector * live + lane).at[mu] == edge)
            hop.wrapped_lane[hop.wrapped++] = lane;
    return hop;
}

static stencil_step step_for(builder *b, const torus_hop *hop, int parity, int64_t first_ghost)
{
    const int first = hop->source[0];
    if (first != 0 && b->shuffle[first] == 0)
        b->shuffle[first] = shuffle_number(b, hop->source);
    const int shuffle = b->shuffle[first];
    if (hop->wrapped == 0)
        return (stencil_step){hop->vector, shuffle};

    int ghost[MAX_LANES];
    for (int lane = 0; lane < MAX_LANES; lane++)
        ghost[lane] = ELSEWHERE;
    for (int i = 0; i < hop->wrapped; i++)
        ghost[hop->wrapped_lane[i]] = i;
    b->s->tables.crossings[b->crossings] =
        (stencil_crossing){first_ghost, hop->wrapped, shuffle, shuffle_number(b, ghost)};

    /* When all lanes are ghosts, any vector of the right parity will do. */
    const int64_t vector = hop->wrapped < b->s->live_lanes ? hop->vector : !parity * b->s->vectors;
    return (stencil_step){(uint32_t)vector, ~b->crossings++};
}

/* An even number of ghosts is a whole number of the transport's words. */
static void lay_out_ghosts(builder *b)
{
    const coordinates extent = b->layout->extent;
    for (int i = 0; i < FACES; i++) {
        const int mu = i / 2 / 2;
        const int64_t sites = b->grid.at[mu] > 1 ? coordinates_volume(extent) / extent.at[mu] : 0;
        b->s->first_ghost[i + 1] = b->s->first_ghost[i] + (sites + 3) / 4 * 2;
    }
}

static void add_steps(builder *b, int parity, int direction)
{
    stencil *s = b->s;
    int64_t ghosts = s->first_ghost[2 * direction + parity];
    for (int64_t v = parity * s->vectors; v < (parity + 1) * s->vectors; v++) {
        const torus_hop hop = follow(b, v, direction);
        s->tables.steps[v * DIRECTIONS + direction] = step_for(b, &hop, parity, ghosts);
        ghosts += hop.wrapped;
    }
}

/* All ranks have the same layout, so the receiver's hops are this rank's own; across an odd
 * extent, those of the other parity. */
static void add_parcels(builder *b, int parity, int direction)
{
    stencil *s = b->s;
    const int face = parity * DIRECTIONS + direction, mu = direction / 2;
    const int own_parity = parity ^ b->layout->extent.at[mu] % 2;
    int64_t ghosts = s->first_ghost[2 * direction + parity];
    for (int64_t v = own_parity * s->vectors; v < (own_parity + 1) * s->vectors; v++) {
        if (s->tables.steps[v * DIRECTIONS + direction].route >= 0)
            continue;
        const torus_hop hop = follow(b, v, direction);
        int sent[MAX_LANES] = {0};
        for (int i = 0; i < hop.wrapped; i++)
            sent[i] = hop.source[hop.wrapped_lane[i]];
        s->tables.parcels[b->parcels++] =
            (stencil_parcel){ghosts, hop.vector, hop.wrapped, shuffle_number(b, sent), direction};
        ghosts += hop.wrapped;
    }
    s->first_parcel[face + 1] = b->parcels;
}

static bool is_in(const stencil *s, int64_t vector, stencil_region region)
{
    bool crosses = false;
    for (int direction = 0; direction < DIRECTIONS; direction++)
        crosses |= s->tables.steps[vector * DIRECTIONS + direction].route < 0;
    return region == REGION_ALL || crosses == (region == REGION_SURFACE);
}

/* The two parities alternate, so that neighbours are visited close in time. */
static kernel_range range_of(const machine *on, const stencil *s, parity_type parity,
                             stencil_region region)
{
    uint32_t *list = NEW(uint32_t, 2 * s->vectors);
    int64_t count = 0;
    for (int64_t i = 0; i < 2 * s->vectors; i++) {
        const int64_t vector = i % 2 * s->vectors + i / 2;
        if ((parity == PARITY_BOTH || parity == i % 2) && is_in(s, vector, region))
            list[count++] = (uint32_t)vector;
    }
    return (kernel_range){.end = count,
                          .list = launch_table(on, list, count * sizeof *list),
                          .live_lanes = s->live_lanes};
}

static void allocate_tables(builder *b)
{
    const int64_t vectors = 2 * b->s->vectors;
    int64_t crossings = 0;
    for (int64_t v = 0; v < vectors; v++)
        for (int direction = 0; direction < DIRECTIONS; direction++)
            crossings += b->grid.at[direction / 2] > 1 && follow(b, v, direction).wrapped > 0;
    const int64_t vectors_and_next = vectors + 1;
    b->s->tables = (stencil_tables){.steps = NEW(stencil_step, vectors_and_next * DIRECTIONS),
                                    .shuffles = NEW(stencil_shuffle, MAX_SHUFFLES),
                                    .crossings = NEW(stencil_crossing, crossings),
                                    .parcels = NEW(stencil_parcel, crossings + 1)};
}

static stencil_tables hand_over(const machine *on, const builder *b)
{
    const stencil_tables t = b->s->tables;
    return (stencil_tables){
        launch_table(on, t.steps, (2 * b->s->vectors + 1) * DIRECTIONS * sizeof *t.steps),
        launch_table(on, t.shuffles, b->shuffles * sizeof *t.shuffles),
        launch_table(on, t.crossings, b->crossings * sizeof *t.crossings),
        launch_table(on, t.parcels, (b->parcels + 1) * sizeof *t.parcels)};
}

/* The position in memory of each site, by its coordinates_index. To be freed. */
static int32_t *positions_of(const site_layout *layout, int threads)
{
    const int64_t volume = coordinates_volume(layout->extent);
    int32_t *position = NEW(int32_t, volume);
#pragma omp parallel for num_threads(threads)
    for (int64_t n = 0; n < volume; n++)
        position[coordinates_index(layout_site(layout, n), layout->extent)] = (int32_t)n;
    return position;
}

static void find_neighbours(builder *b, int threads)
{
    const site_layout *layout = b->layout;
    const coordinates extent = layout->extent;
    const int live = b->s->live_lanes;
    int32_t *position = positions_of(layout, threads);
    b->neighbour = NEW(int32_t, 2 * b->s->vectors * DIRECTIONS);
#pragma omp parallel for num_threads(threads)
    for (int64_t v = 0; v < 2 * b->s->vectors; v++)
        for (int direction = 0; direction < DIRECTIONS; direction++) {
            const int mu = direction / 2, step = direction == FORWARD(mu) ? 1 : extent.at[mu] - 1;
            coordinates x = layout_site(layout, v * live);
            x.at[mu] = (x.at[mu] + step) % extent.at[mu];
            b->neighbour[v * DIRECTIONS + direction] = position[coordinates_index(x, extent)];
        }

    /* The first vector is closed under the translations between its lanes. */
    for (int first = 0; first < live; first++)
        for (int lane = 0; lane < live; lane++) {
            const coordinates x =
                coordinates_add_periodic(layout_site(layout, first), layout->image[lane], extent);
            b->source[first][lane] = position[coordinates_index(x, extent)];
        }
    free(position);
}

stencil *stencil_new(const machine *on, const site_layout *layout, coordinates grid, int real_bytes)
{
    const int64_t volume = coordinates_volume(layout->extent);
    stencil *s = NEW(stencil, 1);
    s->lanes = isa_vector_bytes(on->isa) / real_bytes;
    s->live_lanes = s->lanes < layout->images ? s->lanes : layout->images;
    s->vectors = volume / 2 / s->live_lanes;

    builder b = {.s = s, .layout = layout, .grid = grid};
    b.words_per_lane = real_bytes / (int)sizeof(int32_t);
    find_neighbours(&b, on->threads);
    allocate_tables(&b);

    shuffle_number(&b, b.source[0]); /* the identity */

    lay_out_ghosts(&b);
    for (int face = 0; face < FACES; face++)
        add_steps(&b, face / DIRECTIONS, face % DIRECTIONS);
    for (int face = 0; face < FACES; face++)
        add_parcels(&b, face / DIRECTIONS, face % DIRECTIONS);
    for (int parity = 0; parity <= PARITY_BOTH; parity++)
        for (int region = 0; region < REGIONS; region++)
            s->range[parity][region] = range_of(on, s, parity, region);
    s->tables = hand_over(on, &b);
    free(b.neighbour);
    return s;
}

void stencil_free(const machine *on, stencil *s)
{
    for (int parity = 0; parity <= PARITY_BOTH; parity++)
        for (int region = 0; region < REGIONS; region++)
            launch_table_free(on, s->range[parity][region].list);
    launch_table_free(on, s->tables.steps);
    launch_table_free(on, s->tables.shuffles);
    launch_table_free(on, s->tables.crossings);
    launch_table_free(on, s->tables.parcels);
    free(s);
}
