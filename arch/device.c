#include "arch/device.h"

#include <stdlib.h>
#include <string.h>

#include "arch/timing.h"

enum { SUM_SLOTS = 256, MAX_LOANS = 64, SMALLEST_LOAN = 4096 };

typedef struct {
    void *pinned, *copy;
} loan;

struct device {
    const device_driver *driver;
    void *state;
    device_facts facts;
    device_traffic traffic;
    bool direct_mpi;
    memory_pool memory, pinned;

    /* Each launch with sums takes the next slot. All are cleared at once when they run out. */
    wide_sums *slots, *slots_on_host;
    exact_sum *owner[SUM_SLOTS];
    int slots_taken, slots_collected;

    loan loan[MAX_LOANS];
    int loans;
};

/* A whole vector may be read from a block's last number. */
static void *allocate_on_device(void *owner, size_t bytes)
{
    device *d = owner;
    return d->driver->allocate(d->state, bytes + DEVICE_VECTOR_BYTES, false);
}

static void release_on_device(void *owner, void *block)
{
    device *d = owner;
    d->driver->release(d->state, block, false);
}

static void *allocate_pinned(void *owner, size_t bytes)
{
    device *d = owner;
    return d->driver->allocate(d->state, bytes + 1, true);
}

static void release_pinned(void *owner, void *block)
{
    device *d = owner;
    d->driver->release(d->state, block, true);
}

device *device_open(const device_driver *driver, int place, bool direct_mpi, failure *why)
{
    static const memory_source on_device = {"the GPU's memory", allocate_on_device,
                                            release_on_device},
                               pinned = {"pinned memory", allocate_pinned, release_pinned};
    device_facts facts;
    void *state = driver->open(&facts, place, why);
    if (!state)
        return NULL;
    device *d = NEW(device, 1);
    *d = (device){driver,
                  state,
                  facts,
                  .direct_mpi = direct_mpi,
                  .memory = {&on_device, d},
                  .pinned = {&pinned, d},
                  .slots_taken = SUM_SLOTS,
                  .slots_collected = SUM_SLOTS};
    d->slots = pool_take(&d->memory, SUM_SLOTS * sizeof *d->slots);
    d->slots_on_host = pool_take(&d->pinned, SUM_SLOTS * sizeof *d->slots);
    return d;
}

void device_close(device *d)
{
    if (!d)
        return;
    device_wait(d);
    pool_give(&d->pinned, d->slots_on_host);
    pool_give(&d->memory, d->slots);
    pool_drain(&d->pinned);
    pool_drain(&d->memory);
    d->driver->close(d->state);
    free(d);
}

const device_facts *device_facts_of(const device *d)
{
    return &d->facts;
}

device_traffic device_traffic_of(const device *d)
{
    return d->traffic;
}

bool device_has_direct_mpi(const device *d)
{
    return d->direct_mpi;
}

memory_pool *device_pool(device *d)
{
    return &d->memory;
}

memory_pool *device_pinned_pool(device *d)
{
    return &d->pinned;
}

static void wait_for(device *d, device_queue queue)
{
    const double start = clock_seconds();
    d->driver->wait(d->state, queue);
    d->traffic.seconds_waited += clock_seconds() - start;
    d->traffic.waits++;
}

void device_wait(device *d)
{
    const int first = d->slots_collected, count = d->slots_taken - first;
    if (count > 0)
        d->driver->download(d->state, QUEUE_KERNELS, d->slots_on_host + first, d->slots + first,
                            count * sizeof *d->slots);
    wait_for(d, QUEUE_KERNELS);

    for (int n = first; n < d->slots_taken; n++)
        for (int copy = 0; copy < SUM_COPIES; copy++)
            for (int k = 0; k < KERNEL_MAX_SUMS; k++)
                exact_sum_add_wide(&d->owner[n][k], &d->slots_on_host[n].copy[copy][k]);
    d->slots_collected = d->slots_taken;
    for (; d->loans > 0; d->loans--) {
        pool_give(&d->pinned, d->loan[d->loans - 1].pinned);
        pool_give(&d->memory, d->loan[d->loans - 1].copy);
    }
}

