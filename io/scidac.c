#include "io/scidac.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/text.h"

static const char checksum_type[] = "scidac-checksum";
static const char private_file_type[] = "scidac-private-file-xml";
static const char private_record_type[] = "scidac-private-record-xml";
static const char user_record_type[] = "scidac-record-xml";
static const char *const extent_element[AXES] = {"lx", "ly", "lz", "lt"};

/* The values of recordtype. */
enum { ON_LATTICE, GLOBAL, ON_BOX };

static bool has_type(const lime_record *record, const char *type)
{
    return strcmp(record->type, type) == 0;
}

static bool is_data(const lime_record *record)
{
    return has_type(record, SCIDAC_DATA) || has_type(record, ILDG_DATA);
}

/* 0 if it is missing or absurd. */
static int small_integer(const char *xml, const char *element)
{
    int64_t value;
    return xml_integers(xml, element, 10, &value, 1) && value > 0 && value < 1 << 15 ? (int)value
                                                                                     : 0;
}

static void describe(scidac_field *f, const char *private_xml)
{
    char *precision = xml_content(private_xml, "precision");
    f->private_xml = private_xml;
    f->bits = !precision ? 0 : strchr(precision, 'D') ? 64 : strchr(precision, 'F') ? 32 : 0;
    const int bytes =
        small_integer(private_xml, "typesize") * small_integer(private_xml, "datacount");
    f->reals = f->bits ? bytes / (f->bits / 8) : 0;
    free(precision);
}

static bool is_global(const scidac_field *f)
{
    return small_integer(f->private_xml, "recordtype") == GLOBAL ||
           small_integer(f->private_xml, "globaldata") == GLOBAL;
}

bool scidac_next(lime_file *file, scidac_field *f)
{
    do {
        const lime_record *r = f->data;
        *f = (scidac_field){0};
        while ((r = lime_find(file, NULL, r)) && !is_data(r))
            if (has_type(r, private_record_type))
                describe(f, lime_read_text(file, r));
            else if (has_type(r, user_record_type))
                f->user_xml = lime_read_text(file, r);
        f->data = r;
        while (r && !f->checksum && (r = lime_find(file, NULL, r)) && !is_data(r))
            f->checksum = has_type(r, checksum_type) ? r : NULL;
    } while (f->data && is_global(f));
    return f->data;
}

bool scidac_has_etmc_labels(const lime_file *file)
{
    static const char *const types[] = {"propagator-type", "source-type", "etmc-propagator-format",
                                        "etmc-source-format"};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (lime_find(file, types[i], NULL))
            return true;
    return false;
}

bool scidac_holds_spinors(lime_file *file)
{
    for (scidac_field f = {0}; scidac_next(file, &f);)
        if (f.reals == SPINOR_REALS || f.reals == PROPAGATOR_REALS)
            return true;
    return scidac_has_etmc_labels(file);
}

static bool listed_extents(int64_t listed[AXES], const char *xml)
{
    if (xml_integers(xml, "dims", 10, listed, AXES))
        return true;
    for (int i = 0; i < AXES; i++)
        if (!xml_integers(xml, extent_element[i], 10, &listed[i], 1))
            return false;
    return true;
}

/* tmLQCD writes the extent along x into lz as well, so the length of the field has the last word.
 */
static bool correct_lz(coordinates *given, int64_t listed[AXES], lime_file *file, const char *type,
                       failure *why)
{
    if (strcmp(type, "etmc-propagator-format") != 0 || given->at[AXIS_Z] != given->at[AXIS_X])
        return true;
    const lime_record *format = lime_find(file, type, NULL);
    const lime_record *data = lime_find(file, SCIDAC_DATA, format);
    const int bits = small_integer(lime_read_text(file, format), "precision");
    if (!data || (bits != 32 && bits != 64))
        return true;
    const int64_t sites = coordinates_volume(*given) / given->at[AXIS_Z];
    const int site_bytes = SPINOR_REALS * bits / 8;
    if (data->bytes == 0 || data->bytes % site_bytes != 0 || data->bytes / site_bytes % sites != 0)
        return true;
    listed[2] = data->bytes / site_bytes / sites;
    return extents_from_list(given, listed, why);
}

