/* test/digest.h: all bits of a computation's results, in a number that no partition changes. */
#ifndef TEST_DIGEST_H
#define TEST_DIGEST_H

#include "test/computations.h"

typedef struct {
    bool ran, failed;
    uint32_t bits[2];
} outcome;

/* Collective. */
outcome digest_of(const computation *work, machine on, coordinates extent, coordinates grid);

#endif
