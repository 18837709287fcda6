#include "io/gauge_file.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "io/files.h"
#include "io/gauge_layout.h"
#include "io/ildg.h"
#include "io/text.h"
#include "lattice/links.h"
#include "lattice/loops.h"

/* For an average in a text header, which may have six digits and be a sum of floats. */
static const double text_tolerance = 1e-5;

const char *gauge_format_name(gauge_format format)
{
    static const char *const name[] = {
        [GAUGE_ILDG] = "ILDG gauge",    [GAUGE_SCIDAC] = "SciDAC gauge",
        [GAUGE_NERSC] = "NERSC gauge",  [GAUGE_OPENQCD] = "openQCD gauge",
        [GAUGE_MILC] = "MILC v5 gauge", [GAUGE_BARE] = "bare gauge payload"};
    return name[format];
}

static int64_t bytes_of_links(const gauge_layout *layout)
{
    return coordinates_volume(layout->extent) * AXES * layout->rows * ROW_REALS *
           layout->numbers.bits / 8;
}

static bool parse_bare(gauge_layout *layout, int64_t size, failure *why)
{
    layout->format = GAUGE_BARE;
    layout->rows = gauge_rows_for(size, layout->extent);
    layout->numbers.bits = 64;
    layout->numbers.bits = bytes_of_links(layout) == size ? 64 : 32;
    if (size == 0)
        return FAIL(why, "it is empty");
    return layout->rows ||
           FAIL(why, "it is not a LIME file, nor a gauge field of NERSC, openQCD or MILC");
}

static bool has_size(const gauge_layout *layout, int64_t size, failure *why)
{
    const int64_t needed = layout->offset + bytes_of_links(layout);
    return size == needed ||
           FAIL(why,
                "it is %s, or its header is wrong: it has %" PRId64
                " bytes, where this %s field of %s sites needs %" PRId64,
                size < needed ? "cut short" : "too long", size, gauge_format_name(layout->format),
                extents_format(layout->extent).text, needed);
}

/* Any LIME file counts as ILDG, and is not looked into. */
static bool identify(gauge_layout *layout, shared_file *file, coordinates assumed, failure *why)
{
    file_start start = {.bytes = NEW(char, FILE_START_BYTES + 1), .size = shared_file_size(file)};
    start.length = start.size < FILE_START_BYTES ? start.size : FILE_START_BYTES;
    *layout = (gauge_layout){
        .format = GAUGE_ILDG, .extent = assumed, .rows = 3, .plaquette = NAN, .link_trace = NAN};
    bool ok = shared_file_move(file, 0, start.bytes, start.length, why);
    if (ok && word_decode(false, start.bytes) != LIME_MAGIC)
        ok = (nersc_recognises(start)     ? nersc_parse(layout, start, why)
              : milc_recognises(start)    ? milc_parse(layout, start, why)
              : openqcd_recognises(start) ? openqcd_parse(layout, start, why)
                                          : parse_bare(layout, start.size, why)) &&
             has_size(layout, start.size, why);
    free(start.bytes);
    return ok;
}

static bool read_in_ildg_order(field *links, shared_file *file, const gauge_layout *layout,
                               failure *why)
{
    payload p =
        payload_new(field_lattice(links), NULL, AXES * layout->rows * ROW_REALS, layout->numbers);
    const bool ok =
        shared_file_move_box(file, layout->offset, p.bytes, p.box, why) &&
        (!layout->has_checksum || (layout->format == GAUGE_NERSC ? nersc_verify(&p, layout, why)
                                                                 : milc_verify(&p, layout, why)));
    if (ok)
        payload_to_links(links, &p);
    payload_release(&p);
    return ok;
}

static bool read_plain(field *links, shared_file *file, const gauge_layout *layout, failure *why)
{
    return extents_match(layout->extent, field_lattice(links)->extent, why) &&
           (layout->format == GAUGE_OPENQCD ? openqcd_read(links, file, why)
                                            : read_in_ildg_order(links, file, layout, why));
}

/* Identify the file and, if there are links to fill and it is not LIME, read it. */
static bool visit(gauge_layout *layout, field *links, comm *ranks, const char *path,
                  coordinates assumed, failure *why)
{
    failure late;
    shared_file *file = shared_file_open(ranks, path, FILE_READ, why);
    bool ok = file && identify(layout, file, assumed, why) &&
              (!links || layout->format == GAUGE_ILDG || read_plain(links, file, layout, why));
    if (file)
        ok = shared_file_close(file, ok ? why : &late) && ok;
    return ok || FAIL(why, "cannot read %s: %s", path, why->text);
}

bool gauge_file_extents(coordinates *extent, comm *ranks, const char *path, failure *why)
{
    gauge_layout layout;
    if (!visit(&layout, NULL, ranks, path, *extent, why))
        return false;
    *extent = layout.extent;
    if (layout.format != GAUGE_ILDG)
        return true;
    lime_file *file = lime_open(ranks, path, FILE_READ);
    *extent = ildg_extents(file, *extent);
    return lime_close(file, why);
}

static bool are_in_group(const field *links, gauge_format format, failure *why)
{
    const lattice *lat = field_lattice(links);
    const int64_t off_group = links_count_off_group(links, LINKS_LOOSEST_TOLERANCE);
    const bool open = format == GAUGE_OPENQCD && off_group * lat->extent.at[AXIS_T] == lat->volume;
    return off_group == 0 ||
           FAIL(why, "%" PRId64 " of its links are not in SU(3)%s", off_group,
                open ? ", as with open boundaries in time; maxtwist's links are periodic" : "");
}

static bool agrees(const char *what, double found, double stored, double tolerance, failure *why)
{
    return fabs(found - stored) <= tolerance ||
           FAIL(why, "its links have the %s %.15g, not the stored %.15g", what, found, stored);
}

