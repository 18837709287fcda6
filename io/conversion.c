#include "io/conversion.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/inspection.h"
#include "io/propagator_file.h"
#include "io/text.h"

/* That of the input, but never with a stale plaquette. To be freed. */
static char *xlf_info_of(const gauge_header *header)
{
    static const char label[] = "plaquette =";
    const char *old = header->xlf_info;
    const char *stale = old && header->doubt ? strstr(old, label) : NULL;
    char *info = NULL;
    if (stale) {
        char *rest;
        (void)strtod(stale + strlen(label), &rest);
        text_add(&info, "%.*s%s %14.12f%s", (int)(stale - old), old, label, header->plaquette,
                 rest);
    } else if (!old) {
        text_add(&info, "%s %14.12f\n converted by " PACKAGE_STRING "\n date = %s\n", label,
                 header->plaquette, date_now().text);
    }
    return info ? info : text_copy(old);
}

bool convert_links(const lattice *lat, const conversion *job, failure *why)
{
    field *links = field_new_links(lat);
    gauge_header header;
    bool ok = gauge_file_read(links, &header, job->input, why) &&
              (!header.doubt || job->accept_doubt ||
               FAIL(why, "cannot read %s: %s; to read it all the same, add --disable-io-checks",
                    job->input, header.doubt));
    const int bits = job->bits ? job->bits : header.data.bits;
    char *info = xlf_info_of(&header);

    /* A logical name stands for the very bytes of the links. */
    const bool same_data = bits == header.data.bits && header.rows == 3;
    const char *old_name = same_data ? header.logical_name : NULL;
    const gauge_contents contents = {.bits = bits,
                                     .xlf_info = info,
                                     .record_xml = header.record_xml,
                                     .logical_name =
                                         job->logical_name ? job->logical_name : old_name,
                                     .format = job->format};
    ok = ok && gauge_file_write(links, contents, job->output, why);
    free(info);
    gauge_header_release(&header);
    field_release(links);
    return ok;
}

/* Within one layout: record by record, with the precision changed. */

static void set_element(char **xml, const char *element, const char *content)
{
    char *changed = xml_with_content(*xml, element, content);
    free(*xml);
    *xml = changed;
}

static void copy_text(lime_file *out, lime_file *in, const lime_record *record,
                      const scidac_field *next, int bits)
{
    char *text = text_copy(lime_read_text(in, record));
    if (!text)
        return;
    if ((int64_t)strlen(text) + 1 < record->bytes)
        lime_fail(in, "record %d is neither a field nor text", record->number + 1);
    if (strcmp(record->type, SINK_FORMAT_RECORD) == 0 ||
        strcmp(record->type, SOURCE_FORMAT_RECORD) == 0) {
        set_element(&text, "precision", file_name_of("%d", bits).text);
    } else if (lime_read_text(in, record) == next->private_xml) {
        int64_t bytes = 0;
        if (next->reals && xml_integers(text, "typesize", 10, &bytes, 1))
            set_element(&text, "typesize", file_name_of("%d", (int)bytes * bits / next->bits).text);
        set_element(&text, "precision", bits == 64 ? "D" : "F");
    } else if (strcmp(record->type, RECIPE_RECORD) == 0) {
        text_add(&text, "converted to %d bits\n", bits);
    }
    lime_write_text(out, record->type, record->flags, "%s", text);
    free(text);
}

static void copy_field(lime_file *out, lime_file *in, const lattice *lat, const scidac_field *f,
                       int bits)
{
    scidac_summary summary;
    payload p = scidac_load(in, f, lat, f->reals ? f->reals : SPINOR_REALS, &summary);
    if (lime_ok(in))
        scidac_write(out, f->data->type, f->data->flags & LIME_BEGIN, payload_with_bits(&p, bits));
    payload_release(&p);
}

