/* openQCD's exported form, little-endian: the extents t, x, y, z, the mean trace of the plaquettes,
 * and then the odd sites, with z fastest. Each has U_d(x) and U_d(x - d) for d = t, x, y, z. */
#include "io/gauge_layout.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "lattice/loops.h"

typedef struct {
    uint32_t extent[AXES];
    uint64_t plaquette;
} header;

typedef struct {
    uint64_t word[MATRIX_REALS];
} matrix;

static const number_format numbers = {64, true};
enum { COLOURS = 3, AHEAD = 0, BEHIND = 1, CELL_MATRICES = 2 * AXES };

static bool extents_of(coordinates *extent, file_start start, failure *why)
{
    int64_t listed[AXES];
    for (int i = 0; i < AXES; i++)
        listed[i] = word_decode(true, start.bytes + listed_axis(i) * sizeof(uint32_t));
    return extents_from_list(extent, listed, why);
}

/* There is no magic number, but four small even numbers are as good. */
bool openqcd_recognises(file_start start)
{
    coordinates extent;
    failure other;
    return start.length >= (int64_t)sizeof(header) && extents_of(&extent, start, &other);
}

bool openqcd_parse(gauge_layout *layout, file_start start, failure *why)
{
    header h;
    memcpy(&h, start.bytes, sizeof h);
    numbers_decode(numbers, &layout->plaquette, &h.plaquette, 1);
    layout->plaquette /= COLOURS;
    layout->format = GAUGE_OPENQCD;
    layout->numbers = numbers;
    layout->offset = sizeof h;
    if (!(layout->plaquette >= -1 && layout->plaquette <= 1.001))
        return FAIL(why, "the plaquette in its openQCD header is damaged");
    return extents_of(&layout->extent, start, why);
}

/* The file is an array of cells, each two sites long in z, of which one is odd. */
typedef struct {
    const lattice *lat;
    file_box box;
    matrix *cells;
    matrix *face[AXES]; /* along a split axis, the links whose cells belong to the next rank */
} portion;

static coordinates face_extent(const lattice *lat, int mu)
{
    coordinates extent = lat->local;
    extent.at[mu] = 1;
    return extent;
}

static size_t face_bytes(const lattice *lat, int mu)
{
    return coordinates_volume(face_extent(lat, mu)) * sizeof(matrix);
}

static portion portion_new(const lattice *lat)
{
    portion p = {lat, .box.site_bytes = CELL_MATRICES * sizeof(matrix)};
    for (int mu = 0; mu < AXES; mu++) {
        const int sites = mu == AXIS_Z ? 2 : 1, last = lat->origin.at[mu] + lat->local.at[mu] - 1;
        p.box.global[mu] = lat->extent.at[mu] / sites;
        p.box.origin[mu] = lat->origin.at[mu] / sites;
        p.box.local[mu] = last / sites + 1 - p.box.origin[mu];
        p.face[mu] = lat->grid.at[mu] > 1 ? memory_zeroed(face_bytes(lat, mu), 1) : NULL;
    }
    p.cells = pool_take(lat->pool, file_box_sites(p.box.local) * p.box.site_bytes);
    return p;
}

static void portion_release(const portion *p)
{
    pool_give(p->lat->pool, p->cells);
    for (int mu = 0; mu < AXES; mu++)
        free(p->face[mu]);
}

static bool is_odd(const portion *p, coordinates x)
{
    return coordinates_parity(coordinates_add(p->lat->origin, x));
}

static matrix *in_cell(const portion *p, coordinates x, int mu, int side)
{
    const int *local = p->box.local;
    x.at[AXIS_Z] = (p->lat->origin.at[AXIS_Z] + x.at[AXIS_Z]) / 2 - p->box.origin[AXIS_Z];
    const int64_t cell =
        coordinates_index(x, (coordinates){{local[0], local[1], local[2], local[3]}});
    return &p->cells[cell * CELL_MATRICES + 2 * mu + side];
}

static matrix *link_at(const portion *p, coordinates x, int mu)
{
    if (is_odd(p, x))
        return in_cell(p, x, mu, AHEAD);
    x.at[mu] = (x.at[mu] + 1) % p->lat->local.at[mu];
    if (x.at[mu] == 0 && p->face[mu])
        return &p->face[mu][coordinates_index(x, face_extent(p->lat, mu))];
    return in_cell(p, x, mu, BEHIND);
}

/* Between the cells of this rank's first slice and the links of the rank behind it. */
static void copy_first_slice(const portion *p, matrix *links, int mu, file_mode mode)
{
    const coordinates extent = face_extent(p->lat, mu);
    for (int64_t i = 0; i < coordinates_volume(extent); i++) {
        const coordinates x = coordinates_of(i, extent);
        if (is_odd(p, x) && mode == FILE_READ)
            links[i] = *in_cell(p, x, mu, BEHIND);
        else if (is_odd(p, x))
            *in_cell(p, x, mu, BEHIND) = links[i];
    }
}

static void exchange_faces(const portion *p, file_mode mode)
{
    const lattice *lat = p->lat;
    for (int mu = 0; mu < AXES; mu++) {
        if (!p->face[mu])
            continue;
        const size_t bytes = face_bytes(lat, mu);
        const int ahead = lattice_neighbour(lat, mu, 1), behind = lattice_neighbour(lat, mu, -1);
        matrix *theirs = memory_zeroed(bytes, 1);
        const comm_transfer back = {behind, ahead, theirs, p->face[mu], bytes, bytes};
        const comm_transfer forth = {ahead, behind, p->face[mu], theirs, bytes, bytes};
        if (mode == FILE_READ)
            copy_first_slice(p, theirs, mu, mode);
        comm_swap(lat->on.ranks, mode == FILE_READ ? back : forth);
        if (mode == FILE_WRITE)
            copy_first_slice(p, theirs, mu, mode);
        free(theirs);
    }
}

static void decode_site(const void *p, coordinates x, double *values)
{
    for (int mu = 0; mu < AXES; mu++)
        numbers_decode(numbers, values + mu * MATRIX_REALS, link_at(p, x, mu), MATRIX_REALS);
}

static void encode_site(void *p, coordinates x, const double *values)
{
    for (int mu = 0; mu < AXES; mu++)
        numbers_encode(numbers, link_at(p, x, mu), values + mu * MATRIX_REALS, MATRIX_REALS);
}

bool openqcd_read(field *links, shared_file *file, failure *why)
{
    const portion p = portion_new(field_lattice(links));
    const bool ok = shared_file_move_box(file, sizeof(header), p.cells, p.box, why);
    if (ok) {
        exchange_faces(&p, FILE_READ);
        field_set_sites(links, decode_site, &p);
    }
    portion_release(&p);
    return ok;
}

bool openqcd_write(shared_file *file, const field *links, failure *why)
{
    const lattice *lat = field_lattice(links);
    if (lat->local.at[AXIS_Z] % 2 != 0)
        return FAIL(why, "openQCD's format needs an even extent in z on each rank");
    header h;
    for (int mu = 0; mu < AXES; mu++)
        h.extent[mu] = htole32(lat->extent.at[mu]);
    const double trace = COLOURS * loops_measure(links, false).plaquette;
    numbers_encode(numbers, &h.plaquette, &trace, 1);

    portion p = portion_new(lat);
    field_get_sites(links, encode_site, &p);
    exchange_faces(&p, FILE_WRITE);
    const bool ok = shared_file_move(file, 0, &h, sizeof h, why) &&
                    shared_file_move_box(file, sizeof h, p.cells, p.box, why);
    portion_release(&p);
    return ok;
}
