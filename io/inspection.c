#include "io/inspection.h"

#include <math.h>
#include <string.h>

#include "io/odd_record.h"
#include "io/spinor_file.h"
#include "lattice/linear.h"

static stored_kind kind_of(lime_file *file)
{
    if (lime_find(file, ODD_RECORD, NULL))
        return STORED_ODD_SPINOR;
    const bool unlabelled = lime_find(file, SCIDAC_DATA, NULL) &&
                            !lime_find(file, "scidac-private-record-xml", NULL) &&
                            !lime_find(file, "ildg-format", NULL);
    return unlabelled || scidac_holds_spinors(file) ? STORED_SPINORS : STORED_LINKS;
}

/* Extents are believed only as far as a record has the length for them. */
static coordinates spinor_extents(lime_file *file, coordinates assumed)
{
    const coordinates given = scidac_extents(file), extent = given.at[0] ? given : assumed;
    scidac_field f = {0};
    while (scidac_next(file, &f))
        if (!scidac_is_partial(&f) && extent.at[0] && !chroma_is_source(&f)) {
            scidac_bits(file, &f, extent, scidac_spinor_reals(&f));
            return extent;
        }
    if (!scidac_next(file, &f))
        lime_fail(file, "it holds no field; it may be cut short");
    return assumed;
}

bool survey_file(file_survey *survey, comm *ranks, const char *path, coordinates assumed,
                 failure *why)
{
    lime_file *file = lime_open(ranks, path, FILE_READ);
    *survey = (file_survey){kind_of(file), lime_find(file, NULL, NULL), assumed};
    if (survey->kind == STORED_SPINORS)
        survey->extent = spinor_extents(file, assumed);
    const bool intact = lime_close(file, why);
    if (survey->kind == STORED_LINKS ? !gauge_file_extents(&survey->extent, ranks, path, why)
                                     : !intact)
        return false;
    return survey->extent.at[0] != 0 ||
           FAIL(why,
                "cannot read %s: no record gives the extents of its field; add --extents X,Y,Z,T",
                path);
}

bool inspect_links(field *links, gauge_header *header, const char *path, failure *why)
{
    if (!gauge_file_read(links, header, path, why))
        return false;
    if (!header->doubt)
        return true;
    failure_describe(why, "cannot read %s: %s", path, header->doubt);
    gauge_header_release(header);
    return false;
}

static bool measure_links(file_findings *found, const lattice *lat, const char *path, failure *why)
{
    field *links = field_new_links(lat);
    gauge_header header;
    const bool ok = inspect_links(links, &header, path, why);
    *found = (file_findings){.format = gauge_format_name(header.format),
                             .bits = header.data.bits,
                             .checksums = header.data.verified,
                             .checksum = header.data.checksum,
                             .rows = header.rows,
                             .plaquette = header.plaquette,
                             .plaquette_verified = header.plaquette_verified};
    gauge_header_release(&header);
    field_release(links);
    return ok;
}

static void measure_field(file_findings *found, lime_file *file, const scidac_field *f,
                          bool is_source, field *psi)
{
    const int reals = is_source && f->reals ? f->reals : scidac_spinor_reals(f);
    scidac_summary summary;
    payload p = scidac_load(file, f, field_lattice(psi), reals, &summary);
    found->checksums += summary.verified;
    if (!summary.verified && (f->private_xml || scidac_has_etmc_labels(file)))
        lime_fail(file, "the checksum of record %d is missing, so it may be cut short",
                  f->data->number + 1);
    if (!is_source && found->spinors == 0) {
        found->bits = summary.bits;
        found->checksum = summary.checksum;
    }
    for (int i = 0; lime_ok(file) && !is_source && i < reals / SPINOR_REALS; i++) {
        payload_to_spinor(psi, &p, i);
        found->norm2 += field_norm2(psi);
        found->spinors++;
    }
    payload_release(&p);
}

/* Each file of ours ends with its recipe. */
static bool lacks_recipe(lime_file *file)
{
    for (const lime_record *r = NULL; (r = lime_find(file, "inverter-info", r));) {
        const char *info = lime_read_text(file, r);
        if (info && strstr(info, "inverter version = " PACKAGE_NAME) &&
            !lime_find(file, RECIPE_RECORD, r))
            return true;
    }
    return false;
}

static void measure_spinors(file_findings *found, lime_file *file, field *psi)
{
    static const char *const announcements[] = {SINK_FORMAT_RECORD, SOURCE_FORMAT_RECORD,
                                                "scidac-private-record-xml"};
    const lime_record *last = NULL;
    bool pairs = false, ends_in_source = false;
    scidac_check_extents(file, field_lattice(psi)->extent);
    scidac_field f = {0};
    for (int position = 0; lime_ok(file) && scidac_next(file, &f); position++) {
        ends_in_source = spinor_file_is_source(file, &f, position);
        pairs = pairs || ends_in_source;
        measure_field(found, file, &f, ends_in_source, psi);
    }

    /* A cut between two records leaves a sound LIME file. */
    for (const lime_record *r = NULL; (r = lime_find(file, SCIDAC_DATA, r));)
        last = r;
    for (size_t i = 0; last && i < sizeof announcements / sizeof *announcements; i++)
        ends_in_source = ends_in_source || lime_find(file, announcements[i], last);
    const bool chroma = spinor_file_is_chroma(file), whole = chroma && chroma_is_propagator(file);
    if (ends_in_source || lacks_recipe(file) || (whole && found->spinors % PROPAGATOR_COLUMNS != 0))
        lime_fail(file, "it is cut short, after %d spinors", found->spinors);
    found->format = !chroma ? (pairs ? "tmLQCD source-sink pairs" : "tmLQCD spinors")
                    : pairs ? "USQCD source-sink pairs"
                    : whole ? "SciDAC LatticePropagator"
                            : "SciDAC LatticeFermion";
}

bool inspect_file(file_findings *found, const lattice *lat, stored_kind kind, const char *path,
                  failure *why)
{
    if (kind == STORED_LINKS)
        return measure_links(found, lat, path, why);
    lime_file *file = lime_open(lat->on.ranks, path, FILE_READ);
    field *psi = field_new_spinor(lat, kind == STORED_SPINORS ? PARITY_BOTH : PARITY_ODD);
    *found = (file_findings){0};
    if (kind == STORED_SPINORS) {
        measure_spinors(found, file, psi);
    } else {
        odd_record_read(file, psi);
        *found = (file_findings){"tmLQCD spinor on the odd sites", 64, .spinors = 1,
                                 .norm2 = lime_ok(file) ? field_norm2(psi) : 0};
    }
    if (!isfinite(found->norm2))
        lime_fail(file, "it holds numbers that are not finite");
    field_release(psi);
    return lime_close(file, why);
}
