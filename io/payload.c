#include "io/payload.h"

#include <complex.h>
#include <endian.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef union {
    double real;
    uint64_t word;
} wide_number;

typedef union {
    float real;
    uint32_t word;
} narrow_number;

/* Each is its own inverse. */
static uint64_t wide_in_order(bool little_endian, uint64_t word)
{
    return little_endian ? htole64(word) : htobe64(word);
}

static uint32_t narrow_in_order(bool little_endian, uint32_t word)
{
    return little_endian ? htole32(word) : htobe32(word);
}

uint32_t word_decode(bool little_endian, const void *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return narrow_in_order(little_endian, word);
}

void numbers_encode(number_format format, void *bytes, const double *values, int count)
{
    const bool little = format.little_endian;
    for (int i = 0; format.bits == 64 && i < count; i++)
        ((uint64_t *)bytes)[i] = wide_in_order(little, (wide_number){values[i]}.word);
    for (int i = 0; format.bits == 32 && i < count; i++)
        ((uint32_t *)bytes)[i] = narrow_in_order(little, (narrow_number){(float)values[i]}.word);
}

void numbers_decode(number_format format, double *values, const void *bytes, int count)
{
    const bool little = format.little_endian;
    for (int i = 0; format.bits == 64 && i < count; i++)
        values[i] = (wide_number){.word = wide_in_order(little, ((const uint64_t *)bytes)[i])}.real;
    for (int i = 0; format.bits == 32 && i < count; i++)
        values[i] = (narrow_number){.word = word_decode(little, (const uint32_t *)bytes + i)}.real;
}

extents_text extents_format(coordinates extent)
{
    extents_text made;
    const int *L = extent.at;
    snprintf(made.text, sizeof made.text, "%dx%dx%dx%d", L[AXIS_X], L[AXIS_Y], L[AXIS_Z],
             L[AXIS_T]);
    return made;
}

bool extents_from_list(coordinates *extent, const int64_t listed[AXES], failure *why)
{
    for (int i = 0; i < AXES; i++) {
        if (listed[i] < 2 || listed[i] > LATTICE_MAX_EXTENT || listed[i] % 2 != 0)
            return FAIL(why,
                        "it is %" PRId64 "x%" PRId64 "x%" PRId64 "x%" PRId64
                        ", but extents must be even, from 2 to %d",
                        listed[0], listed[1], listed[2], listed[3], LATTICE_MAX_EXTENT);
        extent->at[listed_axis(i)] = (int)listed[i];
    }
    return true;
}

bool extents_match(coordinates extent, coordinates wanted, failure *why)
{
    return memcmp(&extent, &wanted, sizeof extent) == 0 ||
           FAIL(why, "it is %s, the run is %s (LX, LY, LZ, T)", extents_format(extent).text,
                extents_format(wanted).text);
}

/* The slowest first. */
static const int file_axis[AXES] = {AXIS_T, AXIS_Z, AXIS_Y, AXIS_X};

payload payload_new(const lattice *lat, const region *covered, int reals, number_format numbers)
{
    const region whole = covered ? *covered : (region){.extent = lat->extent};
    payload p = {.lat = lat, .numbers = numbers, .reals = reals};
    for (int i = 0; i < AXES; i++) {
        const int mu = file_axis[i], begin = whole.origin.at[mu] - lat->origin.at[mu];
        const int first = (int)fmax(begin, 0);
        const int end = (int)fmin(begin + whole.extent.at[mu], lat->local.at[mu]);
        p.part.origin.at[mu] = first;
        p.part.extent.at[mu] = p.box.local[i] = (int)fmax(end - first, 0);
        p.box.global[i] = whole.extent.at[mu];
        p.box.origin[i] = first - begin;
    }
    p.box.site_bytes = reals * numbers.bits / 8;
    p.bytes = pool_take(lat->pool, file_box_sites(p.box.local) * p.box.site_bytes);
    return p;
}

void payload_release(payload *p)
{
    if (p->bytes)
        pool_give(p->lat->pool, p->bytes);
    *p = (payload){0};
}