static bool copy_records(lime_file *in, const lattice *lat, const char *path, int bits,
                         failure *why)
{
    lime_file *out = lime_open(lat->on.ranks, file_draft_name(path).text, FILE_WRITE);
    scidac_field f = {0};
    scidac_next(in, &f);
    const lime_record *replaced = NULL;
    for (const lime_record *r = NULL; lime_ok(in) && (r = lime_find(in, NULL, r));) {
        if (r == f.data) {
            copy_field(out, in, lat, &f, bits);
            replaced = f.checksum;
            scidac_next(in, &f);
        } else if (r != replaced) {
            copy_text(out, in, r, &f, bits);
        }
    }
    return file_settle(lat->on.ranks, path, lime_close(out, why) && lime_ok(in), why);
}

/* Between the layouts: column by column. */

/* The reader of Chroma's files compares their boundary itself. */
static void settle_boundary(quark_origin *origin, lime_file *in, const conversion *job)
{
    if (!job->boundary && !origin->knows_boundary)
        lime_fail(in, "it does not give the boundary of its quarks; add --theta 0,0,0,1 if they "
                      "are antiperiodic in time, or --theta 0,0,0,0 if periodic, as they are in "
                      "tmLQCD without ThetaT");
    if (!job->boundary)
        return;
    for (int mu = 0; job->to_chroma && origin->knows_boundary && mu < AXES; mu++)
        if (!chroma_same_value(origin->boundary.theta[mu], job->boundary->theta[mu]))
            lime_fail(in, "it was computed with Theta%c = %.12g; leave out --theta", "TXYZ"[mu],
                      origin -> boundary.theta[mu]);
    origin->boundary = *job->boundary;
}

static void settle_csw(quark_origin *origin, char **assumed, lime_file *in, const conversion *job)
{
    if (!job->csw) {
        if (origin->unknown_csw && job->to_chroma && !origin->is_source)
            text_add(assumed,
                     "  its action may be called UNKNOWN, which changes no number (--csw)\n");
        return;
    }
    if (!origin->unknown_csw && !chroma_same_value(origin->quark.csw, *job->csw))
        lime_fail(in, "it was computed with CSW = %.12g; leave out --csw", origin->quark.csw);
    if (origin->unknown_csw)
        chroma_keep_only_source(origin);
    origin->quark.csw = *job->csw;
    origin->unknown_csw = false;
}

static bool is_periodic(boundary_phases boundary)
{
    for (int mu = 0; mu < AXES; mu++)
        if (boundary.theta[mu] != 0)
            return false;
    return true;
}

static void settle_source(quark_origin *origin, char **assumed, lime_file *in, field *psi,
                          const conversion *job, int columns)
{
    const int *y = origin->source.at;
    if (job->source) {
        if (origin->knows_source && memcmp(y, job->source->at, sizeof job->source->at) != 0)
            lime_fail(in, "its source is at %d,%d,%d,%d; leave out --source", y[AXIS_X], y[AXIS_Y],
                      y[AXIS_Z], y[AXIS_T]);
        origin->source = *job->source;
        origin->knows_source = true;
    } else if (origin->knows_source) {
        return;
    } else if (job->to_chroma && columns > 1) {
        spinor_file_read(in, psi, (spinor_request){.allow_unchecked = true});
        origin->source = lime_ok(in) ? spinor_peak(psi) : origin->source;
        text_add(assumed,
                 "  the source is at %d,%d,%d,%d, where the solution is largest (--source)\n",
                 y[AXIS_X], y[AXIS_Y], y[AXIS_Z], y[AXIS_T]);
    } else if (!job->to_chroma && chroma_is_propagator(in) && !is_periodic(origin->boundary)) {
        lime_fail(in, "it does not give the site of its source, on which the phase depends; add "
                      "--source X,Y,Z,T");
    }
}

/* The lines that the files of one propagator share: all but the indices and their sources' sums.
 * To be freed. */
