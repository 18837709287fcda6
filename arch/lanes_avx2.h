/* arch/lanes_avx2.h: lane primitives for AVX2 with FMA. */
#ifndef ARCH_LANES_AVX2_H
#define ARCH_LANES_AVX2_H

#include <immintrin.h>

#define ISA_NAME avx2
#define VECTOR_BYTES 32
#include "arch/lane_types.h"

INLINE lane lane_fma(lane a, lane b, lane c)
{
    return BY_PRECISION(_mm256_fmadd_pd, _mm256_fmadd_ps)(a, b, c);
}

INLINE lane lane_fnma(lane a, lane b, lane c)
{
    return BY_PRECISION(_mm256_fnmadd_pd, _mm256_fnmadd_ps)(a, b, c);
}

INLINE lane lane_sqrt(lane a)
{
    return BY_PRECISION(_mm256_sqrt_pd, _mm256_sqrt_ps)(a);
}

INLINE lane lane_max(lane a, lane b)
{
    return BY_PRECISION(_mm256_max_pd, _mm256_max_ps)(a, b);
}

INLINE lane lane_shuffle(lane a, lane_words index)
{
    return (lane)_mm256_permutevar8x32_ps((__m256)a, (__m256i)index);
}

#endif
