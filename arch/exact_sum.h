/* arch/exact_sum.h: sums whose bits do not depend on the order or grouping of their terms.
 *
 * The exponent range is cut into fixed bins, each term into its slices in those bins, and the
 * slices are added as integers (Demmel and Nguyen, IEEE Trans. Comput. 64 (2015) 2060). Only the
 * highest SUM_BINS bins that any term reaches are kept: 83 bits or more below the largest term.
 * A sum holds 2^36 terms. */
#ifndef ARCH_EXACT_SUM_H
#define ARCH_EXACT_SUM_H

#include <float.h>
#include <stdint.h>
#include <string.h>

#include "arch/anywhere.h"

/* Bin n has the unit 2^(SUM_BIN_BITS (n - SUM_UNIT_BIN)). The range keeps every unit and shift
 * normal. The bin above the highest marks a sum that is not finite. */
enum { SUM_BINS = 4, SUM_BIN_BITS = 28, SUM_UNIT_BIN = 33, SUM_NOT_FINITE = 67 };

/* All zero is the empty sum. */
typedef struct {
    int64_t top;           /* the number of the highest bin kept */
    int64_t bin[SUM_BINS]; /* from that one down, each in its own unit */
} exact_sum;

/* Adding and then subtracting shift[k] rounds a number to the unit of bin top - k. */
typedef struct {
    int top;
    double shift[SUM_BINS];
} sum_slicer;

#ifndef __CUDACC__
static inline void exact_sum_slice(double slice[SUM_BINS], const sum_slicer *slicer, double term)
{
#ifndef __clang__
#pragma GCC unroll 4
#endif
    for (int k = 0; k < SUM_BINS; k++) {
        slice[k] = (term + slicer->shift[k]) - slicer->shift[k];
        term -= slice[k];
    }
}
#endif

/* The same slices, each in its bin's unit: the low word of the shifted number. */
ANYWHERE void exact_sum_units(int32_t units[SUM_BINS], const sum_slicer *slicer, double term)
{
    for (int k = 0; k < SUM_BINS; k++) {
        const double shifted = term + slicer->shift[k];
        uint64_t bits;
        memcpy(&bits, &shifted, sizeof bits);
        units[k] = (int32_t)(uint32_t)bits;
        term -= shifted - slicer->shift[k];
    }
}

enum { DOUBLE_BIAS = DBL_MAX_EXP - 1, DOUBLE_FRACTION_BITS = DBL_MANT_DIG - 1 };

/* The highest bin that a term reaches. It rounds to zero in the next, so its slices are the same in
 * the company of larger terms. */
ANYWHERE int exact_sum_top_for(double term)
{
    uint64_t bits;
    memcpy(&bits, &term, sizeof bits);
    const int exponent = (int)(bits << 1 >> (DOUBLE_FRACTION_BITS + 1)) - DOUBLE_BIAS;
    const int top = (exponent + 1 + SUM_BIN_BITS * SUM_UNIT_BIN) / SUM_BIN_BITS;
    return top < 0 ? 0 : top > SUM_NOT_FINITE ? SUM_NOT_FINITE : top;
}

/* A shift is 1.5 times the power of two whose last digit is the unit. */
ANYWHERE sum_slicer exact_sum_slicer(int top)
{
    sum_slicer slicer;
    slicer.top = top;
    for (int k = 0; k < SUM_BINS; k++) {
        const int exponent = SUM_BIN_BITS * (top - k - SUM_UNIT_BIN) + DOUBLE_FRACTION_BITS;
        const uint64_t bits = (uint64_t)(2 * (exponent + DOUBLE_BIAS) + 1)
                              << (DOUBLE_FRACTION_BITS - 1);
        memcpy(&slicer.shift[k], &bits, sizeof bits);
    }
    return slicer;
}

/* Add the totals of the slices of up to 2^24 terms; up to there, doubles add them exactly. */
void exact_sum_add_slices(exact_sum *sum, const sum_slicer *slicer, const double total[SUM_BINS]);

/* One term; far slower than a batch. */
void exact_sum_add(exact_sum *sum, double term);

void exact_sum_merge(exact_sum *sum, const exact_sum *other);

/* A sum that keeps every bin, so that many threads can add to it at once. All zero is empty. */
typedef struct {
    int64_t top, bin[SUM_NOT_FINITE + SUM_BINS];
} wide_sum;

ANYWHERE int64_t *wide_sum_bin(wide_sum *sum, int64_t top, int k)
{
    return &sum->bin[top + SUM_BINS - 1 - k];
}

void exact_sum_add_wide(exact_sum *sum, wide_sum *other);

/* NaN if any term was NaN or beyond 1e280. */
double exact_sum_value(const exact_sum *sum);

#endif