/* A checksum cannot tell that two extents are swapped; the plaquette can. */
static bool verify_averages(gauge_header *header, const field *links, const gauge_layout *layout,
                            failure *why)
{
    /* openQCD's is a double, and carries only the rounding of a sum. */
    const double terms = PLANES * (double)field_lattice(links)->volume;
    const double tolerance =
        layout->format == GAUGE_OPENQCD ? 1e-13 + 4 * sqrt(terms) * DBL_EPSILON : text_tolerance;
    header->plaquette = loops_measure(links, false).plaquette;
    header->plaquette_verified = !isnan(layout->plaquette);
    return (isnan(layout->plaquette) ||
            agrees("plaquette", header->plaquette, layout->plaquette, tolerance, why)) &&
           (isnan(layout->link_trace) ||
            agrees("mean trace", nersc_link_trace(links), layout->link_trace, tolerance, why));
}

/* NaN if it gives none. Writers with no plaquette at hand put 0 or -1. */
static double plaquette_of_xlf_info(const gauge_header *header)
{
    double stored;
    const bool given = text_reals_after(header->xlf_info, "plaquette =", &stored, 1);
    return given && stored != 0 && stored != -1 ? stored : NAN;
}

/* This is only a doubt, since a tool that changes links may carry the record along. */
static void verify_xlf_info(gauge_header *header)
{
    const double stored = plaquette_of_xlf_info(header);
    failure why;
    if (header->doubt || isnan(stored))
        return;
    header->plaquette_verified =
        agrees("plaquette", header->plaquette, stored, text_tolerance, &why);
    if (!header->plaquette_verified)
        text_add(&header->doubt, "%s of its xlf-info", why.text);
}

static gauge_header header_of(const gauge_layout *layout)
{
    return (gauge_header){.format = layout->format,
                          .rows = layout->rows,
                          .has_extents = layout->format != GAUGE_BARE,
                          .data.bits = layout->numbers.bits,
                          .plaquette = layout->plaquette};
}

static scidac_summary summary_of(const field *links, const gauge_layout *layout)
{
    payload p = payload_of_links(links, layout->numbers.bits);
    const scidac_checksum checksum = payload_sums_of_crcs(&p);
    payload_release(&p);
    return (scidac_summary){layout->numbers.bits, checksum, layout->has_checksum};
}

bool gauge_file_read(field *links, gauge_header *header, const char *path, failure *why)
{
    const lattice *lat = field_lattice(links);
    gauge_layout layout;
    *header = (gauge_header){0};
    bool ok = visit(&layout, links, lat->on.ranks, path, lat->extent, why);
    if (ok && layout.format == GAUGE_ILDG) {
        lime_file *file = lime_open(lat->on.ranks, path, FILE_READ);
        ildg_read(file, links, header);
        ok = lime_close(file, why);
    } else if (ok) {
        *header = header_of(&layout);
        header->data = summary_of(links, &layout);
    }
    ok = ok && ((are_in_group(links, layout.format, why) &&
                 verify_averages(header, links, &layout, why)) ||
                FAIL(why, "cannot read %s: %s", path, why->text));
    if (ok)
        verify_xlf_info(header);
    else
        gauge_header_release(header);
    return ok;
}

bool gauge_file_peek(gauge_header *header, comm *ranks, coordinates extent, const char *path,
                     failure *why)
{
    gauge_layout layout;
    *header = (gauge_header){0};
    if (!visit(&layout, NULL, ranks, path, extent, why))
        return false;
    if (layout.format != GAUGE_ILDG) {
        *header = header_of(&layout);
        return extents_match(layout.extent, extent, why) ||
               FAIL(why, "cannot read %s: %s", path, why->text);
    }
    lime_file *file = lime_open(ranks, path, FILE_READ);
    ildg_peek(file, extent, header);
    header->plaquette = plaquette_of_xlf_info(header);
    const bool ok = lime_close(file, why);
    if (!ok)
        gauge_header_release(header);
    return ok;
}

void gauge_header_release(gauge_header *header)
{
    free(header->doubt);
    free(header->xlf_info);
    free(header->logical_name);
    free(header->record_xml);
    *header = (gauge_header){0};
}

static bool write_ildg(const field *links, gauge_contents contents, const char *path, failure *why)
{
    const lattice *lat = field_lattice(links);
    lime_file *file = lime_open(lat->on.ranks, path, FILE_WRITE);
    ildg_write(file, links, contents);
    const bool written = lime_close(file, why);
    if (!written || !contents.read_back)
        return written;
    file = lime_open(lat->on.ranks, path, FILE_READ);
    ildg_check(file, lat);
    return lime_close(file, why);
}

static bool write_plain(const field *links, gauge_contents contents, const char *path, failure *why)
{
    failure late;
    shared_file *file = shared_file_open(field_lattice(links)->on.ranks, path, FILE_WRITE, why);
    if (!file)
        return false;
    const bool ok = contents.format == GAUGE_NERSC ? nersc_write(file, links, contents.bits, why)
                                                   : openqcd_write(file, links, why);
    return shared_file_close(file, ok ? why : &late) && ok;
}

bool gauge_file_write(const field *links, gauge_contents contents, const char *path, failure *why)
{
    const comm *ranks = field_lattice(links)->on.ranks;
    const file_name draft = file_draft_name(path);
    const bool written = contents.format == GAUGE_ILDG
                             ? write_ildg(links, contents, draft.text, why)
                             : write_plain(links, contents, draft.text, why);
    return file_settle(ranks, path, written, why) ||
           FAIL(why, "%s is not saved: %s", path, why->text);
}
