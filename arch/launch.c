#include "arch/launch.h"

#include <omp.h>
#include <stdlib.h>

#include "arch/device.h"

/* With fewer vectors than this to a thread, waking it costs more than it saves. */
enum { MIN_VECTORS_PER_THREAD = 16 };

/* The vectors between two calls for progress: some tens of microseconds of the hopping term. */
enum { PIECE_VECTORS = 128 };

static void run_in_pieces(transport *t, kernel_function *run, const void *args, kernel_range rest,
                          exact_sum *sums)
{
    while (t && rest.end - rest.begin > PIECE_VECTORS && !transport_progress(t)) {
        kernel_range piece = rest;
        piece.end = rest.begin += PIECE_VECTORS;
        run(args, piece, sums);
    }
    run(args, rest, sums);
}

void launch(const machine *on, kernel_variants kernel, precision_type precision, kernel_range range,
            const void *args, size_t bytes, exact_sum sums[KERNEL_MAX_SUMS])
{
    launch_during(NULL, on, kernel, precision, range, args, bytes, sums);
}

void launch_during(transport *t, const machine *on, kernel_variants kernel,
                   precision_type precision, kernel_range range, const void *args, size_t bytes,
                   exact_sum sums[KERNEL_MAX_SUMS])
{
    kernel_function *const run = kernel[on->isa][precision];
    if (on->device) {
        device_launch(on->device, run, args, bytes, range, sums);
        return;
    }
    const int64_t length = range.end - range.begin;
    if (on->threads == 1 || length < (range.costly ? 2 : 2 * MIN_VECTORS_PER_THREAD)) {
        run_in_pieces(t, run, args, range, sums);
        return;
    }

    /* Each thread has cache lines of its own. */
    struct {
        _Alignas(128) exact_sum sums[KERNEL_MAX_SUMS];
    } partial[on->threads];
    int team = 0;
#pragma omp parallel num_threads(on->threads)
    {
        const int thread = omp_get_thread_num(), threads = omp_get_num_threads();
        kernel_range share = range;
        share.begin = range.begin + length * thread / threads;
        share.end = range.begin + length * (thread + 1) / threads;
        if (thread == 0)
            team = threads;
        for (int k = 0; sums && k < KERNEL_MAX_SUMS; k++)
            partial[thread].sums[k] = (exact_sum){0};
        run_in_pieces(thread == 0 ? t : NULL, run, args, share, sums ? partial[thread].sums : NULL);
    }
    for (int thread = 0; sums && thread < team; thread++)
        for (int k = 0; k < KERNEL_MAX_SUMS; k++)
            exact_sum_merge(&sums[k], &partial[thread].sums[k]);
}

void launch_totals(const machine *on, exact_sum *sums, int count)
{
    machine_wait(on);
    comm_sum(on->ranks, sums, count);
}

double launch_total(const machine *on, exact_sum *sum)
{
    launch_totals(on, sum, 1);
    return exact_sum_value(sum);
}

const void *launch_lend(const machine *on, const void *data, size_t bytes)
{
    return on->device ? device_lend(on->device, data, bytes) : data;
}

void *launch_table(const machine *on, void *table, size_t bytes)
{
    if (!on->device)
        return table;
    void *copy = pool_take(device_pool(on->device), bytes);
    device_upload(on->device, copy, table, bytes);
    free(table);
    return copy;
}

void launch_table_free(const machine *on, const void *table)
{
    if (on->device)
        pool_give(device_pool(on->device), (void *)table);
    else
        free((void *)table);
}
