/* operators/clover_kernels.h: the arguments of the kernels behind operators/clover.h. */
#ifndef OPERATORS_CLOVER_KERNELS_H
#define OPERATORS_CLOVER_KERNELS_H

#include <stdint.h>

/* The spinors that hold each on a site. */
enum { TERM_ELEMENTS = 3, INVERSE_ELEMENTS = 6 };

typedef struct {
    void *term;
    const void *strength;
} clover_build_args;

typedef struct {
    void *inverse;
    const void *term;
    double coefficient, twist;
} clover_invert_args;

/* The weights of the field strength in Re tr(T omega). Either omega = right (gamma5 left)^+, or, if
 * these are NULL, it is the inverse on the first `even_vectors` and zero on the rest. */
typedef struct {
    void *weights;
    const void *left, *right, *inverse;
    int flavours;
    int64_t even_vectors;
} clover_weights_args;

#endif