static char *shared_part(const char *recipe)
{
    static const char sums[] = SOURCE_FILE_LABEL "01234567 01234567";
    char *part = text_copy("");
    for (const char *line = recipe; *line;) {
        const size_t length = strcspn(line, "\n");
        const bool has_sums = strncmp(line, sums, strlen(SOURCE_FILE_LABEL)) == 0;
        const size_t skipped = has_sums && length >= strlen(sums) ? strlen(sums) : 0;
        char *kept = NULL;
        text_add(&kept, "\n%.*s\n", (int)(length - skipped), line + skipped);
        if (!strstr(kept, "\nIndices = ") && !strstr(part, kept))
            text_add(&part, "%s", kept);
        free(kept);
        line += length + (line[length] != '\0');
    }
    return part;
}

static bool same_but_for_indices(const char *recipe, const char *other)
{
    char *a = shared_part(recipe), *b = shared_part(other);
    const bool same = strcmp(a, b) == 0;
    free(a);
    free(b);
    return same;
}

/* Files that were joined must be the columns of one propagator, in order. */
static void check_recipes(lime_file *in)
{
    const char *first = lime_text_of(in, RECIPE_RECORD);
    int recipes = 0;
    double next = 0;
    for (const lime_record *r = NULL; first && (r = lime_find(in, RECIPE_RECORD, r)); recipes++) {
        const char *recipe = lime_read_text(in, r);
        double range[2]; /* the dash makes the last one negative */
        if (!recipe || !same_but_for_indices(recipe, first))
            lime_fail(in,
                      "its part %d was made from another configuration, source or operator "
                      "than the first",
                      recipes + 1);
        if (!text_reals_after(recipe, "\nIndices = ", range, 2))
            continue;
        if (range[0] != next)
            lime_fail(in,
                      "it has index %g where %g belongs; join the files in the order of "
                      "their indices",
                      range[0], next);
        next = 1 - range[1];
    }
    if ((recipes > 1 || next != 0) && next != PROPAGATOR_COLUMNS)
        lime_fail(in, "its spinors are not the indices 0 to 11 of one point source");
    if (recipe_mixes_bases(first))
        lime_fail(in, "only some of its sources were Chroma's fermions");
}

static void check_one_configuration(lime_file *in)
{
    const lime_record *first = lime_find(in, GAUGE_CHECKSUM_RECORD, NULL);
    for (const lime_record *r = first; r && (r = lime_find(in, GAUGE_CHECKSUM_RECORD, r));) {
        failure differs;
        if (!sums_match(scidac_read_checksum(in, first), scidac_read_checksum(in, r), &differs))
            lime_fail(in, "its spinors were computed on different configurations");
    }
}

/* Twelve spinors may also be fewer columns of several flavours. */
static void check_one_quark(lime_file *in)
{
    int64_t flavours;
    if (xml_integers(lime_text_of(in, SINK_FORMAT_RECORD), "flavours", 10, &flavours, 1) &&
        flavours != 1)
        lime_fail(in, "it holds a doublet, which Chroma has no format for");
    double first = NAN;
    for (const lime_record *r = NULL; lime_ok(in) && (r = lime_find(in, "inverter-info", r));) {
        const char *info = lime_read_text(in, r);
        double mu;
        if (info && strstr(info, "Q^dagger Q"))
            lime_fail(in, "it holds solutions of cgmms, which are no propagator");
        if (!text_reals_after(info, "mu = ", &mu, 1))
            continue;
        if (!isnan(first) && mu != first)
            lime_fail(in, "it holds solutions for several masses, and Chroma takes one a file");
        first = mu;
    }
}

