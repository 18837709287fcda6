/* The put-and-count protocol.
 *
 * All ranks open and close the same exchanges in the same order, so they choose the same slots
 * without a word. For each slot and channel a rank has two counters:
 *
 *   arrived  the bytes put into the slot so far. An exchange is complete when this reaches the sum
 *            of all the plans that have used the slot.
 *   freed    how often the peer has closed the slot. When that is as often as this rank has, the
 *            peer has read the old ghosts, and so this rank's old puts have landed too.
 *
 * A slot is written only when it is freed on all channels, used or not, because the next plan may
 * lay out its parts differently. So a rank that only sends cannot run over its peer. */
#include "arch/transport.h"

#include <assert.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "arch/transport_mpi.h"
#include "arch/transport_put.h"

/* VECTOR_BYTES may be read beyond the ghosts. */
enum { NO_SLOT = -1, VECTOR_BYTES = 128, POLLS_BEFORE_YIELDING = 64 };

typedef struct {
    put_buffers buffers;
    size_t bytes, refused; /* the size that it has, and the least that it could not get, or 0 */
    bool open;
    uint64_t closings, expected[CHANNELS];
} ghost_slot;

struct transport {
    memory_pool *pool;
    messages *by_mpi;
    char description[96];

    const put_method *puts; /* may be NULL */
    void *state;
    unsigned puts_out, puts_in; /* channels */
    ghost_slot slot[SLOTS];
    int last_opened;

    int awaited_slot;
    unsigned awaited; /* the channels on which puts are still to arrive */
};

static int arrived(int slot, int channel)
{
    return slot * CHANNELS + channel;
}

static int freed(int slot, int channel)
{
    return (SLOTS + slot) * CHANNELS + channel;
}

/* The default comes first. */
static const put_method *const methods[] = {
#ifdef HAVE_SPI
    &spi_puts,
#endif
    &shm_puts, NULL};
enum { METHODS = sizeof methods / sizeof(put_method *), NONE_NAMED = -1 };

const put_method *transport_default(void)
{
    return methods[0];
}

bool transport_choose(const put_method **puts, const comm *ranks, failure *why)
{
    const char *wanted = getenv("MAXTWIST_TRANSPORT");
    int named = wanted && *wanted ? METHODS : NONE_NAMED;
    for (int i = 0; named == METHODS && i < METHODS; i++)
        if (strcasecmp(wanted, methods[i] ? methods[i]->name : "mpi") == 0)
            named = i;
    const bool known =
        named != METHODS ||
        (strcasecmp(wanted, "spi") == 0
             ? FAIL(why, "MAXTWIST_TRANSPORT asks for spi, but this build has none; unset it, or "
                         "configure --with-spi")
             : FAIL(why, "MAXTWIST_TRANSPORT is '%s'; choose one of mpi shm spi", wanted));
    comm_broadcast(ranks, &named, sizeof named);
    if (!comm_agree(ranks, known, why))
        return false;
    if (named != NONE_NAMED)
        *puts = methods[named];
    return true;
}

static const char *means_of(const transport *t, const comm *ranks, const int peer[CHANNELS])
{
    bool uses_mpi = false;
    for (int c = 0; c < CHANNELS; c++)
        uses_mpi |= peer[c] != NO_PEER && !(t->puts_out >> c & 1);
    if (!t->puts || comm_max(ranks, t->puts_out) == 0)
        return "by MPI";
    return comm_max(ranks, uses_mpi) > 0 ? t->puts->and_mpi : t->puts->alone;
}

static void describe(transport *t, const comm *ranks, const int peer[CHANNELS])
{
    const int length =
        snprintf(t->description, sizeof t->description, "%s", means_of(t, ranks, peer));
    if (t->puts && t->puts->longest_way) {
        const int links = (int)comm_max(ranks, t->puts->longest_way(t->state));
        snprintf(t->description + length, sizeof t->description - length,
                 ", over at most %d link%s of the torus", links, links == 1 ? "" : "s");
    }
}

transport *transport_new(const comm *ranks, const int peer[CHANNELS], const put_method *puts,
                         memory_pool *pool, failure *why)
{
    transport made = {.pool = pool, .puts = comm_size(ranks) > 1 ? puts : NULL};
    if (made.puts && !(made.state = made.puts->open(&made.puts_out, ranks, peer, why)))
        return NULL;
    for (int c = 0; c < CHANNELS; c++)
        made.puts_in |= (made.puts_out >> (c ^ 1) & 1) << c;
    made.by_mpi = messages_new(ranks, peer);
    describe(&made, ranks, peer);
    transport *t = NEW(transport, 1);
    *t = made;
    return t;
}

const char *transport_description(const transport *t)
{
    return t->description;
}

bool transport_has_puts(const transport *t)
{
    return t->puts;
}

/* Between two polls. The peer may need this processor, or itself wait for a rank that waits for
 * something in this rank's MPI. */
