/* arch/lanes_generic.h: lane primitives for any processor, left to the compiler. */
#ifndef ARCH_LANES_GENERIC_H
#define ARCH_LANES_GENERIC_H

#include "arch/instruction_sets.h"

#define ISA_NAME generic
#define VECTOR_BYTES GENERIC_VECTOR_BYTES
#include "arch/lane_types.h"
#include "arch/lanes_plain.h"

INLINE lane lane_fma(lane a, lane b, lane c)
{
    return a * b + c;
}

INLINE lane lane_fnma(lane a, lane b, lane c)
{
    return c - a * b;
}

INLINE lane lane_shuffle(lane a, lane_words index)
{
    const lane_words from = (lane_words)a, place = index & (LANE_WORDS - 1);
    lane_words to = {0};
    UNROLL
    for (int i = 0; i < LANE_WORDS; i++)
        to[i] = from[place[i]];
    return (lane)to;
}

#endif
