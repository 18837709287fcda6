#include "io/gauge_file.h"

#include <stdlib.h>

#include "io/files.h"
#include "io/text.h"
#include "lattice/links.h"

/* Wide enough for links that were also computed in single precision. */
static const double unitarity_tolerance = 3e-5;

static char *copy_of_text(lime_file *file, const char *type)
{
    const char *text = lime_read_text(file, lime_find(file, type, NULL));
    char *copy = NULL;
    if (text)
        text_add(&copy, "%s", text);
    return copy;
}

static const lime_record *find_links(lime_file *file, const lattice *lat)
{
    const lime_record *record = lime_find(file, "ildg-binary-data", NULL);
    record = record ? record : lime_find(file, "scidac-binary-data", NULL);
    if (!record)
        lime_fail(file, "it holds no gauge field");
    else if (lime_find(file, record->type, record))
        lime_fail(file, "it holds more than one field");
    scidac_check_extents(file, lime_read_text(file, lime_find(file, "ildg-format", NULL)), lat);
    scidac_check_extents(
        file, lime_read_text(file, lime_find(file, "scidac-private-file-xml", NULL)), lat);
    return lime_ok(file) ? record : NULL;
}

bool gauge_file_read(field *links, gauge_header *header, const char *path, failure *why)
{
    const lattice *lat = field_lattice(links);
    lime_file *file = lime_open(lat->on.ranks, path, FILE_READ);
    *header = (gauge_header){.xlf_info = copy_of_text(file, "xlf-info"),
                             .logical_name = copy_of_text(file, "ildg-data-lfn"),
                             .record_xml = copy_of_text(file, "scidac-record-xml")};
    header->had_checksum = header->xlf_info || lime_find(file, "scidac-private-file-xml", NULL);
    const lime_record *record = find_links(file, lat);
    if (record)
        header->data = scidac_read(file, record, links);
    const int64_t off_group = lime_ok(file) ? links_count_off_group(links, unitarity_tolerance) : 0;
    if (off_group > 0)
        lime_fail(file, "%lld of its links are not in SU(3)", (long long)off_group);
    if (lime_close(file, why))
        return true;
    gauge_header_release(header);
    return false;
}

void gauge_header_release(gauge_header *header)
{
    free(header->xlf_info);
    free(header->logical_name);
    free(header->record_xml);
    *header = (gauge_header){0};
}

/* Chroma takes the first four records by position, and only then verifies the checksum. */
static void write_descriptions(lime_file *file, const lattice *lat, gauge_contents contents)
{
    const int *L = lat->extent.at;
    const char precision = contents.bits == 64 ? 'D' : 'F';
    lime_write_text(file, "scidac-private-file-xml", LIME_BEGIN,
                    XML_DECLARATION "<scidacFile>\n"
                                    "  <version>1.1</version>\n"
                                    "  <spacetime>4</spacetime>\n"
                                    "  <dims>%d %d %d %d</dims>\n"
                                    "  <volfmt>0</volfmt>\n"
                                    "</scidacFile>",
                    L[AXIS_X], L[AXIS_Y], L[AXIS_Z], L[AXIS_T]);
    lime_write_text(file, "scidac-file-xml", LIME_END,
                    XML_DECLARATION "<creator>" PACKAGE_STRING "</creator>");
    lime_write_text(file, "scidac-private-record-xml", LIME_BEGIN,
                    XML_DECLARATION "<scidacRecord>\n"
                                    "  <version>1.1</version>\n"
                                    "  <date>%s</date>\n"
                                    "  <recordtype>0</recordtype>\n"
                                    "  <datatype>QDP_%c3_ColorMatrix</datatype>\n"
                                    "  <precision>%c</precision>\n"
                                    "  <colors>3</colors>\n"
                                    "  <spins>1</spins>\n"
                                    "  <typesize>%d</typesize>\n"
                                    "  <datacount>4</datacount>\n"
                                    "</scidacRecord>",
                    date_now().text, precision, precision, MATRIX_REALS * contents.bits / 8);
    lime_write_text(file, "scidac-record-xml", LIME_INSIDE, "%s", contents.record_xml);

    char *extents = scidac_extents_xml(lat);
    lime_write_text(file, "ildg-format", LIME_INSIDE,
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
}

static bool read_back(const field *links, const char *path, failure *why)
{
    const lattice *lat = field_lattice(links);
    lime_file *file = lime_open(lat->on.ranks, path, FILE_READ);
    const lime_record *record = find_links(file, lat);
    if (record && !scidac_check(file, record, links).verified)
        lime_fail(file, "its checksum is missing");
    return lime_close(file, why);
}

bool gauge_file_write(const field *links, gauge_contents contents, const char *path, failure *why)
{
    const lattice *lat = field_lattice(links);
    const file_name draft = file_draft_name(path);
    lime_file *file = lime_open(lat->on.ranks, draft.text, FILE_WRITE);
    write_descriptions(file, lat, contents);
    scidac_write(file, "ildg-binary-data", LIME_INSIDE, links, contents.bits);
    lime_write_text(file, "xlf-info", LIME_ALONE, "%s", contents.xlf_info);
    if (lime_close(file, why) && (!contents.read_back || read_back(links, draft.text, why)))
        return file_publish(lat->on.ranks, path, why);
    file_remove(lat->on.ranks, draft.text);
    return FAIL(why, "%s is not saved: %s", path, why->text);
}