/* The time that this takes is not the kernels'. */
static void finish_copy(device *d, size_t bytes)
{
    d->traffic.bytes_copied += (double)bytes;
    d->driver->wait(d->state, QUEUE_KERNELS);
}

void device_upload(device *d, void *to, const void *from, size_t bytes)
{
    device_wait(d);
    d->driver->upload(d->state, QUEUE_KERNELS, to, from, bytes);
    finish_copy(d, bytes);
}

void device_download(device *d, void *to, const void *from, size_t bytes)
{
    device_wait(d);
    d->driver->download(d->state, QUEUE_KERNELS, to, from, bytes);
    finish_copy(d, bytes);
}

/* A wait in the launch would end the loan, but nothing can take its memory before the kernel. */
const void *device_lend(device *d, const void *data, size_t bytes)
{
    if (d->loans == MAX_LOANS)
        device_wait(d);
    const size_t room = bytes > SMALLEST_LOAN ? bytes : SMALLEST_LOAN;
    const loan taken = {pool_take(&d->pinned, room), pool_take(&d->memory, room)};
    memcpy(taken.pinned, data, bytes);
    d->driver->upload(d->state, QUEUE_KERNELS, taken.copy, taken.pinned, bytes);
    d->traffic.bytes_copied += (double)bytes;
    d->loan[d->loans++] = taken;
    return taken.copy;
}

static wide_sums *slot_for(device *d, exact_sum *sums)
{
    if (d->slots_taken > d->slots_collected && d->owner[d->slots_taken - 1] == sums)
        return d->slots + d->slots_taken - 1;
    if (d->slots_taken == SUM_SLOTS) {
        if (d->slots_collected < SUM_SLOTS)
            device_wait(d);
        d->driver->zero(d->state, d->slots, SUM_SLOTS * sizeof *d->slots);
        d->slots_taken = d->slots_collected = 0;
    }
    d->owner[d->slots_taken] = sums;
    return d->slots + d->slots_taken++;
}

void device_launch(device *d, kernel_function *run, const void *args, size_t bytes,
                   kernel_range range, exact_sum sums[KERNEL_MAX_SUMS])
{
    if (range.begin == range.end)
        return;
    d->driver->launch(d->state, run, args, bytes, range, sums ? slot_for(d, sums) : NULL);
    d->traffic.launches++;
}

/* The host must wait for the packing before it can call MPI, and first has the bulk to launch. */
void device_start_exchange(device *d)
{
    d->driver->halos_follow(d->state);
}

static void exchange_when_packed(device *d, transport *t, const exchange *x)
{
    wait_for(d, QUEUE_HALOS);
    transport_start(t, x);
    transport_wait(t);
}

static void exchange_through_host(device *d, transport *t, const exchange *x)
{
    const exchange host = transport_open(t, &x->plan);
    for (int c = 0; c < CHANNELS; c++) {
        const size_t at = x->plan.part[c].offset, bytes = x->plan.part[c].bytes;
        if (bytes > 0)
            d->driver->download(d->state, QUEUE_HALOS, (char *)host.target[c] + at,
                                (char *)x->send + at, bytes);
    }
    exchange_when_packed(d, t, &host);
    for (int c = 0; c < CHANNELS; c++) {
        const size_t at = x->plan.part[c].offset, bytes = x->plan.part[c].bytes;
        if (bytes > 0)
            d->driver->upload(d->state, QUEUE_HALOS, (char *)x->ghosts + at,
                              (char *)host.ghosts + at, bytes);
    }
    wait_for(d, QUEUE_HALOS);
    transport_close(t, &host);
}

void device_finish_exchange(device *d, transport *t, const exchange *x)
{
    if (!d->direct_mpi || transport_has_puts(t)) {
        exchange_through_host(d, t, x);
        return;
    }
    const exchange direct =
        transport_between(&x->plan, d->driver->for_mpi(x->send), d->driver->for_mpi(x->ghosts));
    exchange_when_packed(d, t, &direct);
}
