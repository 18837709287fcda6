/* arch/exact_sum.h: sums whose bits do not depend on the order or grouping of their terms.
 *
 * The exponent range is cut into fixed bins, each term into its slices in those bins, and the
 * slices are added as integers (Demmel and Nguyen, IEEE Trans. Comput. 64 (2015) 2060). Only the
 * highest SUM_BINS bins that any term reaches are kept: 83 bits or more below the largest term.
 * A sum holds 2^36 terms. */
#ifndef ARCH_EXACT_SUM_H
#define ARCH_EXACT_SUM_H

#include <stdint.h>

enum { SUM_BINS = 4 };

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

static inline void exact_sum_slice(double slice[SUM_BINS], const sum_slicer *slicer, double term)
{
#pragma GCC unroll 4
    for (int k = 0; k < SUM_BINS; k++) {
        slice[k] = (term + slicer->shift[k]) - slicer->shift[k];
        term -= slice[k];
    }
}

/* The slicer for terms that are no larger in magnitude than `largest`. */
sum_slicer exact_sum_slicer(double largest);

/* Add the totals of the slices of up to 2^24 terms; up to there, doubles add them exactly. */
void exact_sum_add_slices(exact_sum *sum, const sum_slicer *slicer, const double total[SUM_BINS]);

/* One term; far slower than a batch. */
void exact_sum_add(exact_sum *sum, double term);

void exact_sum_merge(exact_sum *sum, const exact_sum *other);

/* NaN if any term was NaN or beyond 1e280. */
double exact_sum_value(const exact_sum *sum);

#endif
