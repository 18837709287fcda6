/* arch/torus.h: a network whose nodes are the points of a five-dimensional box. */
#ifndef ARCH_TORUS_H
#define ARCH_TORUS_H

#include <stdbool.h>
#include <stdlib.h>

enum { TORUS_DIMENSIONS = 5 };

/* Nodes are numbered with the last dimension running fastest. */
typedef struct {
    int extent[TORUS_DIMENSIONS];
    bool wraps[TORUS_DIMENSIONS]; /* a link joins the last node to the first */
} torus;

static inline int torus_nodes(const torus *network)
{
    int nodes = 1;
    for (int d = 0; d < TORUS_DIMENSIONS; d++)
        nodes *= network->extent[d];
    return nodes;
}

/* The links on a shortest way between the nodes with these coordinates. */
static inline int torus_hops(const torus *network, const int *from, const int *to)
{
    int hops = 0;
    for (int d = 0; d < TORUS_DIMENSIONS; d++) {
        const int direct = abs(from[d] - to[d]), around = network->extent[d] - direct;
        hops += network->wraps[d] && around < direct ? around : direct;
    }
    return hops;
}

#endif
