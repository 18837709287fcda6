/* tools/benchmark/stopwatch.h: the time of a collective call. */
#ifndef TOOLS_BENCHMARK_STOPWATCH_H
#define TOOLS_BENCHMARK_STOPWATCH_H

#include "input/program.h"

typedef void task(void *context);

/* Of one call, from about a second of them. All ranks get the same number. */
double median_seconds(const program *p, task *call, void *context);

/* The same for each context. Their samples take turns, so that a drift of the machine hits all. */
void median_seconds_in_turn(double *seconds, const program *p, task *call, void *const *contexts,
                            int count);

#endif
