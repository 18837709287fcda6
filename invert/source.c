#include "invert/source.h"

#include <math.h>
#include <stdlib.h>

#include "io/propagator_file.h"
#include "io/text.h"
#include "lattice/linear.h"
#include "lattice/sources.h"

static const source_description *description_of(const source_set *set)
{
    return &set->e->p->run.invert.source;
}

static int slices_of(const source_set *set)
{
    return set->e->p->lat->extent.at[AXIS_T];
}

static int flavours_of(const source_set *set)
{
    return set->doublet && description_of(set)->type == SOURCE_VOLUME ? 2 : 1;
}

static bool is_read(const source_description *source)
{
    return source->handling == SOURCES_READ || source->type == SOURCE_GENERALISED_PION;
}

int source_slice_digits(const source_set *set)
{
    return slices_of(set) > 99 ? 3 : 2;
}

file_name source_label(const source_set *set, int index, int digits)
{
    const int number = set->e->number;
    switch (description_of(set)->type) {
    case SOURCE_POINT:
        return index < 0 ? file_name_of("%04d.%0*d", number, digits, set->slice)
                         : file_name_of("%04d.%0*d.%02d", number, digits, set->slice, index);
    case SOURCE_VOLUME:
        return file_name_of("%04d.%05d", number, set->sample);
    default:
        return file_name_of("%04d.%05d.%02d", number, set->sample, set->slice);
    }
}

file_name source_pion_solution(const source_set *set, const char *stem)
{
    return file_name_of("%s.%s.%sinverted", stem, source_label(set, 0, 0).text,
                        set->overlap ? "ov" : "");
}

static file_name own_file(const source_set *set, int index)
{
    const source_description *source = description_of(set);
    const char *ending = source->type == SOURCE_GENERALISED_PION ? ".gen"
                         : flavours_of(set) == 2                 ? ".doublet"
                                                                 : "";
    return file_name_of("%s.%s%s", source->stem,
                        source_label(set, index, source_slice_digits(set)).text, ending);
}

static bool shared_solution_exists(const source_set *set)
{
    return file_exists(set->e->p->ranks, source_pion_solution(set, description_of(set)->stem).text);
}

static file_name numbered_pion_solution(const source_set *set)
{
    return source_pion_solution(
        set, file_name_of("%s.%02d", description_of(set)->stem, set->number).text);
}

/* One of several operators takes its own solution, or else the one that they all share. */
static bool takes_own_solution(const source_set *set)
{
    return description_of(set)->type == SOURCE_GENERALISED_PION && set->number >= 0 &&
           (file_exists(set->e->p->ranks, numbered_pion_solution(set).text) ||
            !shared_solution_exists(set));
}

/* Chroma's propagator has one file for all indices. An index's own file goes first. */
static bool takes_whole_propagator(const source_set *set, int index)
{
    const comm *ranks = set->e->p->ranks;
    return description_of(set)->type == SOURCE_POINT &&
           !file_exists(ranks, own_file(set, index).text) &&
           file_exists(ranks, own_file(set, -1).text);
}

static file_name file_to_read(const source_set *set, int index)
{
    const source_description *source = description_of(set);
    if (takes_own_solution(set))
        return numbered_pion_solution(set);
    if (takes_whole_propagator(set, index))
        return own_file(set, -1);
    return source->type == SOURCE_GENERALISED_PION ? source_pion_solution(set, source->stem)
                                                   : own_file(set, index);
}

static slice_source pion_of(const source_set *set)
{
    return (slice_source){AXIS_T, set->slice, set->e->number, set->sample};
}

bool source_settle_slice(source_set *set, failure *why)
{
    const source_description *source = description_of(set);
    set->slice = source_draws_slices(source)
                     ? source_choose_slice(&set->e->stream, slices_of(set), pion_of(set))
                     : source->slice;
    if (set->slice != SLICE_DETECT)
        return true;
    for (set->slice = 0; set->slice < slices_of(set); set->slice++)
        if (file_exists(set->e->p->ranks, file_to_read(set, set->first_index).text))
            return true;
    set->slice = 0;
    return FAIL(why, "there is no source file %s, nor one for a later slice",
                file_to_read(set, set->first_index).text);
}

/* One flavour, counted from the upper. Appends its line to the recipe, unless that is NULL. */
static bool read_flavour(field *eta, char **recipe, const source_set *set, int index, int flavour,
                         failure *why)
{
    const source_description *source = description_of(set);
    const bool generalised = source->type == SOURCE_GENERALISED_PION;
    const file_name name = file_to_read(set, index);
    const spinor_request wanted = {
        .index = flavour,
        .allow_unchecked = !source->io_checks,
        .gauge = generalised && source->io_checks ? &set->e->header.data.checksum : NULL,
        .boundary = set->e->p->run.boundary,
        .column = index,
        .needs_columns = takes_whole_propagator(set, index),
        .cache = set->cache};
    lime_file *file = lime_open(set->e->p->ranks, name.text, FILE_READ);
    const scidac_checksum checksum = spinor_file_read(file, eta, wanted);
    const char *mark = !spinor_file_is_chroma(file) ? ""
                       : source->type == SOURCE_POINT && !chroma_is_propagator(file)
                           ? FERMION_MARK
                           : ", from Chroma's conventions";
    if (!lime_close(file, why))
        return false;
    if (!isfinite(field_norm2(eta)))
        return FAIL(why, "cannot use %s: it holds numbers that are not finite", name.text);
    if (recipe)
        text_add(recipe, SOURCE_FILE_LABEL "%08x %08x%s\n", checksum.a, checksum.b, mark);
    if (generalised) {
        const int opposite = (set->slice + slices_of(set) / 2) % slices_of(set);
        source_keep_slice(eta, opposite);
        field_gamma5(eta, eta);
        if (recipe)
            text_add(recipe, "generalised pion source t = %d\n", opposite);
    }
    return true;
}

