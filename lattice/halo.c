#include "lattice/halo.h"

#include <assert.h>
#include <string.h>

#include "arch/device.h"
#include "lattice/halo_kernels.h"

DOUBLE_KERNEL_VARIANTS(pack_shifted);

_Static_assert((int)DIRECTIONS == (int)CHANNELS,
               "a direction's ghosts have a channel of their own");

static exchange_plan plan_of(const stencil *s, parity_type parity, size_t site_bytes,
                             unsigned directions)
{
    exchange_plan plan = {.bytes = s->first_ghost[FACES] * site_bytes};
    for (int d = 0; d < DIRECTIONS; d++) {
        const int64_t first = s->first_ghost[2 * d + (parity == PARITY_ODD ? 1 : 0)];
        const int64_t end = s->first_ghost[2 * d + (parity == PARITY_EVEN ? 1 : 2)];
        plan.part[d].offset = first * site_bytes;
        plan.part[d].bytes = directions >> d & 1 ? (end - first) * site_bytes : 0;
    }
    return plan;
}

static unsigned split_directions(const lattice *lat)
{
    unsigned split = 0;
    for (int d = 0; d < DIRECTIONS; d++)
        split |= (unsigned)(lat->grid.at[d / 2] > 1) << d;
    return split;
}

halo halo_open(const field *source, parity_type parity, int site_reals, unsigned directions)
{
    const lattice *lat = source->lat;
    const stencil *s = source->stencil;
    halo h = {.lat = lat};
    if (!(directions & split_directions(lat)))
        return h;

    const size_t site_bytes = (size_t)site_reals * precision_real_bytes(source->shape.precision);
    const exchange_plan plan = plan_of(s, parity, site_bytes, directions);
    h.moving = lat->on.device ? transport_between(&plan, pool_take(lat->kernel_pool, plan.bytes),
                                                  pool_take(lat->kernel_pool, plan.bytes))
                              : transport_open(lat->transport, &plan);
    h.ghosts = h.moving.ghosts;
    memcpy(h.send.of, h.moving.target, sizeof h.send.of);
    h.parcels.begin = s->first_parcel[parity == PARITY_ODD ? DIRECTIONS : 0];
    h.parcels.end = s->first_parcel[parity == PARITY_EVEN ? DIRECTIONS : FACES];
    return h;
}

void halo_close(const halo *h)
{
    if (h->ghosts && h->lat->on.device) {
        pool_give(h->lat->kernel_pool, h->moving.ghosts);
        pool_give(h->lat->kernel_pool, h->moving.send);
    } else if (h->ghosts) {
        transport_close(h->lat->transport, &h->moving);
    }
}

void halo_start(const halo *h)
{
    if (h->ghosts && h->lat->on.device)
        device_start_exchange(h->lat->on.device);
    else if (h->ghosts)
        transport_start(h->lat->transport, &h->moving);
}

void halo_wait(const halo *h)
{
    if (h->ghosts && h->lat->on.device)
        device_finish_exchange(h->lat->on.device, h->lat->transport, &h->moving);
    else if (h->ghosts)
        transport_wait(h->lat->transport);
}

shifted_field halo_shift(halo *opened, const field *f, const neighbour_element *shifts, int count)
{
    assert(f->shape.kind != FIELD_SPINOR && f->shape.parity == PARITY_BOTH);
    shifted_field shifted = {.tables = f->stencil->tables,
                             .data = field_read(f),
                             .count = f->shape.count,
                             .element_lanes = f->element_lanes};
    unsigned directions = 0;
    for (int i = 0; i < count; i++) {
        shifted.element[shifts[i].direction] = shifts[i].element;
        directions |= 1U << shifts[i].direction;
    }
    *opened = halo_open(f, PARITY_BOTH, f->element_lanes, directions);
    shifted.ghosts = opened->ghosts;
    LAUNCH(pack_shifted, &f->lat->on, PRECISION_DOUBLE, opened->parcels, NULL, shifted,
           opened->send);
    halo_start(opened);
    halo_wait(opened);
    return shifted;
}
