#include "test/digest.h"

#include <string.h>

/* The digests of the ranks are combined by xor. */
typedef struct {
    observer seen;
    const lattice *lat;
    uint64_t bits, entries;
    int site_bytes;
} digest;

/* FNV-1a, with a shift that brings high bits down again. */
static uint64_t hash(uint64_t label, const void *data, size_t bytes)
{
    uint64_t h = (label + 1) * 0x9e3779b97f4a7c15;
    for (size_t i = 0; i < bytes; i += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)data + i, bytes - i < sizeof word ? bytes - i : sizeof word);
        h = (h ^ word) * 0x100000001b3;
        h ^= h >> 29;
    }
    return h;
}

static void digest_site(void *context, coordinates x, const double *values)
{
    digest *d = context;
    const int64_t site = coordinates_index(coordinates_add(d->lat->origin, x), d->lat->extent);
    const uint64_t h = hash(d->entries << 32 | site, values, d->site_bytes);
#pragma omp atomic
    d->bits ^= h;
}

static void digest_field(observer *o, const field *f)
{
    digest *d = (digest *)o;
    d->entries++;
    d->lat = field_lattice(f);
    d->site_bytes = field_site_reals(f) * (int)sizeof(double);
    check_get_sites(f, digest_site, d);
}

/* Every rank must have the same, so each enters them once for each of its sites. */
static void digest_bytes(observer *o, const void *bytes, size_t count)
{
    digest *d = (digest *)o;
    const double value = (double)(hash(0, bytes, count) >> 11);
    d->entries++;
    d->lat = o->of->lat;
    d->site_bytes = sizeof value;
    for (int64_t i = 0; i < d->lat->local_volume; i++)
        digest_site(d, coordinates_of(i, d->lat->local), &value);
}

static void digest_number(observer *o, double value)
{
    o->failed |= !isfinite(value);
    digest_bytes(o, &value, sizeof value);
}

outcome digest_of(const computation *work, machine on, coordinates extent, coordinates grid)
{
    fixture f = {.on = on, .grid = grid};
    fixture_open(&f, extent);
    digest d = {.seen = {digest_field, digest_number, digest_bytes, .of = &f}};
    work->run(&f, &d.seen);
    outcome o = {true, d.seen.failed, {(uint32_t)d.bits, (uint32_t)(d.bits >> 32)}};
    comm_xor(on.ranks, o.bits, 2);
    fixture_close(&f);
    return o;
}