unsigned char *payload_site(const payload *p, coordinates x)
{
    int64_t index = 0;
    for (int i = 0; i < AXES; i++) {
        const int step = x.at[file_axis[i]] - p->part.origin.at[file_axis[i]];
        if (step < 0 || step >= p->box.local[i])
            return NULL;
        index = index * p->box.local[i] + step;
    }
    return p->bytes + index * p->box.site_bytes;
}

/* payload_site, for a visitor of a field. Fields mostly run along z within one parity, which
 * strides through the file, so the next site is fetched meanwhile. */
static unsigned char *visited_site(const payload *p, coordinates x)
{
    enum { CACHE_LINE = 64 };
    coordinates next = x;
    next.at[AXIS_Z] += 2;
    const unsigned char *ahead = payload_site(p, next);
    for (int i = 0; ahead && i < p->box.site_bytes; i += CACHE_LINE)
        __builtin_prefetch(ahead + i);
    return payload_site(p, x);
}

/* The place in the whole lattice of the first site of one of this rank's rows along x. */
static int64_t place_of_row(const payload *p, int64_t row)
{
    const int *local = p->box.local;
    const coordinates corner = coordinates_add(p->lat->origin, p->part.origin);
    const coordinates step = coordinates_of(row, (coordinates){{local[0], local[1], local[2], 1}});
    int64_t place = 0;
    for (int i = 0; i < AXES; i++)
        place = place * p->lat->extent.at[file_axis[i]] + corner.at[file_axis[i]] + step.at[i];
    return place;
}

static uint32_t word_rotated_left(uint32_t word, int places)
{
    return word << places | word >> (-places & 31);
}

static rotated_sums sums_of(const payload *p, bool of_crcs)
{
    const int word_bytes = of_crcs ? p->box.site_bytes : (int)sizeof(uint32_t);
    const int site_words = p->box.site_bytes / word_bytes;
    const int64_t row_words = (int64_t)p->box.local[3] * site_words;
    const int64_t rows = (int64_t)p->box.local[0] * p->box.local[1] * p->box.local[2];
    uint32_t a = 0, b = 0;
#pragma omp parallel for num_threads(p->lat->on.threads) reduction(^ : a, b)
    for (int64_t row = 0; row < rows; row++) {
        const int64_t first = place_of_row(p, row) * site_words;
        for (int64_t n = 0; n < row_words; n++) {
            const unsigned char *bytes = p->bytes + (row * row_words + n) * word_bytes;
            const uint32_t word = of_crcs ? libdeflate_crc32(0, bytes, word_bytes)
                                          : word_decode(p->numbers.little_endian, bytes);
            a ^= word_rotated_left(word, (int)((first + n) % 29));
            b ^= word_rotated_left(word, (int)((first + n) % 31));
        }
    }
    uint32_t sums[] = {a, b};
    comm_xor(p->lat->on.ranks, sums, 2);
    return (rotated_sums){sums[0], sums[1]};
}

rotated_sums payload_sums_of_crcs(const payload *p)
{
    return sums_of(p, true);
}

rotated_sums payload_sums_of_words(const payload *p)
{
    return sums_of(p, false);
}

bool sums_match(rotated_sums found, rotated_sums stored, failure *why)
{
    return (found.a == stored.a && found.b == stored.b) ||
           FAIL(why,
                "it is damaged: its data have the checksum %08x %08x, not the stored %08x %08x",
                found.a, found.b, stored.a, stored.b);
}

uint32_t payload_word_total(const payload *p)
{
    const int64_t bytes = file_box_sites(p->box.local) * p->box.site_bytes;
    uint32_t own = 0;
#pragma omp parallel for num_threads(p->lat->on.threads) reduction(+ : own)
    for (int64_t i = 0; i < bytes; i += sizeof own)
        own += word_decode(p->numbers.little_endian, p->bytes + i);
    exact_sum total = {0};
    exact_sum_add(&total, own);
    comm_sum(p->lat->on.ranks, &total, 1);
    return (uint32_t)(uint64_t)exact_sum_value(&total);
}

