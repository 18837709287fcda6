/* Each extent of the network is a product of one factor for each axis, and each extent of the grid
 * a product of one factor for each dimension. An axis tours the box of its factors, and the digits
 * of all axes make up a node's coordinate in a dimension. The factors are found by search. */
#include "lattice/torus_map.h"

#include <assert.h>

typedef struct {
    const torus *network;
    coordinates grid;
    coordinates factor[TORUS_DIMENSIONS];
} sharing;

typedef struct {
    int at[TORUS_DIMENSIONS];
} place;

/* Such a dimension is a square, whose two sides can go to different axes. */
static bool is_ring_of_four(const torus *network, int d)
{
    return network->extent[d] == 4 && network->wraps[d];
}

/* The largest factor has the highest digit, which keeps the longest stride short. */
static int stride_of(coordinates factor, int mu)
{
    int stride = 1;
    for (int nu = 0; nu < AXES; nu++)
        if (factor.at[nu] < factor.at[mu] || (factor.at[nu] == factor.at[mu] && nu < mu))
            stride *= factor.at[nu];
    return stride;
}

/* Step n of a path that winds through the box of an axis, leaving out one dimension or none. */
static place wind(const sharing *s, int mu, int n, int left_out)
{
    place digit = {{0}};
    for (int d = 0; d < TORUS_DIMENSIONS; d++)
        if (d != left_out) {
            const int length = s->factor[d].at[mu], along = n % length;
            n /= length;
            digit.at[d] = n % 2 == 0 ? along : length - 1 - along;
        }
    return digit;
}

/* Step n of a round trip that goes to and fro along an even number of rows, and comes back down a
 * column that it has kept free. It needs no link that wraps. */
static place comb(const sharing *s, int mu, int n, int across)
{
    const int steps = s->grid.at[mu], rows = s->factor[across].at[mu], width = steps / rows - 1;
    const bool returning = n >= rows * width;
    const int row = returning ? steps - 1 - n : n / width;
    const int column = row % 2 == 0 ? 1 + n % width : width - n % width;
    place digit = wind(s, mu, returning ? 0 : column, across);
    digit.at[across] = row;
    return digit;
}

/* Step n of the round trip of an axis through its box. */
static place tour(const sharing *s, int mu, int n)
{
    const int steps = s->grid.at[mu];
    for (int d = 0; d < TORUS_DIMENSIONS; d++) {
        const int length = s->factor[d].at[mu];
        if (length < steps && length % 2 == 0)
            return comb(s, mu, n, d);
        if (length == steps && s->network->wraps[d] &&
            length * stride_of(s->factor[d], mu) == s->network->extent[d])
            return wind(s, mu, n, -1);
    }
    /* Out on the even steps of an open path and back on the odd ones. */
    return wind(s, mu, 2 * n < steps ? 2 * n : 2 * (steps - n) - 1, -1);
}

static place place_of(const sharing *s, coordinates point)
{
    place p = {{0}};
    for (int mu = 0; mu < AXES; mu++) {
        const place digit = tour(s, mu, point.at[mu]);
        for (int d = 0; d < TORUS_DIMENSIONS; d++)
            p.at[d] += digit.at[d] * stride_of(s->factor[d], mu);
    }
    for (int d = 0; d < TORUS_DIMENSIONS; d++) {
        bool shared = true;
        for (int mu = 0; mu < AXES; mu++)
            shared &= s->factor[d].at[mu] < s->network->extent[d];
        if (shared && is_ring_of_four(s->network, d))
            p.at[d] ^= p.at[d] >> 1; /* Gray's code */
    }
    return p;
}

/* A step along one axis is equally long wherever the others stand. */
static bool keeps_within(const sharing *s, int hops)
{
    for (int mu = 0; mu < AXES; mu++)
        for (int n = 0; n < s->grid.at[mu]; n++) {
            coordinates here = {{0}}, next = {{0}};
            here.at[mu] = n;
            next.at[mu] = (n + 1) % s->grid.at[mu];
            const place from = place_of(s, here), to = place_of(s, next);
            if (torus_hops(s->network, from.at, to.at) > hops)
                return false;
        }
    return true;
}

/* Choose the factors from dimension d and axis mu on. `rest` is what remains of that dimension, and
 * `wanted` what the axes still lack. */
static bool share(sharing *s, int d, int mu, int rest, coordinates wanted, int hops)
{
    if (mu < AXES) {
        for (int factor = rest; factor > 0; factor--)
            if (rest % factor == 0 && wanted.at[mu] % factor == 0) {
                coordinates lacking = wanted;
                lacking.at[mu] /= factor;
                s->factor[d].at[mu] = factor;
                if (share(s, d, mu + 1, rest / factor, lacking, hops))
                    return true;
            }
        return false;
    }
    if (rest > 1)
        return false;
    for (int nu = 0; nu < AXES && !is_ring_of_four(s->network, d); nu++)
        if (stride_of(s->factor[d], nu) > hops)
            return false;
    return d + 1 < TORUS_DIMENSIONS ? share(s, d + 1, 0, s->network->extent[d + 1], wanted, hops)
                                    : keeps_within(s, hops);
}

int torus_map(int *node, const torus *network, coordinates grid)
{
    const int nodes = torus_nodes(network);
    assert(nodes == coordinates_volume(grid));

    sharing s = {.network = network, .grid = grid};
    int hops = 1;
    while (!share(&s, 0, 0, network->extent[0], grid, hops))
        hops++;

    for (int i = 0; node && i < nodes; i++) {
        const place p = place_of(&s, coordinates_of(i, grid));
        node[i] = 0;
        for (int d = 0; d < TORUS_DIMENSIONS; d++)
            node[i] = node[i] * network->extent[d] + p.at[d];
    }
    return nodes > 1 ? hops : 0;
}
