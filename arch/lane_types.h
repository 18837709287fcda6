/* arch/lane_types.h: the vector types of one precision; define VECTOR_BYTES first. */
#ifndef ARCH_LANE_TYPES_H
#define ARCH_LANE_TYPES_H

#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline))
#ifdef __clang__
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 32")
#endif
#define UNROLL_ON_DEVICE
#define ROLLED

enum { LANES = VECTOR_BYTES / sizeof(real), LANE_WORDS = VECTOR_BYTES / sizeof(int32_t) };

typedef real lane __attribute__((vector_size(VECTOR_BYTES)));
typedef lane strip;
typedef int32_t lane_words __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t lane_bits __attribute__((vector_size(VECTOR_BYTES)));

/* The index of a shuffle of words, for a little-endian processor that shuffles bytes. */
INLINE lane_words byte_index(lane_words index)
{
    return (index & (LANE_WORDS - 1)) * 0x04040404 + 0x03020100;
}

#endif
