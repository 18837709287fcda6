/* A job of one rank, which has nothing to combine and no neighbours. */
#include "arch/comm.h"

#include <assert.h>
#include <omp.h>
#include <stdlib.h>

#include "arch/memory.h"

struct comm {
    int rank;
};

comm *comm_open(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    return NEW(comm, 1);
}

comm *comm_open_for_threads(int *argc, char ***argv)
{
    return comm_open(argc, argv);
}

bool comm_allows_threads(const comm *ranks)
{
    (void)ranks;
    return true;
}

comm *comm_subset(const comm *all, int size)
{
    return all->rank < size ? NEW(comm, 1) : NULL;
}

void comm_close(comm *ranks)
{
    free(ranks);
}

int comm_rank(const comm *ranks)
{
    return ranks->rank;
}

int comm_size(const comm *ranks)
{
    (void)ranks;
    return 1;
}

int comm_processor_share(const comm *ranks)
{
    (void)ranks;
    return omp_get_num_procs();
}

int comm_place_on_node(const comm *ranks, uint64_t key)
{
    (void)ranks, (void)key;
    return 0;
}

int *comm_nodes(const comm *ranks)
{
    return NEW(int, comm_size(ranks));
}

void comm_divide_nodes(comm *ranks, int part)
{
    (void)ranks, (void)part;
}

bool comm_reaches_gpu(void)
{
    return false;
}

void comm_broadcast(const comm *ranks, void *data, size_t bytes)
{
    (void)ranks, (void)data, (void)bytes;
}

bool comm_agree(const comm *ranks, bool ok, failure *why)
{
    (void)ranks, (void)why;
    return ok;
}

void comm_sum(const comm *ranks, exact_sum *sums, int count)
{
    (void)ranks, (void)sums, (void)count;
}

void comm_xor(const comm *ranks, uint32_t *words, int count)
{
    (void)ranks, (void)words, (void)count;
}

double comm_max(const comm *ranks, double value)
{
    (void)ranks;
    return value;
}

void comm_swap(const comm *ranks, comm_transfer t)
{
    (void)ranks;
    assert(t.send_bytes == 0 && t.receive_bytes == 0);
}
