/* arch/instruction_sets.h: the sets that the kernels are compiled for.
 *
 * The lists call X(name, bytes in a vector, the processor has it, ...), slowest first. configure
 * reads FOR_EACH_CPU. A new set also needs its flags in kernels.mk, and its lanes in
 * lanes_vector.h.
 *
 * Two macros serve to test a set's lanes on a processor that lacks it. STAND_IN_FOR_AVX512 gives
 * the generic lanes that width, and STAND_IN_FOR_QPX builds the plain C of lanes_qpx.h. */
#ifndef ARCH_INSTRUCTION_SETS_H
#define ARCH_INSTRUCTION_SETS_H

// clang-format off
#if defined(STAND_IN_FOR_AVX512)
#define GENERIC_VECTOR_BYTES 64
#define FOR_EACH_OWN_SET(X, ...)
#elif defined(STAND_IN_FOR_QPX) || (defined(__bgq__) && defined(__clang__))
#define CPU_HAS_INTEGER_VECTORS false
#define FOR_EACH_OWN_SET(X, ...) X(qpx, 32, true, __VA_ARGS__)
#elif defined(__x86_64__)
#define CPU_HAS __builtin_cpu_supports
#define FOR_EACH_OWN_SET(X, ...)                                \
    X(sse2, 16, true, __VA_ARGS__)                              \
    X(avx2, 32, CPU_HAS("avx2") && CPU_HAS("fma"), __VA_ARGS__) \
    X(avx512, 64, CPU_HAS("avx512f") && CPU_HAS("avx512dq"), __VA_ARGS__)
#elif defined(__AARCH64EL__) && defined(__ARM_NEON)
#define FOR_EACH_OWN_SET(X, ...) X(neon, 16, true, __VA_ARGS__)
#elif defined(__LITTLE_ENDIAN__) && defined(__POWER8_VECTOR__)
#define FOR_EACH_OWN_SET(X, ...) X(vsx, 16, true, __VA_ARGS__)
#else
#define FOR_EACH_OWN_SET(X, ...)
#endif

#ifndef GENERIC_VECTOR_BYTES
#define GENERIC_VECTOR_BYTES 16
#endif
#ifndef CPU_HAS_INTEGER_VECTORS
#define CPU_HAS_INTEGER_VECTORS true
#endif

#define FOR_EACH_CPU(X, ...)                            \
    X(generic, GENERIC_VECTOR_BYTES, true, __VA_ARGS__) \
    FOR_EACH_OWN_SET(X, __VA_ARGS__)

enum { DEVICE_VECTOR_BYTES = 128 };
#ifdef HAVE_CUDA
#define FOR_EACH_GPU(X, ...) X(cuda, DEVICE_VECTOR_BYTES, true, __VA_ARGS__)
#else
#define FOR_EACH_GPU(X, ...)
#endif

#define FOR_EACH_ISA(X, ...)                            \
    FOR_EACH_CPU(X, __VA_ARGS__)                        \
    X(emulated, DEVICE_VECTOR_BYTES, true, __VA_ARGS__) \
    FOR_EACH_GPU(X, __VA_ARGS__)
// clang-format on

#endif
