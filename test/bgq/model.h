/* test/bgq/model.h: a software model of the calls that arch/ makes to Blue Gene/Q's SPI.
 *
 * The headers beside this one stand in for IBM's. Packets travel between the ranks of one host
 * through MPI, and time passes only in ppc_msync. The model takes every liberty that a network has:
 * packets arrive at once or late and in any order, and a source is read at any time before that. It
 * stops at what the hardware would answer with a fault or with wrong data.
 *
 * It has one memory order, the processor's, so it cannot show that a barrier is missing. */
#ifndef TEST_BGQ_MODEL_H
#define TEST_BGQ_MODEL_H

#include <stdint.h>

#include "arch/comm.h"
#include "arch/torus.h"

enum { MODEL_MAX_RANKS = 16 };

typedef struct {
    torus block;
    int corner[TORUS_DIMENSIONS], shape[TORUS_DIMENSIONS]; /* of the job in the block */
    int node_of_rank[MODEL_MAX_RANKS];                     /* numbered in the job's shape */
    int ranks_per_node;
    int free_fifos, free_entries; /* that MPI has left to each rank */
    int fifo_slots;               /* if not 0, a FIFO is full with so many descriptors */
    unsigned seed;
    bool tolerant; /* of misuse, which otherwise is printed and aborts */
} model_job;

/* What this rank has seen. */
typedef struct {
    int64_t packets, overtaken; /* received, and of those after one that was sent later */
    int64_t full_fifos;
    int longest_way;          /* of a put, in hops */
    const char *first_misuse; /* NULL if there was none */
} model_record;

/* Both are collective. Closing is a misuse while anything is allocated or under way. */
void model_open(const comm *ranks, model_job job);
model_record model_close(void);

/* Return when every put of the job has arrived. Collective. */
void model_settle(void);

#endif
