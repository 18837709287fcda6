/* arch/transport_put.h: what arch/transport.c needs of a way to write into a peer's memory.
 *
 * A rank has SLOTS ghost buffers and COUNTERS counters. A counter starts at 0, only grows, and is
 * raised by one peer. Puts and signals may land late and in any order, but bytes are counted only
 * when they can be read. The protocol sees to it that a put's source and destination are left alone
 * until it has landed, and that none to or from a slot is in flight when that is reserved anew. */
#ifndef ARCH_TRANSPORT_PUT_H
#define ARCH_TRANSPORT_PUT_H

#include "arch/torus.h"
#include "arch/transport.h"

/* The spare slot lets a rank send its next halo while its peers still read the last. */
enum { SLOTS = MAX_OPEN_EXCHANGES + 1, COUNTERS = 2 * SLOTS * CHANNELS };

typedef struct {
    void *ghosts;
    void *target[CHANNELS]; /* on the channels reached: the peer's ghosts, or what `put` reads */
} put_buffers;

struct put_method {
    const char *name;            /* for MAXTWIST_TRANSPORT */
    const char *alone, *and_mpi; /* for transport_description */

    /* Sets bit c of `reached` if it can write to peer[c], which then must reach this rank too.
     * Collective; it fails on all ranks or on none. So is close, when nothing is in flight. */
    void *(*open)(unsigned *reached, const comm *ranks, const int peer[CHANNELS], failure *why);
    void (*close)(void *state);

    /* Replace the slot's buffers by larger ones, aligned for any vector. If there is no room, keep
     * the old ones and return false; the exchange then goes by MPI. Collective, with one verdict,
     * among ranks that reach each other directly or through others. */
    bool (*reserve)(void *state, int slot, size_t bytes, put_buffers *buffers);

    /* Deliver these bytes of the slot's target[channel] to the same place in the peer's ghosts, and
     * add their number to the peer's counter. */
    void (*put)(void *state, int channel, int counter, int slot, size_t offset, size_t bytes);

    /* Add 1 to the peer's counter, after all that this rank has read so far. */
    void (*signal)(void *state, int channel, int counter);

    /* This rank's counter. What it counts may be read afterwards. */
    uint64_t (*count)(void *state, int counter);

    /* Both are NULL unless the network is a torus. The job's part of it, and the number of this
     * rank's node there; and the most links between this rank and a peer. */
    int (*locate)(torus *network);
    int (*longest_way)(const void *state);
};

extern const put_method shm_puts, spi_puts;

#endif
