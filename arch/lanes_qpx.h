/* arch/lanes_qpx.h: lane primitives for the QPX of Blue Gene/Q, with clang up to version 11.
 *
 * A register holds four doubles; it also holds floats four at a time, so their lane takes two.
 * There are no integer vectors. Nothing emulates QPX, so all but quad_permute is plain C, which the
 * tests run on another big-endian processor. */
#ifndef ARCH_LANES_QPX_H
#define ARCH_LANES_QPX_H

#define ISA_NAME qpx
#define VECTOR_BYTES 32
#include "arch/lane_types.h"
#include "arch/lanes_plain.h"

#ifdef __clang__
#define FUSED _Pragma("STDC FP_CONTRACT ON")
#else
#define FUSED
#endif

INLINE lane lane_fma(lane a, lane b, lane c)
{
    FUSED return a * b + c;
}

INLINE lane lane_fnma(lane a, lane b, lane c)
{
    FUSED return -(a * b - c);
}

enum { QUAD = 4, QUADS = LANES / QUAD, NUMBER_WORDS = LANE_WORDS / LANES };
typedef real quad __attribute__((vector_size(QUAD * sizeof(real))));
typedef union {
    lane whole;
    quad part[QUADS];
} lane_in_quads;

/* Number i is that at place[i] among the eight of a and b. */
INLINE quad quad_permute(quad a, quad b, const int place[QUAD])
{
    quad to = {0};
#if defined(__bgq__) && defined(__clang__)
    /* qvgpci makes the control numbers for four places, each an octal digit. */
    typedef double controls __attribute__((vector_size(VECTOR_BYTES)));
    controls in_a, in_b, control = {0};
    __asm__("qvgpci %0, %1" : "=d"(in_a) : "i"(00123));
    __asm__("qvgpci %0, %1" : "=d"(in_b) : "i"(04567));
    UNROLL
    for (int i = 0; i < QUAD; i++)
        control[i] = __builtin_shufflevector(in_a, in_b, 0, 1, 2, 3, 4, 5, 6, 7)[place[i]];
    __asm__("qvfperm %0, %1, %2, %3" : "=d"(to) : "d"(a), "d"(b), "d"(control));
#else
    const quad both[] = {a, b};
    UNROLL
    for (int i = 0; i < QUAD; i++)
        to[i] = ((const real *)both)[place[i]];
#endif
    return to;
}

INLINE lane lane_shuffle(lane a, lane_words index)
{
    lane_in_quads from = {a}, to;
    UNROLL
    for (int q = 0; q < QUADS; q++) {
        int place[QUAD];
        UNROLL
        for (int i = 0; i < QUAD; i++)
            place[i] = (index[(q * QUAD + i) * NUMBER_WORDS] & (LANE_WORDS - 1)) / NUMBER_WORDS;
        to.part[q] = quad_permute(from.part[0], from.part[QUADS - 1], place);
    }
    return to.whole;
}

/* Masking would take each number through memory to the integer unit and back. */
#define ISA_HAS_SELECT
INLINE lane lane_select(lane_words mask, lane a, lane b)
{
    lane_in_quads chosen = {a}, other = {b};
    UNROLL
    for (int q = 0; q < QUADS; q++) {
        int place[QUAD];
        UNROLL
        for (int i = 0; i < QUAD; i++)
            place[i] = i + (~mask[(q * QUAD + i) * NUMBER_WORDS] & QUAD);
        chosen.part[q] = quad_permute(chosen.part[q], other.part[q], place);
    }
    return chosen.whole;
}

#endif