static void idle(const transport *t, int *polls)
{
    if (*polls < POLLS_BEFORE_YIELDING) {
        ++*polls;
        return;
    }
    messages_flush(t->by_mpi);
    sched_yield();
}

static void wait_until_freed(const transport *t, int slot)
{
    for (int c = 0, polls = 0; c < CHANNELS; c++)
        while (t->puts_in >> c & 1 &&
               t->puts->count(t->state, freed(slot, c)) < t->slot[slot].closings)
            idle(t, &polls);
}

void transport_free(transport *t)
{
    for (int slot = 0; slot < SLOTS; slot++)
        wait_until_freed(t, slot);
    if (t->puts)
        t->puts->close(t->state);
    messages_free(t->by_mpi);
    free(t);
}

/* Two slots take turns, and only they grow to the largest halo. The others serve exchanges that are
 * open at the same time. */
static int next_slot(const transport *t)
{
    int slot = 0;
    while (slot < SLOTS && (t->slot[slot].open || slot == t->last_opened))
        slot++;
    assert(slot < SLOTS);
    return slot;
}

static int take_slot(transport *t, size_t bytes)
{
    const int slot = next_slot(t);
    ghost_slot *s = &t->slot[slot];
    if (s->refused && bytes >= s->refused)
        return NO_SLOT;
    wait_until_freed(t, slot);
    if (bytes > s->bytes && !t->puts->reserve(t->state, slot, bytes + VECTOR_BYTES, &s->buffers)) {
        s->refused = bytes;
        return NO_SLOT;
    }
    s->bytes = bytes > s->bytes ? bytes : s->bytes;
    s->open = true;
    t->last_opened = slot;
    return slot;
}

static unsigned channels_of(const exchange_plan *plan)
{
    unsigned used = 0;
    for (int c = 0; c < CHANNELS; c++)
        used |= (unsigned)(plan->part[c].bytes > 0) << c;
    return used;
}

exchange transport_between(const exchange_plan *plan, void *send, void *ghosts)
{
    exchange x = {.plan = *plan, .ghosts = ghosts, .send = send, .slot = NO_SLOT};
    for (int c = 0; c < CHANNELS; c++)
        x.target[c] = plan->part[c].bytes > 0 ? send : NULL;
    return x;
}

exchange transport_open(transport *t, const exchange_plan *plan)
{
    const unsigned used = channels_of(plan);
    if (!used)
        return transport_between(plan, NULL, NULL);
    const int slot = t->puts ? take_slot(t, plan->bytes) : NO_SLOT;
    const unsigned by_put = slot == NO_SLOT ? 0 : used & t->puts_out;
    void *send = used == by_put ? NULL : pool_take(t->pool, plan->bytes);
    void *ghosts = slot == NO_SLOT ? pool_take(t->pool, plan->bytes) : t->slot[slot].buffers.ghosts;
    exchange x = transport_between(plan, send, ghosts);
    x.slot = slot;
    for (int c = 0; c < CHANNELS; c++)
        if (by_put >> c & 1)
            x.target[c] = t->slot[slot].buffers.target[c];
    return x;
}

void transport_close(transport *t, const exchange *x)
{
    if (x->send)
        pool_give(t->pool, x->send);
    if (x->slot == NO_SLOT) {
        if (x->ghosts)
            pool_give(t->pool, x->ghosts);
        return;
    }
    t->slot[x->slot].open = false;
    t->slot[x->slot].closings++;
    for (int c = 0; c < CHANNELS; c++)
        if (t->puts_out >> c & 1)
            t->puts->signal(t->state, c, freed(x->slot, c));
}

void transport_start(transport *t, const exchange *x)
{
    assert(!t->awaited);
    const unsigned used = channels_of(&x->plan), with_slot = x->slot == NO_SLOT ? 0 : used;
    const unsigned by_put = with_slot & t->puts_out;
    t->awaited = with_slot & t->puts_in;
    t->awaited_slot = x->slot;
    for (int c = 0; c < CHANNELS; c++) {
        if (by_put >> c & 1)
            t->puts->put(t->state, c, arrived(x->slot, c), x->slot, x->plan.part[c].offset,
                         x->plan.part[c].bytes);
        if (t->awaited >> c & 1)
            t->slot[x->slot].expected[c] += x->plan.part[c].bytes;
    }
    messages_start(t->by_mpi, x, used & ~by_put, used & ~t->awaited);
}

bool transport_progress(transport *t)
{
    for (int c = 0; c < CHANNELS; c++)
        if (t->awaited >> c & 1 && t->puts->count(t->state, arrived(t->awaited_slot, c)) >=
                                       t->slot[t->awaited_slot].expected[c])
            t->awaited &= ~(1U << c);
    return messages_test(t->by_mpi) && !t->awaited;
}

void transport_wait(transport *t)
{
    for (int polls = 0; !transport_progress(t);)
        idle(t, &polls);
}
