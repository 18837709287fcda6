#include "tools/benchmark/stopwatch.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 9 };
static const double sample_seconds = 0.05;

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The clock of the slowest rank, so that all ranks make the same number of calls. */
static double time_calls(const program *p, task *call, void *context, int calls)
{
    machine_wait(&p->lat->on);
    const double start = clock_seconds();
    for (int i = 0; i < calls; i++)
        call(context);
    machine_wait(&p->lat->on);
    return comm_max(p->ranks, clock_seconds() - start) / calls;
}

void median_seconds_in_turn(double *seconds, const program *p, task *call, void *const *contexts,
                            int count)
{
    int calls[count];
    double sample[count][SAMPLES];
    for (int k = 0; k < count; k++) {
        call(contexts[k]);
        call(contexts[k]); /* each of two halo buffers may have to grow */
        calls[k] = (int)ceil(sample_seconds / time_calls(p, call, contexts[k], 1));
    }
    for (int i = 0; i < SAMPLES; i++)
        for (int k = 0; k < count; k++)
            sample[k][i] = time_calls(p, call, contexts[k], calls[k]);
    for (int k = 0; k < count; k++) {
        qsort(sample[k], SAMPLES, sizeof **sample, ascending);
        seconds[k] = sample[k][SAMPLES / 2];
    }
}

double median_seconds(const program *p, task *call, void *context)
{
    double seconds;
    median_seconds_in_turn(&seconds, p, call, &context, 1);
    return seconds;
}
