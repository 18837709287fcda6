#include "arch/comm_mpi.h"

#include <assert.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#ifdef HAVE_MPI_EXT_H
#include <mpi-ext.h>
#endif

#include "arch/memory.h"

struct comm {
    MPI_Comm handle, node;
    int rank, size;
    MPI_Datatype sum_type;
    MPI_Op sum_op;
};

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature
static void merge_sums(void *in, void *in_out, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        exact_sum_merge((exact_sum *)in_out + i, (const exact_sum *)in + i);
}

static comm *wrap(MPI_Comm handle)
{
    comm *ranks = NEW(comm, 1);
    ranks->handle = handle;
    MPI_Comm_split_type(handle, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &ranks->node);
    MPI_Comm_rank(handle, &ranks->rank);
    MPI_Comm_size(handle, &ranks->size);
    MPI_Type_contiguous(sizeof(exact_sum) / sizeof(int64_t), MPI_INT64_T, &ranks->sum_type);
    MPI_Type_commit(&ranks->sum_type);
    MPI_Op_create(merge_sums, true, &ranks->sum_op);
    return ranks;
}

static comm *open_world(int *argc, char ***argv, int thread_level)
{
    int provided;
    MPI_Init_thread(argc, argv, thread_level, &provided);
    return wrap(MPI_COMM_WORLD);
}

comm *comm_open(int *argc, char ***argv)
{
    return open_world(argc, argv, MPI_THREAD_FUNNELED);
}

comm *comm_open_for_threads(int *argc, char ***argv)
{
    return open_world(argc, argv, MPI_THREAD_MULTIPLE);
}

bool comm_allows_threads(const comm *ranks)
{
    int provided;
    MPI_Query_thread(&provided);
    return comm_max(ranks, provided != MPI_THREAD_MULTIPLE) == 0;
}

comm *comm_subset(const comm *all, int size)
{
    MPI_Comm handle;
    MPI_Comm_split(all->handle, all->rank < size ? 0 : MPI_UNDEFINED, all->rank, &handle);
    return handle == MPI_COMM_NULL ? NULL : wrap(handle);
}

void comm_close(comm *ranks)
{
    MPI_Comm_free(&ranks->node);
    MPI_Op_free(&ranks->sum_op);
    MPI_Type_free(&ranks->sum_type);
    if (ranks->handle == MPI_COMM_WORLD)
        MPI_Finalize();
    else
        MPI_Comm_free(&ranks->handle);
    free(ranks);
}

MPI_Comm comm_handle(const comm *ranks)
{
    return ranks->handle;
}

MPI_Comm comm_node_handle(const comm *ranks)
{
    return ranks->node;
}

int comm_rank(const comm *ranks)
{
    return ranks->rank;
}

int comm_size(const comm *ranks)
{
    return ranks->size;
}

int comm_processor_share(const comm *ranks)
{
    int neighbours;
    MPI_Comm_size(ranks->node, &neighbours);

    cpu_set_t mine, ours;
    CPU_ZERO(&mine);
    sched_getaffinity(0, sizeof mine, &mine);
    MPI_Allreduce(&mine, &ours, sizeof mine, MPI_BYTE, MPI_BOR, ranks->node);
    return CPU_COUNT(&ours) / neighbours;
}

int comm_place_on_node(const comm *ranks, uint64_t key)
{
    int rank, place = 0;
    MPI_Comm_rank(ranks->node, &rank);
    uint64_t *keys = NEW(uint64_t, ranks->size);
    MPI_Allgather(&key, 1, MPI_UINT64_T, keys, 1, MPI_UINT64_T, ranks->node);
    for (int other = 0; other < rank; other++)
        place += keys[other] == key;
    free(keys);
    return place;
}

int *comm_nodes(const comm *ranks)
{
    int *nodes = NEW(int, ranks->size), lowest = ranks->rank;
    MPI_Bcast(&lowest, 1, MPI_INT, 0, ranks->node);
    MPI_Allgather(&lowest, 1, MPI_INT, nodes, 1, MPI_INT, ranks->handle);
    return nodes;
}

void comm_divide_nodes(comm *ranks, int part)
{
    MPI_Comm whole = ranks->node;
    MPI_Comm_split(whole, part, 0, &ranks->node);
    MPI_Comm_free(&whole);
}

/* Before version 5, Open MPI tells how it was built, and not what its transport can do. */
bool comm_reaches_gpu(void)
{
#if defined(HAVE_MPIX_QUERY_CUDA_SUPPORT) && \
    !(defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION < 5)
    return MPIX_Query_cuda_support() == 1;
#else
    return false;
#endif
}

void comm_broadcast(const comm *ranks, void *data, size_t bytes)
{
    assert(bytes <= INT_MAX);
    MPI_Bcast(data, (int)bytes, MPI_BYTE, 0, ranks->handle);
}

bool comm_agree(const comm *ranks, bool ok, failure *why)
{
    const int mine = ok ? ranks->size : ranks->rank;
    int first_failed;
    MPI_Allreduce(&mine, &first_failed, 1, MPI_INT, MPI_MIN, ranks->handle);
    if (first_failed < ranks->size)
        MPI_Bcast(why, sizeof *why, MPI_BYTE, first_failed, ranks->handle);
    return first_failed == ranks->size;
}

void comm_sum(const comm *ranks, exact_sum *sums, int count)
{
    if (ranks->size > 1)
        MPI_Allreduce(MPI_IN_PLACE, sums, count, ranks->sum_type, ranks->sum_op, ranks->handle);
}

void comm_xor(const comm *ranks, uint32_t *words, int count)
{
    MPI_Allreduce(MPI_IN_PLACE, words, count, MPI_UINT32_T, MPI_BXOR, ranks->handle);
}

int comm_words_in(size_t bytes)
{
    assert(bytes % sizeof(uint64_t) == 0 && bytes / sizeof(uint64_t) <= INT_MAX);
    return (int)(bytes / sizeof(uint64_t));
}

double comm_max(const comm *ranks, double value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, ranks->handle);
    return value;
}

void comm_swap(const comm *ranks, comm_transfer t)
{
    MPI_Sendrecv(t.send, comm_words_in(t.send_bytes), MPI_UINT64_T, t.to, 0, t.receive,
                 comm_words_in(t.receive_bytes), MPI_UINT64_T, t.from, 0, ranks->handle,
                 MPI_STATUS_IGNORE);
}
