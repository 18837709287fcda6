/* invert/propagator.h: making one propagator file. */
#ifndef INVERT_PROPAGATOR_H
#define INVERT_PROPAGATOR_H

#include "input/program.h"
#include "operators/hopping.h"

typedef struct {
    int64_t total, settled; /* solves in the run, and those done, skipped or given up */
    int64_t timed;
    double seconds; /* of the timed ones */
} progress;

typedef struct {
    int configuration;
    const gauge_header *gauge;
    hopping *H;
    int op; /* its position in the input */
    int first_index, last_index;
} propagator_job;

/* The solves that an operator makes for each index. */
int propagator_solves(const operator_description *op);

void propagator_show_heading(const program *p);

/* Solve and write, unless the same file is there already. The file appears only if every solve
 * converges, and a different one is never replaced. */
bool propagator_make(program *p, const propagator_job *job, progress *so_far, failure *why);

#endif