coordinates scidac_extents(lime_file *file)
{
    static const char *const types[] = {private_file_type, "ildg-format", "etmc-propagator-format",
                                        "etmc-source-format"};
    coordinates extent = {{0}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        int64_t listed[AXES];
        coordinates given;
        failure why;
        if (!listed_extents(listed, lime_text_of(file, types[i])))
            continue;
        if (!extents_from_list(&given, listed, &why) ||
            !correct_lz(&given, listed, file, types[i], &why))
            lime_fail(file, "%s", why.text);
        else if (extent.at[0] && memcmp(&given, &extent, sizeof given) != 0)
            lime_fail(file, "its records disagree: it is %s by one, and %s by %s",
                      extents_format(extent).text, extents_format(given).text, types[i]);
        else
            extent = given;
    }
    return extent;
}

void scidac_check_extents(lime_file *file, coordinates wanted)
{
    const coordinates extent = scidac_extents(file);
    failure why;
    if (extent.at[0] && !extents_match(extent, wanted, &why))
        lime_fail(file, "%s", why.text);
    if (small_integer(lime_text_of(file, private_file_type), "volfmt") != 0)
        lime_fail(file, "it is one part of a field that lies in several files; join them first");
}

bool scidac_is_partial(const scidac_field *f)
{
    return small_integer(f->private_xml, "recordtype") == ON_BOX;
}

static region region_of(lime_file *file, const scidac_field *f, coordinates extent)
{
    region covered = {.extent = extent};
    if (!scidac_is_partial(f))
        return covered;
    int64_t lower[AXES], upper[AXES];
    bool ok = xml_integers(f->private_xml, "hyperlower", 10, lower, AXES) &&
              xml_integers(f->private_xml, "hyperupper", 10, upper, AXES);
    for (int i = 0; ok && i < AXES; i++) {
        const int mu = listed_axis(i);
        ok = 0 <= lower[i] && lower[i] <= upper[i] && upper[i] < extent.at[mu];
        if (ok) {
            covered.origin.at[mu] = (int)lower[i];
            covered.extent.at[mu] = (int)(upper[i] - lower[i] + 1);
        }
    }
    if (!ok)
        lime_fail(file, "record %d covers a box that is not on the lattice", f->data->number + 1);
    return covered;
}

int scidac_bits(lime_file *file, const scidac_field *f, coordinates extent, int reals)
{
    const int64_t numbers = coordinates_volume(extent) * reals, bytes = f->data->bytes;
    const int bits = bytes == 8 * numbers ? 64 : bytes == 4 * numbers ? 32 : 0;
    if (f->reals && f->reals != reals)
        lime_fail(file, "its field has %d numbers on a site, where %d are needed", f->reals, reals);
    else if (!bits)
        lime_fail(file,
                  "its field has %" PRId64 " bytes, where %s sites need %" PRId64
                  ", or half that in 32 bits",
                  bytes, extents_format(extent).text, 8 * numbers);
    else if (f->bits && f->bits != bits)
        lime_fail(file, "its field is said to have %d bits a number, but has the length for %d",
                  f->bits, bits);
    return bits;
}

scidac_checksum scidac_read_checksum(lime_file *file, const lime_record *record)
{
    const char *xml = lime_read_text(file, record);
    int64_t a = 0, b = 0;
    if (!xml_integers(xml, "suma", 16, &a, 1) || !xml_integers(xml, "sumb", 16, &b, 1))
        lime_fail(file, "its checksum record is damaged");
    return (scidac_checksum){(uint32_t)a, (uint32_t)b};
}

static bool verify(lime_file *file, const scidac_field *f, scidac_checksum found)
{
    failure why;
    if (!f->checksum)
        return false;
    if (!sums_match(found, scidac_read_checksum(file, f->checksum), &why))
        lime_fail(file, "%s", why.text);
    return lime_ok(file);
}