static void generate_flavour(field *eta, const source_set *set, int index, int flavour)
{
    const source_description *source = description_of(set);
    const random_parameters random = set->e->p->run.random;
    const volume_source volume = {set->e->number, set->sample, set->doublet ? 1 + flavour : 0};
    if (source->type == SOURCE_POINT)
        source_point(eta, source->site, index);
    else if (source->type == SOURCE_VOLUME)
        source_volume_noise(eta, random.generator, random.seed, volume);
    else
        source_slice_noise(eta, random.generator, random.seed, pion_of(set));
}

static field *make(char **recipe, const source_set *set, int index, failure *why)
{
    const lattice *lat = set->e->p->lat;
    field *one = field_new_spinor(lat, PARITY_BOTH);
    field *eta = field_new(
        lat, (field_shape){FIELD_SPINOR, PRECISION_DOUBLE, PARITY_BOTH, flavours_of(set)});
    for (int flavour = 0; flavour < flavours_of(set); flavour++) {
        if (!is_read(description_of(set))) {
            generate_flavour(one, set, index, flavour);
        } else if (!read_flavour(one, recipe, set, index, flavour, why)) {
            field_release(eta);
            eta = NULL;
            break;
        }
        field_copy_element(eta, flavour, one, 0);
    }
    field_release(one);
    return eta;
}

field *source_make(const source_set *set, int index, failure *why)
{
    return make(NULL, set, index, why);
}

quark_origin source_origin(const source_set *set)
{
    if (description_of(set)->type != SOURCE_POINT || !is_read(description_of(set)))
        return (quark_origin){.source = description_of(set)->site, .knows_source = true};
    failure reported_later;
    lime_file *file =
        lime_open(set->e->p->ranks, file_to_read(set, set->first_index).text, FILE_READ);
    quark_origin stored = spinor_file_origin(file);
    lime_close(file, &reported_later);
    chroma_keep_only_source(&stored);
    return stored;
}

void source_locate(quark_origin *origin, const source_set *set)
{
    const quark_origin stored = source_origin(set);
    origin->source = stored.source;
    origin->chroma_xml = stored.chroma_xml;
    failure reported_later;
    field *eta = stored.knows_source ? NULL : source_make(set, set->first_index, &reported_later);
    if (eta)
        origin->source = spinor_peak(eta);
    field_release(eta);
}

static void describe_generated(char **recipe, const source_set *set)
{
    const source_description *source = description_of(set);
    const int *site = source->site.at;
    if (source->type == SOURCE_POINT) {
        text_add(recipe, "point source t x y z = %d %d %d %d\n", site[0], site[1], site[2],
                 site[3]);
        return;
    }
    if (source->type == SOURCE_VOLUME)
        text_add(recipe, "volume source flavours = %d\n", flavours_of(set));
    else
        text_add(recipe, "pion source t = %d\n", set->slice);
    ensemble_describe_noise(recipe, set->e);
    text_add(recipe, "sample = %d\n", set->sample);
}

bool source_describe(char **recipe, const source_set *set, failure *why)
{
    const source_description *source = description_of(set);
    if (takes_own_solution(set) && shared_solution_exists(set))
        return FAIL(why, "its source could be made from %s or from %s; move one away",
                    numbered_pion_solution(set).text, source_pion_solution(set, source->stem).text);
    if (!is_read(source))
        describe_generated(recipe, set);
    for (int index = set->first_index; is_read(source) && index <= set->last_index; index++) {
        field *eta = make(recipe, set, index, why);
        if (!eta)
            return false;
        field_release(eta);
    }
    if (set->e->p->run.invert.chroma && recipe_mixes_bases(*recipe))
        return FAIL(why, "only some of its sources are Chroma's fermions, and "
                         "PropagatorFormat = chroma needs all or none to be");
    if (source->type == SOURCE_POINT)
        text_add(recipe, "Indices = %d-%d\n", set->first_index, set->last_index);
    return true;
}

static bool save_one(const source_set *one, const char *recipe, failure *why)
{
    const program *p = one->e->p;
    const file_name name = own_file(one, one->first_index);
    if (file_exists(p->ranks, name.text))
        return propagator_matches(p->lat, name.text, recipe, why) ||
               FAIL(why, "%s; move it away, or change SourceFilename", why->text);
    field *eta = source_make(one, one->first_index, why);
    const bool ok = eta && propagator_write_source(eta, name.text, recipe, why);
    field_release(eta);
    return ok;
}

bool source_save(const source_set *set, failure *why)
{
    bool ok = true;
    for (int index = set->first_index; ok && index <= set->last_index; index++) {
        source_set one = *set;
        one.first_index = one.last_index = index;
        char *recipe = NULL;
        ok = source_describe(&recipe, &one, why) && save_one(&one, recipe, why);
        free(recipe);
    }
    return ok;
}
