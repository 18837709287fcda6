/* arch/comm.h: the ranks of a run. comm_mpi.c and comm_serial.c implement it.
 * Everything but comm_rank and comm_size is collective. Call outside parallel regions. */
#ifndef ARCH_COMM_H
#define ARCH_COMM_H

#include <stddef.h>
#include <stdint.h>

#include "arch/exact_sum.h"
#include "arch/failure.h"

typedef struct comm comm;

/* All ranks of the job; once in a process. */
comm *comm_open(int *argc, char ***argv);

/* The same, asking that other threads may use comms of their own; that can slow messages down. */
comm *comm_open_for_threads(int *argc, char ***argv);
bool comm_allows_threads(const comm *ranks);

/* The first `size` ranks of `all`; NULL on the others. */
comm *comm_subset(const comm *all, int size);

void comm_close(comm *ranks);

int comm_rank(const comm *ranks);
int comm_size(const comm *ranks);

/* The processors that this rank can use without taking them from the others on its node. */
int comm_processor_share(const comm *ranks);

/* How many lower ranks on this node give the same key. */
int comm_place_on_node(const comm *ranks, uint64_t key);

/* For each rank, the lowest rank on its node. To be given to free(). */
int *comm_nodes(const comm *ranks);

/* From now on, ranks that give different parts count as on different nodes. */
void comm_divide_nodes(comm *ranks, int part);

/* Whether MPI can read and write a GPU's memory. Not collective. */
bool comm_reaches_gpu(void);

/* Copy from rank 0 to all. */
void comm_broadcast(const comm *ranks, void *data, size_t bytes);

/* True if `ok` on every rank. Otherwise all get the failure of the lowest rank that has one. */
bool comm_agree(const comm *ranks, bool ok, failure *why);

/* Combine over the ranks, in place. */
void comm_sum(const comm *ranks, exact_sum *sums, int count);
void comm_xor(const comm *ranks, uint32_t *words, int count);

double comm_max(const comm *ranks, double value);

/* Sends to one rank and receives from another. Sizes are multiples of 8. */
typedef struct {
    int to, from;
    const void *send;
    void *receive;
    size_t send_bytes, receive_bytes;
} comm_transfer;

/* Only the ranks named take part. Halos have arch/transport.h. */
void comm_swap(const comm *ranks, comm_transfer t);

#endif
