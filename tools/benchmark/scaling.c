#include "tools/benchmark/scaling.h"

#include <math.h>

enum { HOPS_IN_AN_ITERATION = 4 };

/* A global sum doubles its reach in each step. */
iteration_time scaling_predict(iteration_work work, network net)
{
    const double transfer = work.bytes > 0 ? net.latency + work.bytes / net.bandwidth : 0;
    const double halos = HOPS_IN_AN_ITERATION * fmax(transfer - work.bulk_seconds, 0);
    const double sums = work.sums * ceil(log2(net.nodes)) * net.latency;
    return (iteration_time){halos, sums, work.seconds + halos + sums};
}
