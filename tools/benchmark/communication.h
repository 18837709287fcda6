/* tools/benchmark/communication.h: what halos and global sums cost on several ranks. */
#ifndef TOOLS_BENCHMARK_COMMUNICATION_H
#define TOOLS_BENCHMARK_COMMUNICATION_H

#include "operators/hopping.h"
#include "tools/benchmark/stopwatch.h"

/* Print the time of a hop in each halo_mode. `there_and_back` makes two hops with H. */
void communication_time_hops(const program *p, hopping *H, const char *name, task *there_and_back,
                             void *context);
void communication_print_heading(const program *p);

/* Print the latency and bandwidth of an exchange, and the time of a global sum. */
void communication_time_network(const program *p);

#endif
