#include "io/ildg.h"

#include <stdlib.h>
#include <string.h>

#include "io/text.h"

static const char format_type[] = "ildg-format", name_type[] = "ildg-data-lfn";

typedef struct {
    scidac_field field;
    int reals; /* on a site */
} stored_links;

/* Where a file has both, ILDG's description holds: SciDAC's has no way to say "two rows". */
static void apply_format(lime_file *file, scidac_field *f)
{
    const char *xml = lime_text_of(file, format_type);
    if (!xml)
        return;
    char *kind = xml_content(xml, "field");
    if (kind && !strcasestr(kind, "su3gauge"))
        lime_fail(file, "its ILDG field is not su3gauge");
    free(kind);
    int64_t bits, rows;
    if (!xml_integers(xml, "precision", 10, &bits, 1))
        bits = f->bits;
    else if (bits != 32 && bits != 64)
        lime_fail(file, "its ILDG precision is neither 32 nor 64");
    f->bits = (int)bits;
    f->reals = xml_integers(xml, "rows", 10, &rows, 1) && (rows == 2 || rows == 3)
                   ? (int)rows * AXES * ROW_REALS
                   : 0;
}

static bool find_links(stored_links *links, lime_file *file, coordinates extent)
{
    scidac_field *f = &links->field;
    *f = (scidac_field){0};
    if (!scidac_next(file, f)) {
        lime_fail(file, "it holds no gauge field");
        return false;
    }
    scidac_field second = *f;
    if (scidac_next(file, &second))
        lime_fail(file, "it holds more than one field");
    else if (scidac_holds_spinors(file))
        lime_fail(file, "it holds a quark field, and no gauge field");
    else if (scidac_is_partial(f))
        lime_fail(file, "its links cover only a part of the lattice");
    apply_format(file, f);
    const int rows = gauge_rows_for(f->data->bytes, extent);
    links->reals =
        (f->reals == 2 * AXES * ROW_REALS || (!f->reals && rows == 2) ? 2 : 3) * AXES * ROW_REALS;
    scidac_bits(file, f, extent, links->reals);
    return lime_ok(file);
}

coordinates ildg_extents(lime_file *file, coordinates assumed)
{
    const coordinates given = scidac_extents(file), extent = given.at[0] ? given : assumed;
    stored_links links;
    if (extent.at[0])
        find_links(&links, file, extent);
    return extent;
}

static bool describe(gauge_header *header, stored_links *stored, lime_file *file,
                     coordinates extent)
{
    scidac_check_extents(file, extent);
    if (!find_links(stored, file, extent))
        return false;
    const scidac_field *f = &stored->field;
    header->format = strcmp(f->data->type, ILDG_DATA) == 0 ? GAUGE_ILDG : GAUGE_SCIDAC;
    header->rows = stored->reals / (AXES * ROW_REALS);
    header->has_extents = scidac_extents(file).at[0] != 0;
    header->xlf_info = text_copy(lime_text_of(file, "xlf-info"));
    header->logical_name = text_copy(lime_text_of(file, name_type));
    header->record_xml = text_copy(f->user_xml);
    if (!f->checksum && (header->xlf_info || f->private_xml))
        text_add(&header->doubt, "its checksum is missing, so it may be cut short");
    return true;
}

void ildg_peek(lime_file *file, coordinates extent, gauge_header *header)
{
    stored_links stored;
    if (!describe(header, &stored, file, extent))
        return;
    header->data.bits = scidac_bits(file, &stored.field, extent, stored.reals);
    if (stored.field.checksum)
        header->data.checksum = scidac_read_checksum(file, stored.field.checksum);
}

void ildg_read(lime_file *file, field *links, gauge_header *header)
{
    const lattice *lat = field_lattice(links);
    stored_links stored;
    if (!describe(header, &stored, file, lat->extent))
        return;
    payload p = scidac_load(file, &stored.field, lat, stored.reals, &header->data);
    if (lime_ok(file))
        payload_to_links(links, &p);
    payload_release(&p);
}

void ildg_check(lime_file *file, const lattice *lat)
{
    stored_links stored;
    if (find_links(&stored, file, lat->extent) &&
        !scidac_check(file, &stored.field, lat, stored.reals).verified)
        lime_fail(file, "its checksum is missing");
}

/* Chroma takes the first four records by position, and only then verifies the checksum. */
void ildg_write(lime_file *file, const field *links, gauge_contents contents)
{
    const lattice *lat = field_lattice(links);
    scidac_write_heading(file, lat, field_site_reals(links), contents.bits,
                         XML_DECLARATION "<creator>" PACKAGE_STRING "</creator>",
                         contents.record_xml);
    char *extents = scidac_extents_xml(lat);
    lime_write_text(file, format_type, LIME_INSIDE,
                    XML_DECLARATION
                    "<ildgFormat xmlns=\"http://www.lqcd.org/ildg\"\n"
                    "            xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\"\n"
                    "            xsi:schemaLocation=\"http://www.lqcd.org/ildg/filefmt.xsd\">\n"
                    "  <version>1.0</version>\n"
                    "  <field>su3gauge</field>\n"
                    "  <precision>%d</precision>\n"
                    "%s</ildgFormat>",
                    contents.bits, extents);
    free(extents);
    if (contents.logical_name)
        lime_write_text(file, name_type, LIME_INSIDE, "%s", contents.logical_name);
    scidac_write(file, ILDG_DATA, LIME_INSIDE, payload_of_links(links, contents.bits));
    lime_write_text(file, "xlf-info", LIME_ALONE, "%s", contents.xlf_info);
}
