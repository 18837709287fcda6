#include "io/spinor_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/text.h"

static int occurrences(const char *text, const char *words)
{
    int count = 0;
    for (; text && (text = strstr(text, words)); text++)
        count++;
    return count;
}

bool recipe_mixes_bases(const char *recipe)
{
    const int fermions = occurrences(recipe, FERMION_MARK);
    return fermions > 0 && fermions < occurrences(recipe, SOURCE_FILE_LABEL);
}

bool spinor_file_is_chroma(lime_file *file)
{
    return lime_find(file, "scidac-private-record-xml", NULL) && !scidac_has_etmc_labels(file);
}

static const char *label_of(lime_file *file)
{
    const char *label = lime_text_of(file, "propagator-type");
    label = label ? label : lime_text_of(file, "source-type");
    return label ? label : "";
}

bool spinor_file_is_source(lime_file *file, const scidac_field *f, int position)
{
    if (spinor_file_is_chroma(file))
        return chroma_is_source(f);
    if (strstr(label_of(file), "ScalarSource"))
        lime_fail(file, "it is of a ScalarSource type, whose source is no spinor");

    /* tmLQCD labels its pairs as solutions alone; both formats together give them away. */
    const char *format = lime_text_of(file, SINK_FORMAT_RECORD);
    if (!strstr(label_of(file), PAIRS_LABEL) &&
        !(format && lime_find(file, SOURCE_FORMAT_RECORD, NULL)))
        return false;
    int64_t given;
    const int flavours = xml_integers(format, "flavours", 10, &given, 1) && given == 2 ? 2 : 1;
    return position / flavours % 2 == 0;
}

static double real_after(const char *text, const char *label, double otherwise)
{
    double value;
    return text_reals_after(text, label, &value, 1) ? value : otherwise;
}

/* tmLQCD's own files give only kappa and mu. */
quark_origin spinor_file_origin(lime_file *file)
{
    if (spinor_file_is_chroma(file))
        return chroma_origin(file);
    const char *info = lime_text_of(file, "inverter-info");
    const char *recipe = lime_text_of(file, RECIPE_RECORD);
    const double kappa = real_after(recipe, "\nKappa = ", real_after(info, "kappa = ", 0));
    const double twist = 2 * kappa * real_after(info, "mu = ", 0);
    quark_origin origin = {
        .quark = {.kappa = kappa,
                  .twist = kappa > 0 ? real_after(recipe, "2KappaMu = ", twist) : 0,
                  .csw = real_after(recipe, "CSW = ", 0)},
        .smearing = {
            real_after(recipe, "StoutRho = ", 0),
            (int)fmin(fabs(real_after(recipe, "StoutNoIterations = ", 0)), STOUT_MAX_STEPS)}};
    origin.is_source = lime_find(file, "source-type", NULL) && !info;
    origin.unknown_csw = !recipe || strstr(recipe, "CSW = unknown");
    origin.from_fermions = occurrences(recipe, FERMION_MARK) > 0;
    origin.overlap = text_reals_after(recipe, "\nm = ", &origin.overlap_mass, 1);
    origin.knows_boundary =
        text_reals_after(recipe, "Theta t x y z = ", origin.boundary.theta, AXES);
    double site[AXES];
    origin.knows_source = text_reals_after(recipe, "source t x y z = ", site, AXES);
    for (int mu = 0; origin.knows_source && mu < AXES; mu++)
        origin.source.at[mu] = (int)fmod(site[mu], LATTICE_MAX_EXTENT);
    origin.chroma_xml = xml_element(lime_text_of(file, CHROMA_RECORD), NULL);
    chroma_locate_source(&origin);
    return origin;
}

static double norm2_of_site(const double *values)
{
    double norm2 = 0;
    for (int i = 0; i < SPINOR_REALS; i++)
        norm2 += values[i] * values[i];
    return norm2;
}

coordinates spinor_peak(const field *psi)
{
    const lattice *lat = field_lattice(psi);
    double *norm2 = site_numbers(psi, norm2_of_site);
    int64_t best = 0;
    for (int64_t site = 0; site < lat->local_volume; site++)
        best = norm2[site] > norm2[best] ? site : best;
    const bool is_here = comm_max(lat->on.ranks, norm2[best]) == norm2[best];
    free(norm2);
    const coordinates x = coordinates_add(lat->origin, coordinates_of(best, lat->local));
    const int64_t place = is_here ? coordinates_index(x, lat->extent) : lat->volume;
    return coordinates_of((int64_t)-comm_max(lat->on.ranks, (double)-place), lat->extent);
}

