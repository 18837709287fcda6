/* lattice/ranlux.h: the stream of Luescher's double-precision RANLUX, with random access.
 *
 * Subtracting with borrow in base b = 2^48, with lags 12 and 5, writes out the b-adic digits of a
 * fraction y / m, where m = b^12 - b^5 + 1; a step multiplies y by 1 / b modulo m (Tezuka, L'Ecuyer
 * and Couture, ACM TOMACS 3 (1993) 315). So one multiplication passes all the numbers that the
 * luxury level discards, and a few reach any position. Nothing here is collective. */
#ifndef LATTICE_RANLUX_H
#define LATTICE_RANLUX_H

#include <stdint.h>

enum { RANLUX_DIGITS = 12, RANLUX_COPIES = 4, RANLUX_BLOCK = RANLUX_DIGITS * RANLUX_COPIES };

typedef struct {
    int64_t digit[RANLUX_DIGITS]; /* least significant first */
} ranlux_number;

typedef struct {
    ranlux_number jump[64]; /* over 2^k blocks */
    ranlux_number state[RANLUX_COPIES];
    uint64_t block; /* the number of blocks passed */
    double output[RANLUX_BLOCK];
} ranlux;

/* The seed is from 1 to 2^31 - 1, and luxury 1 or 2. */
void ranlux_start(ranlux *generator, uint32_t seed, int luxury);

/* Outputs number `position`, counted from 0, and on, in [0, 1). Positions only move forward. */
void ranlux_read(ranlux *generator, uint64_t position, double *out, int count);

/* One output of the single-precision generator. */
float ranlux_single(uint32_t seed, int luxury, uint64_t position);

#endif
