/* Puts within a node. A target is the peer's ghost buffer itself, in an MPI-3 shared window, so all
 * that is left of a put is to raise the counter. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

#include "arch/comm_mpi.h"
#include "arch/transport_put.h"

_Static_assert(ATOMIC_LONG_LOCK_FREE == 2, "processes share only atomics that need no lock");

/* Of a vector, and of the longest cache line. */
enum { ALIGNMENT = 128 };

typedef struct {
    _Alignas(ALIGNMENT) _Atomic uint64_t value;
} shared_counter;

typedef struct {
    MPI_Comm node;
    bool in_use;        /* by any rank of the node */
    int peer[CHANNELS]; /* numbered within the node; MPI_UNDEFINED if it is elsewhere */
    MPI_Win slot_window[SLOTS], counter_window;
    put_buffers counters;
} shm;

static bool on_all(MPI_Comm node, int holds)
{
    MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_INT, MPI_LAND, node);
    return holds;
}

/* MPICH and Open MPI keep windows in /dev/shm, where a page that does not fit raises SIGBUS when it
 * is first touched. Half of the room is left to MPI's own buffers, which grow in the same way. */
static bool has_room(MPI_Comm node, size_t bytes)
{
    int ranks;
    MPI_Comm_size(node, &ranks);
    struct statvfs room;
    return on_all(
        node, statvfs("/dev/shm", &room) == 0 &&
                  (room.f_blocks == 0 || /* it has no limit */
                   2.0 * ranks * (double)bytes <= (double)room.f_bavail * (double)room.f_frsize));
}

/* Sites often restrict Open MPI to a one-sided component that has no shared windows. A window
 * that only some ranks have got cannot be freed. */
static bool allocate(MPI_Comm node, size_t bytes, char **segment, MPI_Win *window)
{
    MPI_Info apart;
    MPI_Info_create(&apart);
    MPI_Info_set(apart, "alloc_shared_noncontig", "true");
    MPI_Comm_set_errhandler(node, MPI_ERRORS_RETURN);
    const int status = MPI_Win_allocate_shared((MPI_Aint)bytes, 1, apart, node, segment, window);
    MPI_Comm_set_errhandler(node, MPI_ERRORS_ARE_FATAL);
    MPI_Info_free(&apart);
    return on_all(node, status == MPI_SUCCESS);
}

/* Mappings start on pages, so every rank rounds a segment's address to the same byte. */
static void *aligned(char *segment)
{
    return segment + -(uintptr_t)segment % ALIGNMENT;
}

static void release(MPI_Win *window)
{
    if (*window != MPI_WIN_NULL)
        MPI_Win_free(window);
}

/* Each rank zeroes its own segment, which puts the pages near it and books them in /dev/shm. */
static bool share(const shm *s, MPI_Win *window, size_t bytes, put_buffers *buffers)
{
    char *segment;
    MPI_Win larger;
    if (!has_room(s->node, bytes + ALIGNMENT) ||
        !allocate(s->node, bytes + ALIGNMENT, &segment, &larger))
        return false;
    release(window);
    *window = larger;

    buffers->ghosts = memset(aligned(segment), 0, bytes);
    for (int c = 0; c < CHANNELS; c++)
        if (s->peer[c] != MPI_UNDEFINED) {
            MPI_Aint size;
            int unit;
            MPI_Win_shared_query(*window, s->peer[c], &size, &unit, &segment);
            buffers->target[c] = aligned(segment);
        }
    atomic_thread_fence(memory_order_seq_cst);
    MPI_Barrier(s->node);
    atomic_thread_fence(memory_order_seq_cst);
    return true;
}

static unsigned find_peers(shm *s, const comm *ranks, const int peer[CHANNELS])
{
    MPI_Group all, node;
    MPI_Comm_group(comm_handle(ranks), &all);
    MPI_Comm_group(s->node, &node);
    unsigned found = 0;
    for (int c = 0; c < CHANNELS; c++) {
        s->peer[c] = MPI_UNDEFINED;
        if (peer[c] != NO_PEER)
            MPI_Group_translate_ranks(all, 1, &peer[c], node, &s->peer[c]);
        found |= (unsigned)(s->peer[c] != MPI_UNDEFINED) << c;
    }
    MPI_Group_free(&node);
    MPI_Group_free(&all);
    return found;
}

static void *open_shm(unsigned *reached, const comm *ranks, const int peer[CHANNELS], failure *why)
{
    (void)why;
    shm *s = NEW(shm, 1);
    s->node = comm_node_handle(ranks);
    s->counter_window = MPI_WIN_NULL;
    for (int slot = 0; slot < SLOTS; slot++)
        s->slot_window[slot] = MPI_WIN_NULL;
    const unsigned found = find_peers(s, ranks, peer);
    const bool any = !on_all(s->node, found == 0);
    s->in_use =
        any && share(s, &s->counter_window, COUNTERS * sizeof(shared_counter), &s->counters);
    *reached = s->in_use ? found : 0;
    return s;
}

static void close_shm(void *state)
{
    shm *s = state;
    for (int slot = 0; slot < SLOTS; slot++)
        release(&s->slot_window[slot]);
    release(&s->counter_window);
    free(s);
}

static bool reserve(void *state, int slot, size_t bytes, put_buffers *buffers)
{
    shm *s = state;
    return s->in_use && share(s, &s->slot_window[slot], bytes, buffers);
}

/* The release covers the other threads' accesses too, since their parallel region has ended. */
static void raise_counter(const shm *s, int channel, int counter, uint64_t by)
{
    shared_counter *theirs = s->counters.target[channel];
    atomic_fetch_add_explicit(&theirs[counter].value, by, memory_order_release);
}

static void put(void *state, int channel, int counter, int slot, size_t offset, size_t bytes)
{
    (void)slot, (void)offset;
    raise_counter(state, channel, counter, bytes);
}

static void signal_peer(void *state, int channel, int counter)
{
    raise_counter(state, channel, counter, 1);
}

static uint64_t count(void *state, int counter)
{
    shared_counter *mine = ((shm *)state)->counters.ghosts;
    return atomic_load_explicit(&mine[counter].value, memory_order_acquire);
}

const put_method shm_puts = {.name = "shm",
                             .alone = "by shared memory",
                             .and_mpi = "by shared memory within a node, and otherwise by MPI",
                             .open = open_shm,
                             .close = close_shm,
                             .reserve = reserve,
                             .put = put,
                             .signal = signal_peer,
                             .count = count};
