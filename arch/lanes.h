/* arch/lanes.h: what kernels compute with. Only kernel sources include this.
 *
 * A `strip` is one number of each of the LANES sites of a vector, as it lies in memory. A `lane` is
 * the part of a strip that one thread holds: all of it on a CPU (lanes_vector.h), and one site's
 * number on a device (lanes_thread.h). Those are the OWN_LANES sites from FIRST_LANE on.
 *
 * The build defines one KERNEL_ISA_* and one of KERNEL_DOUBLE, KERNEL_SINGLE and KERNEL_HALF, and
 * forbids the compiler to contract: each fused multiply-add is written out, so that a site gives
 * the same bits through every path of a kernel. Both kinds of lane have:
 *
 *   lane_of(x), lane_abs(a), lane_log(a), lane_sqrt(a)
 *   lane_max(a, b)                           on a CPU, NaN if b is
 *   lane_fma(a, b, c), lane_fnma(a, b, c)    a b + c, and c - a b
 *   lane_above(a, b), words_equal(w, n)      masks, whose words have all bits set or none
 *   lane_select(mask, a, b), lane_any(mask)
 *   lane_as_words(a), lane_as_real(w)        the same bits
 *   lane_to_words(a), lane_from_words(w)     the same values, rounded towards zero; below double
 *   words_load(table), words_get(w, own)     the table has an entry for each word of a strip
 *
 *   strip_at(data, n)                        strip n of a field
 *   strip_get(s, i), strip_set(s, i, a)
 *   strip_get_once(s, i)                     with the advice that a cache need not keep it
 *   strip_number(s, i, own)                  the address of one site's number
 *   strips_open(scratch, s, count)           as an array of lanes, which may be in `scratch`
 *   strips_close(s, opened, count)           make changes to that array last
 *   strips_prefetch(s, count)
 *   PARKING(name, count)                     declares strips to keep what registers cannot
 *   REACH(table)                             the pointer to read any other memory through
 *
 * A shuffle gives 32-bit word i the word index[i]; high bits of the index are ignored. A device
 * does it in the address and a CPU in registers, so a kernel calls both strip_shuffle(s, index)
 * and, on whatever it has made of those numbers site by site, lane_shuffle(a, index).
 *
 *   lane_store_first(to, a, count)           the first sites' numbers, side by side
 *   lane_spread(a, from, index)              such numbers, shuffled; a where the index is negative
 *   lane_narrow(low, high, scale)            from the two strips of doubles that cover these sites
 *   lane_add_widened(low, high, a, scale)    to them; they are one if the high lanes are spare
 */
#ifndef ARCH_LANES_H
#define ARCH_LANES_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef KERNEL_DOUBLE
typedef double real;
#define BY_PRECISION(for_double, for_float) for_double
#else
typedef float real;
#define BY_PRECISION(for_double, for_float) for_float
#endif

#if defined(KERNEL_ISA_CUDA) || defined(KERNEL_ISA_EMULATED)
#define ON_DEVICE 1
#include "arch/lanes_thread.h"
#else
#define ON_DEVICE 0
#include "arch/lanes_vector.h"
#endif

INLINE const lane *strips_view(lane *scratch, const strip *s, int count)
{
    return strips_open(scratch, (strip *)s, count);
}

INLINE void strips_load(lane *to, const strip *from, int count)
{
    UNROLL
    for (int i = 0; i < count; i++)
        to[i] = strip_get(from, i);
}

INLINE void strips_store(strip *to, const lane *from, int count)
{
    UNROLL
    for (int i = 0; i < count; i++)
        strip_set(to, i, from[i]);
}

INLINE void strips_copy(strip *__restrict__ to, const strip *__restrict__ from, int count)
{
    for (int i = 0; i < count; i++)
        strip_set(to, i, strip_get(from, i));
}

INLINE void strips_zero(strip *to, int count)
{
    for (int i = 0; i < count; i++)
        strip_set(to, i, lane_of(0));
}

#endif
