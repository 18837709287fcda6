/* arch/lanes_avx512.h: lane primitives for AVX-512. */
#ifndef ARCH_LANES_AVX512_H
#define ARCH_LANES_AVX512_H

#include <immintrin.h>

#define ISA_NAME avx512
#define VECTOR_BYTES 64
#include "arch/lane_types.h"

INLINE lane lane_fma(lane a, lane b, lane c)
{
    return BY_PRECISION(_mm512_fmadd_pd, _mm512_fmadd_ps)(a, b, c);
}

INLINE lane lane_fnma(lane a, lane b, lane c)
{
    return BY_PRECISION(_mm512_fnmadd_pd, _mm512_fnmadd_ps)(a, b, c);
}

INLINE lane lane_sqrt(lane a)
{
    return BY_PRECISION(_mm512_sqrt_pd, _mm512_sqrt_ps)(a);
}

INLINE lane lane_max(lane a, lane b)
{
    return BY_PRECISION(_mm512_max_pd, _mm512_max_ps)(a, b);
}

INLINE lane lane_shuffle(lane a, lane_words index)
{
    return (lane)_mm512_permutexvar_ps((__m512i)index, (__m512)a);
}

#endif
