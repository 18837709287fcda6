/* arch/lanes_plain.h: two primitives in plain C, for the sets that have no instruction for them. */
#ifndef ARCH_LANES_PLAIN_H
#define ARCH_LANES_PLAIN_H

#include <math.h>

#include "arch/lane_types.h"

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

#endif