/* In the words of a recipe, so that the way back needs no assumptions. */
static char *description_of(const quark_origin *origin)
{
    const double *theta = origin->boundary.theta;
    const int *y = origin->source.at;
    char *text = NULL;
    text_add(&text,
             "converted by " PACKAGE_STRING "\nKappa = %.17g\n2KappaMu = %.17g\nCSW = %s\n"
             "Theta t x y z = %.17g %.17g %.17g %.17g\n",
             origin->quark.kappa, origin->quark.twist,
             origin->unknown_csw ? "unknown" : file_name_of("%.17g", origin->quark.csw).text,
             theta[0], theta[1], theta[2], theta[3]);
    if (origin->knows_source)
        text_add(&text, "source t x y z = %d %d %d %d\n", y[0], y[1], y[2], y[3]);
    if (origin->from_fermions)
        text_add(&text, "each spinor" FERMION_MARK "\n");
    return text;
}

static bool map_columns(lime_file *in, field *psi, const conversion *job,
                        const quark_origin *origin, const file_findings *found, failure *why)
{
    const int bits = job->bits ? job->bits : found->bits;
    const dirac_parameters quark = origin->quark;
    const inverter_info info = {.solver = "other",
                                .kappa = quark.kappa,
                                .mu = quark.kappa > 0 ? quark.twist / (2 * quark.kappa) : 0};
    propagator_writer writer = propagator_begin(field_lattice(psi), job->output, NULL, bits);
    if (job->to_chroma)
        propagator_use_chroma(&writer, found->spinors, origin);
    else
        propagator_keep_origin(&writer, origin);
    chroma_cache cache = {0};
    for (int i = 0; i < found->spinors && lime_ok(in); i++) {
        const spinor_request wanted = {.index = i,
                                       .allow_unchecked = true,
                                       .boundary = origin->boundary,
                                       .source = &origin->source,
                                       .cache = &cache};
        spinor_file_read(in, psi, wanted);
        if (lime_ok(in))
            propagator_add(&writer, psi, NULL, i == 0 ? &info : NULL);
    }
    payload_release(&cache.data);
    if (!lime_ok(in)) {
        propagator_abandon(&writer);
        return false;
    }
    char *description = description_of(origin);
    const bool ok = propagator_finish(&writer, description, why);
    free(description);
    return ok;
}

static bool change_layout(lime_file *in, const lattice *lat, const conversion *job,
                          const file_findings *found, char **assumed, failure *why)
{
    check_one_quark(in);
    if (job->to_chroma && found->spinors != 1 && found->spinors != PROPAGATOR_COLUMNS)
        lime_fail(in, "it has %d spinors, where Chroma takes one, or the twelve of a propagator",
                  found->spinors);
    if (job->to_chroma && found->spinors == PROPAGATOR_COLUMNS) {
        check_one_configuration(in);
        check_recipes(in);
    }
    field *psi = field_new_spinor(lat, PARITY_BOTH);
    quark_origin origin = spinor_file_origin(in);
    if (origin.is_source && !job->to_chroma)
        lime_fail(in, "it is a source, which cannot go to tmLQCD's layout; invert takes it as it "
                      "is, with ReadSource = yes");
    if (!job->to_chroma)
        origin.from_fermions = !chroma_is_propagator(in);
    settle_boundary(&origin, in, job);
    settle_csw(&origin, assumed, in, job);
    settle_source(&origin, assumed, in, psi, job, found->spinors);
    const bool ok = lime_ok(in) && map_columns(in, psi, job, &origin, found, why);
    free(origin.chroma_xml);
    field_release(psi);
    return ok;
}

bool convert_spinors(const lattice *lat, const conversion *job, char **assumed, failure *why)
{
    file_findings found;
    if (!inspect_file(&found, lat, STORED_SPINORS, job->input, why))
        return false;
    lime_file *in = lime_open(lat->on.ranks, job->input, FILE_READ);
    const int bits = job->bits ? job->bits : found.bits;
    bool ok;
    if (spinor_file_is_chroma(in) != job->to_chroma)
        ok = change_layout(in, lat, job, &found, assumed, why);
    else if (job->boundary || job->source || job->csw)
        ok = FAIL(why, "%s has that layout already; leave out --theta, --source and --csw",
                  job->input);
    else
        ok = copy_records(in, lat, job->output, bits, why);
    return lime_close(in, why) && ok;
}
