/* arch/launch.h: running a site kernel over vectors of sites.
 *
 * A kernel `name` has arguments `name_args`. It is defined with KERNEL (arch/kernel.h) in a file
 * that is compiled once for each instruction set and precision. The file that launches it says
 * KERNEL_VARIANTS(name) to collect the results in a table; for a kernel that exists only in double
 * precision, or only below it, DOUBLE_KERNEL_VARIANTS or FLOAT_KERNEL_VARIANTS. */
#ifndef ARCH_LAUNCH_H
#define ARCH_LAUNCH_H

#include "arch/machine.h"

enum { KERNEL_MAX_SUMS = 2 };

typedef struct {
    int64_t begin, end;
    const uint32_t *list; /* if not NULL, the kernel gets list[i] in place of i */
    int live_lanes;       /* the others are spare, and stay out of sums; 0 if none is known to be */
    bool costly;          /* each one is worth waking a thread for */
} kernel_range;

typedef void kernel_function(const void *args, kernel_range range, void *sums);
typedef kernel_function *const kernel_variants[ISA_COUNT][PRECISIONS];

/* Share the range among the threads, or hand it to the device, where kernels run later but in
 * order. Unless `sums` is NULL, this rank's terms go to it; it must last until launch_totals. */
void launch(const machine *on, kernel_variants kernel, precision_type precision, kernel_range range,
            const void *args, size_t bytes, exact_sum sums[KERNEL_MAX_SUMS]);

/* The same while an exchange is under way. Most MPIs move data only when they are called, so on the
 * processor one thread calls transport_progress between pieces of its share. */
void launch_during(transport *t, const machine *on, kernel_variants kernel,
                   precision_type precision, kernel_range range, const void *args, size_t bytes,
                   exact_sum sums[KERNEL_MAX_SUMS]);

/* launch, with the arguments in a variable or as initialisers; the compiler checks both. */
#define LAUNCH_WITH(name, on, precision, range, sums, args)                    \
    launch(on, name##_variants, precision, range, (const name##_args *){args}, \
           sizeof(name##_args), sums)
#define LAUNCH(name, on, precision, range, sums, ...) \
    LAUNCH_WITH(name, on, precision, range, sums, (&(const name##_args){__VA_ARGS__}))

/* Finish sums over all ranks; or one, and return its value. Collective. */
void launch_totals(const machine *on, exact_sum *sums, int count);
double launch_total(const machine *on, exact_sum *sum);

/* The host's bytes, for the next kernel to read. They must last until its launch returns. */
const void *launch_lend(const machine *on, const void *data, size_t bytes);

/* Hand a table from NEW over to the kernels. The host may read it no more. */
void *launch_table(const machine *on, void *table, size_t bytes);
void launch_table_free(const machine *on, const void *table);

#define DECLARE_VARIANTS(isa, bytes, available, name) \
    kernel_function name##_##isa##_double, name##_##isa##_single, name##_##isa##_half;
#define LIST_VARIANTS(isa, bytes, available, name) \
    {name##_##isa##_double, name##_##isa##_single, name##_##isa##_half},
#define LIST_DOUBLE_VARIANT(isa, bytes, available, name) {name##_##isa##_double},
#define LIST_FLOAT_VARIANTS(isa, bytes, available, name) \
    {NULL, name##_##isa##_single, name##_##isa##_half},

#define VARIANT_TABLE(name, LIST)        \
    FOR_EACH_ISA(DECLARE_VARIANTS, name) \
    static kernel_variants name##_variants = {FOR_EACH_ISA(LIST, name)}
#define KERNEL_VARIANTS(name) VARIANT_TABLE(name, LIST_VARIANTS)
#define DOUBLE_KERNEL_VARIANTS(name) VARIANT_TABLE(name, LIST_DOUBLE_VARIANT)
#define FLOAT_KERNEL_VARIANTS(name) VARIANT_TABLE(name, LIST_FLOAT_VARIANTS)

#endif
