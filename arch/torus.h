/* arch/torus.h: a network whose nodes are the points of a five-dimensional box. */
#ifndef ARCH_TORUS_H
#define ARCH_TORUS_H

#include <stdbool.h>

enum { TORUS_DIMENSIONS = 5 };

/* Nodes are numbered with the last dimension running fastest. */
typedef struct {
    int extent[TORUS_DIMENSIONS];
    bool wraps[TORUS_DIMENSIONS]; /* a link joins the last node to the first */
} torus;

#endif
