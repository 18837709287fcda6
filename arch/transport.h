/* arch/transport.h: exchanges between neighbouring ranks, as start, progress and wait.
 *
 * On channel c a rank sends to peer[c], and so receives from peer[c ^ 1]. Peers that a put_method
 * (arch/transport_put.h) reaches get their data by puts, and the others by MPI.
 *
 * All ranks make the same calls with the same plans, outside parallel regions, except that
 * transport_progress is free to each. */
#ifndef ARCH_TRANSPORT_H
#define ARCH_TRANSPORT_H

#include "arch/comm.h"
#include "arch/memory.h"

enum { CHANNELS = 8, NO_PEER = -1, MAX_OPEN_EXCHANGES = 3 };

typedef struct transport transport;
typedef struct put_method put_method;

/* The best there is for data in the host's memory. */
const put_method *transport_default(void);

/* Replace *puts by what MAXTWIST_TRANSPORT names on rank 0, if anything; by NULL for `mpi`. */
bool transport_choose(const put_method **puts, const comm *ranks, failure *why);

/* With puts = NULL, all goes by MPI. Buffers that need not be the method's come from `pool`. */
transport *transport_new(const comm *ranks, const int peer[CHANNELS], const put_method *puts,
                         memory_pool *pool, failure *why);
void transport_free(transport *t);

/* Such as "by shared memory", for all ranks together. Neither is collective. */
const char *transport_description(const transport *t);
bool transport_has_puts(const transport *t);

/* Each part goes to the same offset in the peer's ghosts. Offsets and sizes are multiples of 8. */
typedef struct {
    size_t bytes; /* of the buffers */
    struct {
        size_t offset, bytes; /* no bytes on a channel that is not used */
    } part[CHANNELS];
} exchange_plan;

typedef struct {
    exchange_plan plan;
    void *target[CHANNELS]; /* part c is to be written at its offset from target[c] */
    void *ghosts;           /* a whole vector may be read from any address inside */

    void *send; /* the target of what goes by MPI */
    int slot;   /* of the put method; negative if all goes by MPI */
} exchange;

/* Return when the targets may be written. The ghosts last until the exchange is closed. */
exchange transport_open(transport *t, const exchange_plan *plan);
void transport_close(transport *t, const exchange *x);

/* An exchange by MPI between the caller's buffers. It needs no closing. */
exchange transport_between(const exchange_plan *plan, void *send, void *ghosts);

/* Send what has been written to the targets. One exchange is under way at a time. */
void transport_start(transport *t, const exchange *x);

/* Move it on without blocking. True if it is complete, or none is under way. */
bool transport_progress(transport *t);

/* Return when the ghosts may be read. Meanwhile the processor is offered to other processes. */
void transport_wait(transport *t);

#endif
