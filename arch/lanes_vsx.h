/* arch/lanes_vsx.h: lane primitives for the VSX of little-endian POWER8 and later. */
#ifndef ARCH_LANES_VSX_H
#define ARCH_LANES_VSX_H

#include <altivec.h>

/* In ISO C, GCC's header takes these words for itself. */
#undef vector
#undef pixel
#undef bool
#define bool _Bool

#define ISA_NAME vsx
#define VECTOR_BYTES 16
#include "arch/lane_types.h"

INLINE lane lane_fma(lane a, lane b, lane c)
{
    return vec_madd(a, b, c);
}

INLINE lane lane_fnma(lane a, lane b, lane c)
{
    return vec_nmsub(a, b, c);
}

INLINE lane lane_sqrt(lane a)
{
    return vec_sqrt(a);
}

/* vec_max would drop a NaN. */
INLINE lane lane_max(lane a, lane b)
{
    return vec_sel(b, a, vec_cmpgt(a, b));
}

INLINE lane lane_shuffle(lane a, lane_words index)
{
    return vec_perm(a, a, (__vector unsigned char)byte_index(index));
}

#endif