static void check_gauge(lime_file *file, scidac_checksum gauge)
{
    const lime_record *record = lime_find(file, GAUGE_CHECKSUM_RECORD, NULL);
    const scidac_checksum named = record ? scidac_read_checksum(file, record) : gauge;
    if (named.a != gauge.a || named.b != gauge.b)
        lime_fail(file,
                  "it was computed on links with the checksum %08x %08x, not on these; if they are "
                  "the same in another precision, set DisableSourceIOChecks = yes",
                  named.a, named.b);
}

static scidac_summary read_tmlqcd(lime_file *file, field *psi, int index)
{
    scidac_field f = {0};
    scidac_summary summary = {0};
    int ahead = index;
    for (int position = 0; scidac_next(file, &f); position++)
        if (!spinor_file_is_source(file, &f, position) && ahead-- == 0) {
            payload p = scidac_load(file, &f, field_lattice(psi), SPINOR_REALS, &summary);
            if (lime_ok(file))
                payload_to_spinor(psi, &p, 0);
            payload_release(&p);
            return summary;
        }
    lime_fail(file, "it has no spinor number %d", index);
    return summary;
}

static scidac_summary read_chroma(lime_file *file, field *psi, int index, bool whole,
                                  spinor_request wanted)
{
    chroma_cache own = {0}, *cache = wanted.cache ? wanted.cache : &own;
    quark_origin origin = chroma_origin(file);
    free(origin.chroma_xml);
    if (wanted.source) {
        origin.source = *wanted.source;
    } else if (whole && !origin.knows_source) {
        chroma_read(file, psi, 0, wanted.boundary, origin.source, cache);
        origin.source = lime_ok(file) ? spinor_peak(psi) : origin.source;
    }
    const scidac_summary found =
        chroma_read(file, psi, index, wanted.boundary, origin.source, cache);
    payload_release(&own.data);
    return found;
}

scidac_checksum spinor_file_read(lime_file *file, field *psi, spinor_request wanted)
{
    const bool chroma = spinor_file_is_chroma(file), whole = chroma && chroma_is_propagator(file);
    scidac_check_extents(file, field_lattice(psi)->extent);
    if (lime_find(file, "ildg-format", NULL))
        lime_fail(file, "it holds a gauge field, and no spinor");
    if (wanted.gauge)
        check_gauge(file, *wanted.gauge);
    if (wanted.needs_columns && !whole)
        lime_fail(file, "only a propagator in Chroma's format can serve for all indices");

    const int index = wanted.index + (whole ? wanted.column : 0);
    const scidac_summary found =
        chroma ? read_chroma(file, psi, index, whole, wanted) : read_tmlqcd(file, psi, index);
    if (!found.verified && !wanted.allow_unchecked)
        lime_fail(file,
                  "spinor number %d has no checksum; to read it all the same, set "
                  "DisableSourceIOChecks = yes",
                  index);
    return found.checksum;
}

bool propagator_read(field *psi, scidac_checksum *checksum, const char *path, spinor_request wanted,
                     failure *why)
{
    lime_file *file = lime_open(field_lattice(psi)->on.ranks, path, FILE_READ);
    *checksum = spinor_file_read(file, psi, wanted);
    return lime_close(file, why);
}

bool propagator_matches(const lattice *lat, const char *path, const char *recipe, failure *why)
{
    lime_file *file = lime_open(lat->on.ranks, path, FILE_READ);
    const char *stored = lime_text_of(file, RECIPE_RECORD);
    const bool same = stored && strcmp(stored, recipe) == 0;
    for (scidac_field f = {0}; same && scidac_next(file, &f);)
        if (!scidac_check(file, &f, lat, scidac_spinor_reals(&f)).verified)
            lime_fail(file, "a spinor has no checksum");
    return lime_close(file, why) &&
           (same || FAIL(why, "%s exists, and %s", path,
                         stored ? "was made from another configuration, source or operator"
                                : "does not say how it was made"));
}
