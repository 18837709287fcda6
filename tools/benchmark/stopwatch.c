#include "tools/benchmark/stopwatch.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_SAMPLES = 9, MOST_SAMPLES = 99 };
static const double sample_seconds = 0.01, seconds_for_each = 0.75;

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
    double round = 0, sample[count][MOST_SAMPLES];
    for (int k = 0; k < count; k++) {
        call(contexts[k]);
        call(contexts[k]); /* each of two halo buffers may have to grow */
        const double one = time_calls(p, call, contexts[k], 1);
        calls[k] = (int)ceil(sample_seconds / one);
        round += calls[k] * one;
    }
    const int samples =
        (int)fmax(FEWEST_SAMPLES, fmin(MOST_SAMPLES, count * seconds_for_each / round));
    for (int i = 0; i < samples; i++)
        for (int k = 0; k < count; k++)
            sample[k][i] = time_calls(p, call, contexts[k], calls[k]);
    for (int k = 0; k < count; k++) {
        qsort(sample[k], samples, sizeof **sample, ascending);
        seconds[k] = sample[k][samples / 2];
    }
}

double median_seconds(const program *p, task *call, void *context)
{
    double seconds;
    median_seconds_in_turn(&seconds, p, call, &context, 1);
    return seconds;
}
