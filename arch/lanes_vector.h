/* arch/lanes_vector.h: the lanes of arch/lanes.h as the vector registers of a CPU.
 *
 * The file of an instruction set defines ISA_NAME, VECTOR_BYTES through lane_types.h, and lane_fma,
 * lane_fnma, lane_sqrt, lane_max and lane_shuffle; with ISA_HAS_SELECT, also lane_select. */
#ifndef ARCH_LANES_VECTOR_H
#define ARCH_LANES_VECTOR_H

#if defined(KERNEL_ISA_AVX512)
#include "arch/lanes_avx512.h"
#elif defined(KERNEL_ISA_AVX2)
#include "arch/lanes_avx2.h"
#elif defined(KERNEL_ISA_NEON)
#include "arch/lanes_neon.h"
#elif defined(KERNEL_ISA_VSX)
#include "arch/lanes_vsx.h"
#elif defined(KERNEL_ISA_QPX)
#include "arch/lanes_qpx.h"
#elif defined(KERNEL_ISA_SSE2)
#include "arch/lanes_sse2.h"
#else
#include "arch/lanes_generic.h"
#endif

enum { OWN_LANES = LANES, FIRST_LANE = 0 };
#define REACH(pointer) (pointer)
#define PARKING(name, count) strip name[count]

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

INLINE lane_words words_equal(lane_words w, int32_t n)
{
    return w == n;
}

#ifndef ISA_HAS_SELECT
INLINE lane lane_select(lane_words mask, lane a, lane b)
{
    return (lane)((mask & (lane_words)a) | (~mask & (lane_words)b));
}
#endif

INLINE bool lane_any(lane_words mask)
{
    int32_t any = 0;
    for (int i = 0; i < LANE_WORDS; i++)
        any |= mask[i];
    return any != 0;
}

INLINE lane_words words_load(const int32_t *table)
{
    lane_words w;
    memcpy(&w, table, sizeof w);
    return w;
}

INLINE int32_t words_get(lane_words w, int own)
{
    return w[own];
}

INLINE strip *strip_at(const void *data, int64_t n)
{
    return (strip *)data + n;
}

INLINE real *strip_number(const strip *s, int i, int own)
{
    return (real *)(s + i) + own;
}

INLINE lane strip_get(const strip *s, int i)
{
    return s[i];
}

INLINE lane strip_get_once(const strip *s, int i)
{
    return s[i];
}

INLINE void strip_set(strip *s, int i, lane a)
{
    s[i] = a;
}

INLINE lane *strips_open(const lane *scratch, strip *s, int count)
{
    (void)scratch, (void)count;
    return s;
}

INLINE void strips_close(const strip *s, const lane *opened, int count)
{
    (void)s, (void)opened, (void)count;
}

INLINE const strip *strip_shuffle(const strip *s, lane_words index)
{
    (void)index;
    return s;
}

INLINE lane lane_spread(lane a, const real *from, lane_words index)
{
    lane numbers;
    memcpy(&numbers, from, sizeof numbers);
    return lane_select(index >> 31, a, lane_shuffle(numbers, index));
}

/* The common counts are constants, which makes them one move. */
INLINE void lane_store_first(real *to, lane a, int count)
{
    if (count == LANES)
        memcpy(to, &a, sizeof a);
    else if (count == LANES / 2)
        memcpy(to, &a, sizeof a / 2);
    else
        memcpy(to, &a, count * sizeof(real));
}

INLINE void strips_prefetch(const strip *first, int count)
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
typedef double lane_of_doubles
    __attribute__((vector_size(2 * VECTOR_BYTES), aligned(VECTOR_BYTES)));

INLINE lane lane_narrow(const double *low, const double *high, double scale)
{
    lane_of_doubles wide;
    memcpy(&wide, low, VECTOR_BYTES);
    memcpy((char *)&wide + VECTOR_BYTES, high, VECTOR_BYTES);
    return __builtin_convertvector(wide * scale, lane);
}

INLINE void lane_add_widened(double *low, double *high, lane a, double scale)
{
    lane_of_doubles wide;
    memcpy(&wide, low, VECTOR_BYTES);
    memcpy((char *)&wide + VECTOR_BYTES, high, VECTOR_BYTES);
    wide += __builtin_convertvector(a, lane_of_doubles) * scale;
    memcpy(low, &wide, VECTOR_BYTES);
    memcpy(high, (char *)&wide + VECTOR_BYTES, VECTOR_BYTES);
}

INLINE lane_words lane_as_words(lane a)
{
    return (lane_words)a;
}

INLINE lane lane_as_real(lane_words w)
{
    return (lane)w;
}

INLINE lane lane_from_words(lane_words a)
{
    return __builtin_convertvector(a, lane);
}

INLINE lane_words lane_to_words(lane a)
{
    return __builtin_convertvector(a, lane_words);
}
#endif

#endif
