/* tools/benchmark/workload.h: the links, source and quarks that are timed. */
#ifndef TOOLS_BENCHMARK_WORKLOAD_H
#define TOOLS_BENCHMARK_WORKLOAD_H

#include "input/program.h"
#include "operators/dirac.h"

typedef struct {
    field *links, *source; /* the source is on the odd sites */
    hopping *H;
    dirac twisted, twisted_clover; /* as Q */
} workload;

workload workload_new(const program *p);
void workload_release(const workload *w);

#endif
