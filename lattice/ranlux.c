#include "lattice/ranlux.h"

#include <assert.h>
#include <stdbool.h>

enum { DIGITS = RANLUX_DIGITS, SHORT_LAG = 5, DIGIT_BITS = 48, WORD_BITS = 24 };
static const int64_t digit_mask = ((int64_t)1 << DIGIT_BITS) - 1;

__extension__ typedef __int128 column;

/* Returns what is carried out of the highest digit. */
static column propagate_carries(column *sum)
{
    column carry = 0;
    for (int k = 0; k < DIGITS; k++) {
        carry += sum[k];
        sum[k] = carry & digit_mask;
        carry >>= DIGIT_BITS;
    }
    return carry;
}

/* The sum of digits of any size and sign, modulo m, by b^12 = b^5 - 1. It is below b^12, and so
 * below m but for a chance of 2^-336. */
static ranlux_number reduce(column *sum)
{
    for (column carry = propagate_carries(sum); carry != 0; carry = propagate_carries(sum)) {
        sum[SHORT_LAG] += carry;
        sum[0] -= carry;
    }
    ranlux_number n;
    for (int k = 0; k < DIGITS; k++)
        n.digit[k] = (int64_t)sum[k];
    return n;
}

static ranlux_number multiply(const ranlux_number *a, const ranlux_number *b)
{
    column sum[2 * DIGITS - 1];
#pragma GCC unroll 23
    for (int k = 0; k < 2 * DIGITS - 1; k++) {
        column products = 0;
#pragma GCC unroll 12
        for (int i = 0; i < DIGITS; i++)
            if (k - i >= 0 && k - i < DIGITS)
                products += (column)a->digit[i] * b->digit[k - i];
        sum[k] = products;
    }
    for (int k = 2 * DIGITS - 2; k >= DIGITS; k--) {
        sum[k - DIGITS + SHORT_LAG] += sum[k];
        sum[k - DIGITS] -= sum[k];
    }
    return reduce(sum);
}

/* The y whose fraction -y / m begins with these digits, with no borrow after them. */
static ranlux_number state_from(const int64_t *digit)
{
    column sum[DIGITS];
    for (int k = 0; k < DIGITS; k++)
        sum[k] = (k >= SHORT_LAG ? digit[k - SHORT_LAG] : 0) - digit[k];
    return reduce(sum);
}

/* The inverse of state_from. */
static void digits_from(double *out, const ranlux_number *y)
{
    int64_t digit[DIGITS], carry = 0;
    for (int k = 0; k < DIGITS; k++) {
        carry += (k >= SHORT_LAG ? digit[k - SHORT_LAG] : 0) - y->digit[k];
        digit[k] = carry & digit_mask;
        carry >>= DIGIT_BITS;
        out[k * RANLUX_COPIES] = (double)digit[k] * 0x1p-48;
    }
}

/* The next 24 bits of the seeding sequence, b[n + 31] = b[n] xor b[n + 18]. */
static int64_t next_seed_word(uint32_t *bits)
{
    int64_t word = 0;
    for (int i = 0; i < WORD_BITS; i++) {
        word = word << 1 | (*bits & 1);
        *bits = *bits >> 1 | ((*bits ^ *bits >> 18) & 1) << 30;
    }
    return word;
}

/* The two precisions complement opposite words of the seed. */
static void start(ranlux *generator, uint32_t seed, int luxury, bool single)
{
    assert(seed >= 1 && seed <= INT32_MAX && (luxury == 1 || luxury == 2));
    for (int copy = 0; copy < RANLUX_COPIES; copy++) {
        int64_t digit[DIGITS] = {0};
        for (int k = 0; k < 2 * DIGITS; k++) {
            const int64_t flip = (k % RANLUX_COPIES == copy) != single ? 0 : (1 << WORD_BITS) - 1;
            digit[k / 2] |= (next_seed_word(&seed) ^ flip) << WORD_BITS * (k % 2);
        }
        generator->state[copy] = state_from(digit);
    }

    column inverse_base[DIGITS] = {[SHORT_LAG - 1] = 1, [DIGITS - 1] = -1};
    const ranlux_number step = reduce(inverse_base);
    static const int block_steps[] = {109, 202, 397};
    ranlux_number *jump = generator->jump;
    jump[0] = step;
    for (int steps = 1; steps < block_steps[luxury - single]; steps++)
        jump[0] = multiply(&jump[0], &step);
    for (int k = 1; k < 64; k++)
        jump[k] = multiply(&jump[k - 1], &jump[k - 1]);
    generator->block = 0;
}

void ranlux_start(ranlux *generator, uint32_t seed, int luxury)
{
    start(generator, seed, luxury, false);
}

static void move_to(ranlux *generator, uint64_t block)
{
    assert(block > generator->block);
    for (int copy = 0; copy < RANLUX_COPIES; copy++) {
        ranlux_number *y = &generator->state[copy];
        for (uint64_t ahead = block - generator->block; ahead != 0; ahead &= ahead - 1)
            *y = multiply(y, &generator->jump[__builtin_ctzll(ahead)]);
        digits_from(generator->output + copy, y);
    }
    generator->block = block;
}

void ranlux_read(ranlux *generator, uint64_t position, double *out, int count)
{
    for (int i = 0; i < count; i++, position++) {
        const uint64_t block = position / RANLUX_BLOCK + 1; /* the seed itself is block 0 */
        if (block != generator->block)
            move_to(generator, block);
        out[i] = generator->output[position % RANLUX_BLOCK];
    }
}

/* Each digit gives two numbers: the low halves of all copies come first, and then the high ones. */
float ranlux_single(uint32_t seed, int luxury, uint64_t position)
{
    ranlux generator;
    double digit;
    const uint64_t group = position / RANLUX_COPIES;
    start(&generator, seed, luxury, true);
    ranlux_read(&generator, group / 2 * RANLUX_COPIES + position % RANLUX_COPIES, &digit, 1);
    const int64_t half = (int64_t)(digit * 0x1p48) >> group % 2 * WORD_BITS;
    return (float)(half & ((1 << WORD_BITS) - 1)) * 0x1p-24F;
}
