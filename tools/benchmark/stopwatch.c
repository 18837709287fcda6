#include "tools/benchmark/stopwatch.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 9 };
static const double sample_seconds = 0.05;

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The clock of rank 0, so that all ranks make the same number of calls. */
static double time_calls(const program *p, task *call, void *context, int calls)
{
    machine_wait(&p->lat->on);
    const double start = clock_seconds();
    for (int i = 0; i < calls; i++)
        call(context);
    machine_wait(&p->lat->on);
    double seconds = clock_seconds() - start;
    comm_broadcast(p->ranks, &seconds, sizeof seconds);
    return seconds / calls;
}

double median_seconds(const program *p, task *call, void *context)
{
    call(context);
    const int calls = (int)ceil(sample_seconds / time_calls(p, call, context, 1));
    double sample[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        sample[i] = time_calls(p, call, context, calls);
    qsort(sample, SAMPLES, sizeof *sample, ascending);
    return sample[SAMPLES / 2];
}
