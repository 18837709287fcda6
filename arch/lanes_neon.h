/* arch/lanes_neon.h: lane primitives for the Advanced SIMD of 64-bit Arm. */
#ifndef ARCH_LANES_NEON_H
#define ARCH_LANES_NEON_H

#include <arm_neon.h>

#define ISA_NAME neon
#define VECTOR_BYTES 16
#include "arch/lane_types.h"

INLINE lane lane_fma(lane a, lane b, lane c)
{
    return BY_PRECISION(vfmaq_f64, vfmaq_f32)(c, a, b);
}

INLINE lane lane_fnma(lane a, lane b, lane c)
{
    return BY_PRECISION(vfmsq_f64, vfmsq_f32)(c, a, b);
}

INLINE lane lane_sqrt(lane a)
{
    return BY_PRECISION(vsqrtq_f64, vsqrtq_f32)(a);
}

INLINE lane lane_max(lane a, lane b)
{
    return BY_PRECISION(vmaxq_f64, vmaxq_f32)(a, b);
}

INLINE lane lane_shuffle(lane a, lane_words index)
{
    return (lane)vqtbl1q_u8((uint8x16_t)a, (uint8x16_t)byte_index(index));
}

#endif
