/* arch/lanes_generic.h: lane primitives for any processor, left to the compiler. */
#ifndef ARCH_LANES_GENERIC_H
#define ARCH_LANES_GENERIC_H

#include <math.h>

#define ISA_NAME generic
#define VECTOR_BYTES 16
#include "arch/lane_types.h"

INLINE lane lane_fma(lane a, lane b, lane c)
{
    return a * b + c;
}

INLINE lane lane_fnma(lane a, lane b, lane c)
{
    return c - a * b;
}

INLINE lane lane_sqrt(lane a)
{
    for (int i = 0; i < LANES; i++)
        a[i] = BY_PRECISION(sqrt, sqrtf)(a[i]);
    return a;
}

INLINE lane lane_max(lane a, lane b)
{
    const lane_words above = (lane_words)(a > b);
    return (lane)((above & (lane_words)a) | (~above & (lane_words)b));
}

INLINE lane lane_shuffle(lane a, lane_words index)
{
    const lane_words from = (lane_words)a, i = index & (LANE_WORDS - 1);
    const lane_words to = {from[i[0]], from[i[1]], from[i[2]], from[i[3]]};
    return (lane)to;
}

#endif
