#include "arch/exact_sum.h"

#include <float.h>
#include <math.h>

/* Bin n has the unit 2^(BIN_BITS (n - UNIT_BIN)). The range keeps every unit and shift normal. */
enum { BIN_BITS = 28, UNIT_BIN = 33, HIGHEST_BIN = 66, NOT_FINITE = HIGHEST_BIN + 1 };

static int unit_exponent(int64_t bin)
{
    return BIN_BITS * (int)(bin - UNIT_BIN);
}

sum_slicer exact_sum_slicer(double largest)
{
    /* Every term must round to zero in the bin above the top, so that its slices are the same
     * in the company of larger terms. */
    sum_slicer slicer = {.top = 0};
    if (!isfinite(largest))
        slicer.top = NOT_FINITE;
    else if (largest > 0)
        slicer.top = (ilogb(largest) + 1 - unit_exponent(0)) / BIN_BITS;
    slicer.top = slicer.top < 0 ? 0 : slicer.top > NOT_FINITE ? NOT_FINITE : slicer.top;

    slicer.shift[0] = ldexp(1.5, unit_exponent(slicer.top) + DBL_MANT_DIG - 1);
    for (int k = 1; k < SUM_BINS; k++)
        slicer.shift[k] = slicer.shift[k - 1] / (1 << BIN_BITS);
    return slicer;
}

void exact_sum_add_slices(exact_sum *sum, const sum_slicer *slicer, const double total[SUM_BINS])
{
    exact_sum part = {.top = isnan(total[0]) ? NOT_FINITE : slicer->top};
    if (part.top != NOT_FINITE)
        for (int k = 0; k < SUM_BINS; k++)
            part.bin[k] = (int64_t)(total[k] / (slicer->shift[k] / 0x1.8p52));
    exact_sum_merge(sum, &part);
}

void exact_sum_add(exact_sum *sum, double term)
{
    const sum_slicer slicer = exact_sum_slicer(fabs(term));
    double slice[SUM_BINS];
    exact_sum_slice(slice, &slicer, term);
    exact_sum_add_slices(sum, &slicer, slice);
}

void exact_sum_merge(exact_sum *sum, const exact_sum *other)
{
    const exact_sum *lower = sum->top < other->top ? sum : other;
    exact_sum merged = lower == sum ? *other : *sum;
    const int64_t gap = merged.top - lower->top;
    for (int64_t k = gap; k < SUM_BINS; k++)
        merged.bin[k] += lower->bin[k - gap];
    *sum = merged;
}

double exact_sum_value(const exact_sum *sum)
{
    if (sum->top == NOT_FINITE)
        return NAN;
    double value = 0;
    for (int k = 0; k < SUM_BINS; k++)
        value = value * (1 << BIN_BITS) + (double)sum->bin[k];
    return ldexp(value, unit_exponent(sum->top - SUM_BINS + 1));
}