static void encode_links(void *context, coordinates x, const double *values)
{
    const payload *p = context;
    unsigned char *site = visited_site(p, x);
    for (int i = 0; i < AXES; i++)
        numbers_encode(p->numbers, site + i * p->box.site_bytes / AXES,
                       values + listed_axis(i) * MATRIX_REALS, MATRIX_REALS);
}

/* The conjugate of the cross product of the other two. */
static void add_third_row(double *matrix)
{
    double complex U[3][3];
    memcpy(U, matrix, 2 * sizeof *U);
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        U[2][i] = conj(U[0][j] * U[1][k] - U[0][k] * U[1][j]);
    }
    memcpy(matrix, U, sizeof U);
}

static void decode_links(const void *context, coordinates x, double *values)
{
    const payload *p = context;
    const unsigned char *site = visited_site(p, x);
    for (int i = 0; i < AXES; i++) {
        double *matrix = values + listed_axis(i) * MATRIX_REALS;
        numbers_decode(p->numbers, matrix, site + i * p->box.site_bytes / AXES, p->reals / AXES);
        if (p->reals < AXES * MATRIX_REALS)
            add_third_row(matrix);
    }
}

static payload payload_of(const field *f, int bits, site_consumer *encode)
{
    payload p =
        payload_new(field_lattice(f), NULL, field_site_reals(f), (number_format){.bits = bits});
    field_get_sites(f, encode, &p);
    return p;
}

payload payload_of_links(const field *links, int bits)
{
    return payload_of(links, bits, encode_links);
}

void payload_to_links(field *links, const payload *p)
{
    field_set_sites(links, decode_links, p);
}

int gauge_rows_for(int64_t bytes, coordinates extent)
{
    const int64_t row = coordinates_volume(extent) * AXES * ROW_REALS * (int64_t)sizeof(float);
    for (int rows = 2; row > 0 && rows <= 3; rows++)
        if (bytes == rows * row || bytes == 2 * rows * row)
            return rows;
    return 0;
}

static void encode_spinor(void *context, coordinates x, const double *values)
{
    const payload *p = context;
    numbers_encode(p->numbers, visited_site(p, x), values, SPINOR_REALS);
}

payload payload_of_spinor(const field *psi, int bits)
{
    return payload_of(psi, bits, encode_spinor);
}

typedef struct {
    const payload *p;
    int offset; /* within a site, in bytes */
} spinor_place;

static void decode_spinor(const void *context, coordinates x, double *values)
{
    const spinor_place *place = context;
    const unsigned char *site = visited_site(place->p, x);
    if (site)
        numbers_decode(place->p->numbers, values, site + place->offset, SPINOR_REALS);
    else
        memset(values, 0, SPINOR_REALS * sizeof *values);
}

void payload_to_spinor(field *psi, const payload *p, int which)
{
    field_set_sites(psi, decode_spinor,
                    &(spinor_place){p, which * SPINOR_REALS * p->numbers.bits / 8});
}

payload payload_with_bits(const payload *p, int bits)
{
    const int64_t count = file_box_sites(p->box.local) * p->reals;
    payload copy = *p;
    copy.numbers.bits = bits;
    copy.box.site_bytes = p->reals * bits / 8;
    copy.bytes = pool_take(p->lat->pool, count * bits / 8);
#pragma omp parallel for num_threads(p->lat->on.threads)
    for (int64_t i = 0; i < count; i++) {
        double value;
        numbers_decode(p->numbers, &value, p->bytes + i * p->numbers.bits / 8, 1);
        numbers_encode(copy.numbers, copy.bytes + i * bits / 8, &value, 1);
    }
    return copy;
}

typedef struct {
    coordinates extent;
    double (*of_site)(const double *values);
    double *number;
} site_table;

static void tabulate(void *context, coordinates x, const double *values)
{
    const site_table *table = context;
    table->number[coordinates_index(x, table->extent)] = table->of_site(values);
}

double *site_numbers(const field *f, double (*of_site)(const double *values))
{
    const lattice *lat = field_lattice(f);
    site_table table = {lat->local, of_site, NEW(double, lat->local_volume)};
    field_get_sites(f, tabulate, &table);
    return table.number;
}