payload scidac_load(lime_file *file, const scidac_field *f, const lattice *lat, int reals,
                    scidac_summary *summary)
{
    const region covered = region_of(file, f, lat->extent);
    *summary = (scidac_summary){.bits = scidac_bits(file, f, covered.extent, reals)};
    if (!lime_ok(file))
        return (payload){0};
    payload p = payload_new(lat, &covered, reals, (number_format){.bits = summary->bits});
    lime_read_box(file, f->data, p.bytes, p.box);
    if (lime_ok(file)) {
        summary->checksum = payload_sums_of_crcs(&p);
        summary->verified = verify(file, f, summary->checksum);
    }
    if (!lime_ok(file))
        payload_release(&p);
    return p;
}

scidac_summary scidac_check(lime_file *file, const scidac_field *f, const lattice *lat, int reals)
{
    scidac_summary summary;
    payload p = scidac_load(file, f, lat, reals, &summary);
    payload_release(&p);
    return summary;
}

static void write_user_xml(lime_file *file, const char *type, int flags, const char *text)
{
    char *xml = xml_well_formed(text);
    lime_write_text(file, type, flags, "%s", xml);
    free(xml);
}

void scidac_write_heading(lime_file *file, const lattice *lat, int reals, int bits,
                          const char *file_xml, const char *record_xml)
{
    const int *L = lat->extent.at;
    const bool links = reals == AXES * MATRIX_REALS;
    const int count = links ? AXES : 1;
    lime_write_text(file, private_file_type, LIME_BEGIN,
                    XML_DECLARATION "<scidacFile>\n"
                                    "  <version>1.1</version>\n"
                                    "  <spacetime>4</spacetime>\n"
                                    "  <dims>%d %d %d %d</dims>\n"
                                    "  <volfmt>0</volfmt>\n"
                                    "</scidacFile>",
                    L[AXIS_X], L[AXIS_Y], L[AXIS_Z], L[AXIS_T]);
    write_user_xml(file, "scidac-file-xml", LIME_END, file_xml);
    lime_write_text(file, private_record_type, LIME_BEGIN,
                    XML_DECLARATION "<scidacRecord>\n"
                                    "  <version>1.1</version>\n"
                                    "  <date>%s</date>\n"
                                    "  <recordtype>0</recordtype>\n"
                                    "  <datatype>%s</datatype>\n"
                                    "  <precision>%c</precision>\n"
                                    "  <colors>3</colors>\n"
                                    "  <spins>%d</spins>\n"
                                    "  <typesize>%d</typesize>\n"
                                    "  <datacount>%d</datacount>\n"
                                    "</scidacRecord>",
                    date_now().text,
                    !links       ? "Lattice"
                    : bits == 64 ? "QDP_D3_ColorMatrix"
                                 : "QDP_F3_ColorMatrix",
                    bits == 64 ? 'D' : 'F', links ? 1 : 4, reals / count * bits / 8, count);
    write_user_xml(file, user_record_type, LIME_INSIDE, record_xml);
}

void scidac_write_checksum(lime_file *file, const char *type, scidac_checksum checksum)
{
    lime_write_text(file, type, LIME_END,
                    XML_DECLARATION "<scidacChecksum>\n"
                                    "  <version>1.0</version>\n"
                                    "  <suma>%08x</suma>\n"
                                    "  <sumb>%08x</sumb>\n"
                                    "</scidacChecksum>",
                    checksum.a, checksum.b);
}

void scidac_write(lime_file *file, const char *type, int flags, payload p)
{
    lime_write_box(file, type, flags, p.bytes, p.box);
    if (lime_ok(file))
        scidac_write_checksum(file, checksum_type, payload_sums_of_crcs(&p));
    payload_release(&p);
}

char *scidac_extents_xml(const lattice *lat)
{
    char *xml = NULL;
    for (int i = 0; i < AXES; i++)
        text_add(&xml, "  <%s>%d</%s>\n", extent_element[i], lat->extent.at[listed_axis(i)],
                 extent_element[i]);
    return xml;
}
