/* arch/lanes_sse2.h: lane primitives for SSE2. */
#ifndef ARCH_LANES_SSE2_H
#define ARCH_LANES_SSE2_H

#include <emmintrin.h>

#define ISA_NAME sse2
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
    return BY_PRECISION(_mm_sqrt_pd, _mm_sqrt_ps)(a);
}

INLINE lane lane_max(lane a, lane b)
{
    return BY_PRECISION(_mm_max_pd, _mm_max_ps)(a, b);
}

/* SSE2 shuffles only by constants, so take each word from the rotation that has it in place. */
INLINE lane lane_shuffle(lane a, lane_words index)
{
    const lane_words place = {0, 1, 2, 3}, turn = (index - place) & 3;
    const __m128i from = (__m128i)a;
    return (lane)(((turn == 0) & (lane_words)from) |
                  ((turn == 1) & (lane_words)_mm_shuffle_epi32(from, _MM_SHUFFLE(0, 3, 2, 1))) |
                  ((turn == 2) & (lane_words)_mm_shuffle_epi32(from, _MM_SHUFFLE(1, 0, 3, 2))) |
                  ((turn == 3) & (lane_words)_mm_shuffle_epi32(from, _MM_SHUFFLE(2, 1, 0, 3))));
}

#endif
