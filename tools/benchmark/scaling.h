/* tools/benchmark/scaling.h: the time of an iteration of CG on many nodes, from its arithmetic on
 * one. doc/scaling.md has the formula. Times are in seconds. */
#ifndef TOOLS_BENCHMARK_SCALING_H
#define TOOLS_BENCHMARK_SCALING_H

typedef struct {
    int nodes;
    double latency, bandwidth; /* the latter in bytes a second that leave a node */
} network;

typedef struct {
    double seconds; /* on one node, with the packing and reading of ghosts */
    int sums;
    double bulk_seconds, bytes; /* of one hop: what can hide a transfer, and what leaves the node */
} iteration_work;

typedef struct {
    double halos, sums; /* waited for */
    double total;
} iteration_time;

iteration_time scaling_predict(iteration_work work, network net);

#endif
