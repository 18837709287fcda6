#include "io/odd_record.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

/* The record is an array over (x, y, z, t) with half of a spinor on each site. A spinor then lies
 * in the same 2x2 cell of the zt plane as its site. */
enum { FILE_Z = 2, FILE_T = 3, HALF_SPINOR_WORDS = SPINOR_REALS / 2 };

typedef struct {
    const lattice *lat;
    file_box box;
    int64_t count;
    uint64_t *words;
} portion;

static int axis_of(int file_axis)
{
    return (AXIS_X + file_axis) % AXES;
}

/* This rank's box, widened to whole cells if asked. */
static portion portion_new(const lattice *lat, bool whole_cells)
{
    portion p = {lat, {.site_bytes = HALF_SPINOR_WORDS * sizeof *p.words}, HALF_SPINOR_WORDS, NULL};
    for (int i = 0; i < AXES; i++) {
        const int local = lat->local.at[axis_of(i)], origin = lat->origin.at[axis_of(i)];
        p.box.global[i] = lat->extent.at[axis_of(i)];
        p.box.local[i] = whole_cells && i >= FILE_Z && local % 2 ? 2 * local : local;
        p.box.origin[i] = origin - origin % p.box.local[i];
        p.count *= p.box.local[i];
    }
    p.words = NEW(uint64_t, p.count);
    return p;
}

/* For global coordinates. */
static uint64_t *words_at(const portion *p, coordinates x)
{
    int64_t index = 0;
    for (int i = 0; i < AXES; i++)
        index = index * p->box.local[i] + x.at[axis_of(i)] - p->box.origin[i];
    return p->words + index * HALF_SPINOR_WORDS;
}

static uint64_t *spinor_of(const portion *p, coordinates local)
{
    coordinates x = coordinates_add(p->lat->origin, local);
    x.at[AXIS_Z] ^= 1;
    x.at[AXIS_T] &= ~1;
    return words_at(p, x);
}

static void encode_site(void *cells, coordinates x, const double *values)
{
    uint64_t *words = memcpy(spinor_of(cells, x), values, SPINOR_REALS * sizeof *values);
    for (int i = 0; i < SPINOR_REALS; i++)
        words[i] = htobe64(words[i]);
}

static void decode_site(const void *cells, coordinates x, double *values)
{
    uint64_t words[SPINOR_REALS];
    for (int i = 0; i < SPINOR_REALS; i++)
        words[i] = be64toh(spinor_of(cells, x)[i]);
    memcpy(values, words, sizeof words);
}

/* With an odd local extent, two ranks share their cells. Each has zeros for the other's sites. */
static void merge_with_partner(portion *cells, int mu)
{
    const lattice *lat = cells->lat;
    if (lat->local.at[mu] % 2 == 0)
        return;
    const int partner = lattice_neighbour(lat, mu, lat->origin.at[mu] % 2 ? -1 : 1);
    const size_t bytes = cells->count * sizeof *cells->words;
    uint64_t *theirs = NEW(uint64_t, cells->count);
    comm_swap(lat->on.ranks, (comm_transfer){partner, partner, cells->words, theirs, bytes, bytes});
    for (int64_t i = 0; i < cells->count; i++)
        cells->words[i] |= theirs[i];
    free(theirs);
}

void odd_record_write(lime_file *file, const field *f)
{
    const lattice *lat = field_lattice(f);
    portion cells = portion_new(lat, true), own = portion_new(lat, false);
    field_get_sites(f, encode_site, &cells);
    merge_with_partner(&cells, AXIS_Z);
    merge_with_partner(&cells, AXIS_T);
    for (int64_t site = 0; site < lat->local_volume; site++) {
        const coordinates x = coordinates_add(lat->origin, coordinates_of(site, lat->local));
        memcpy(words_at(&own, x), words_at(&cells, x), own.box.site_bytes);
    }
    lime_write_box(file, ODD_RECORD, LIME_END, own.words, own.box);
    free(own.words);
    free(cells.words);
}

void odd_record_read(lime_file *file, field *f)
{
    const lattice *lat = field_lattice(f);
    const lime_record *record = lime_find(file, ODD_RECORD, NULL);
    const portion cells = portion_new(lat, true);
    const int64_t bytes = lat->volume * cells.box.site_bytes;
    if (!record)
        lime_fail(file, "it has no spinor on the odd sites");
    else if (record->bytes != bytes)
        lime_fail(file, "its spinor has %lld bytes, where the run's lattice needs %lld",
                  (long long)record->bytes, (long long)bytes);
    else
        lime_read_box(file, record, cells.words, cells.box);
    if (lime_ok(file))
        field_set_sites(f, decode_site, &cells);
    free(cells.words);
}
