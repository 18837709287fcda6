/* arch/lane_types.h: the vector types of one precision; define VECTOR_BYTES first. */
#ifndef ARCH_LANE_TYPES_H
#define ARCH_LANE_TYPES_H

#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))
#define OUT_OF_LINE static __attribute__((noinline))
#define UNROLL _Pragma("GCC unroll 32")

#ifdef KERNEL_DOUBLE
typedef double real;
#define BY_PRECISION(for_double, for_float) for_double
#else
typedef float real;
#define BY_PRECISION(for_double, for_float) for_float
#endif

enum { LANES = VECTOR_BYTES / sizeof(real), LANE_WORDS = VECTOR_BYTES / sizeof(int32_t) };

typedef real lane __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t lane_words __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t lane_bits __attribute__((vector_size(VECTOR_BYTES)));

#endif
