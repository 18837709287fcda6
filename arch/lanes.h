/* arch/lanes.h: the lane type, a vector with one number from each of LANES sites.
 *
 * Only kernel sources include this. The build defines one KERNEL_ISA_* and one of KERNEL_DOUBLE,
 * KERNEL_SINGLE and KERNEL_HALF, and forbids the compiler to contract: each fused multiply-add is
 * written out, so that a site gives the same bits through every path of a kernel.
 *
 * The file of an instruction set defines ISA_NAME, VECTOR_BYTES through lane_types.h, and
 *   lane_fma(a, b, c)       a b + c
 *   lane_fnma(a, b, c)      c - a b
 *   lane_sqrt(a), lane_max(a, b)
 *   lane_shuffle(a, index)  32-bit word i is word index[i] of a; the high bits of index are ignored
 */
#ifndef ARCH_LANES_H
#define ARCH_LANES_H

#include <math.h>
#include <stdbool.h>
#include <string.h>

#if defined(KERNEL_ISA_AVX512)
#include "arch/lanes_avx512.h"
#elif defined(KERNEL_ISA_AVX2)
#include "arch/lanes_avx2.h"
#elif defined(KERNEL_ISA_SSE2)
#include "arch/lanes_sse2.h"
#else
#include "arch/lanes_generic.h"
#endif

INLINE lane lane_of(double x)
{
    const lane zero = {0};
    return (real)x - zero;
}

INLINE lane lane_abs(lane a)
{
    return (lane)((lane_words)a & ~(lane_words)lane_of(-0.0));
}

INLINE lane lane_log(lane a)
{
    for (int i = 0; i < LANES; i++)
        a[i] = BY_PRECISION(log, logf)(a[i]);
    return a;
}

INLINE lane_words lane_above(lane a, lane b)
{
    return (lane_words)(a > b);
}

/* Each word of the mask has all bits set, for a, or none, for b. */
INLINE lane lane_select(lane_words mask, lane a, lane b)
{
    return (lane)((mask & (lane_words)a) | (~mask & (lane_words)b));
}

INLINE bool lane_any(lane_words mask)
{
    int32_t any = 0;
    for (int i = 0; i < LANE_WORDS; i++)
        any |= mask[i];
    return any != 0;
}

INLINE lane lane_load_unaligned(const real *from)
{
    lane a;
    memcpy(&a, from, sizeof a);
    return a;
}

/* Store the first `count` lanes. The common counts are constants, which makes them one move. */
INLINE void lane_store_first(real *to, lane a, int count)
{
    if (count == LANES)
        memcpy(to, &a, sizeof a);
    else if (count == LANES / 2)
        memcpy(to, &a, sizeof a / 2);
    else
        memcpy(to, &a, count * sizeof(real));
}

INLINE void lane_prefetch(const lane *first, int count)
{
    UNROLL
    for (int i = 0; i < count; i += 64 / VECTOR_BYTES)
        __builtin_prefetch(first + i);
}

/* Finish an array in memory here. Left to itself the compiler interleaves the stages of a long
 * kernel, and runs out of registers. */
INLINE void keep_in_memory(lane *array)
{
    __asm__ volatile("" : : "r"(array) : "memory");
}

#ifndef KERNEL_DOUBLE
/* A vector of floats covers the sites of two vectors of doubles. */
typedef double lane_of_doubles
    __attribute__((vector_size(2 * VECTOR_BYTES), aligned(VECTOR_BYTES)));

INLINE lane lane_narrow(const double *low, const double *high, double scale)
{
    lane_of_doubles wide;
    memcpy(&wide, low, VECTOR_BYTES);
    memcpy((char *)&wide + VECTOR_BYTES, high, VECTOR_BYTES);
    return __builtin_convertvector(wide * scale, lane);
}

/* low and high += scale a. They may be the same vector if the halves of a are equal. */
INLINE void lane_add_widened(double *low, double *high, lane a, double scale)
{
    lane_of_doubles wide;
    memcpy(&wide, low, VECTOR_BYTES);
    memcpy((char *)&wide + VECTOR_BYTES, high, VECTOR_BYTES);
    wide += __builtin_convertvector(a, lane_of_doubles) * scale;
    memcpy(low, &wide, VECTOR_BYTES);
    memcpy(high, (char *)&wide + VECTOR_BYTES, VECTOR_BYTES);
}

INLINE lane lane_from_words(lane_words a)
{
    return __builtin_convertvector(a, lane);
}

/* Rounds towards zero. */
INLINE lane_words lane_to_words(lane a)
{
    return __builtin_convertvector(a, lane_words);
}
#endif

#endif
