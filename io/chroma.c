#include "io/chroma.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/text.h"

enum { SPINS = 4, COLOURS = 3, TWISTS = 3 };

/* The change of basis, the same both ways: component s becomes spin_sign[s] times component 3 - s.
 */
static const int spin_sign[SPINS] = {-1, 1, 1, -1};

static int mirrored(int spin)
{
    return SPINS - 1 - spin;
}

/* Chroma gives a whole theta as a sign on the last link. Any other is a twist, which it spreads
 * over the links as we do. */
static bool is_twist(double theta)
{
    return theta != round(theta);
}

bool chroma_has_boundary(boundary_phases boundary)
{
    int twists = 0;
    for (int mu = 0; mu < AXES; mu++)
        twists += is_twist(boundary.theta[mu]);
    return twists <= TWISTS;
}

bool chroma_same_value(double a, double b)
{
    return fabs(a - b) < 1e-6;
}

/* One of our spinors within Chroma's data. */
typedef struct {
    const payload *data;
    const double *jump;
    int column; /* Chroma's, if the data are a propagator */

    /* What the source's side of a propagator adds to the map of a fermion. */
    coordinates source;
    int sign;
} view;

static view fermion_view(const payload *data, const double *jump, int column)
{
    return (view){data, jump, column, .sign = 1};
}

/* From our column to Chroma's, and back. */
static int mirrored_column(int column)
{
    return mirrored(column / COLOURS) * COLOURS + column % COLOURS;
}

static view column_view(const payload *data, const double *jump, int ours, coordinates source)
{
    return (view){data, jump, mirrored_column(ours), source, spin_sign[ours / COLOURS]};
}

/* Chroma's number over ours, but for the sign of the sink's spin. */
static double complex factor_at(const view *v, coordinates x)
{
    const lattice *lat = v->data->lat;
    double turns = 0;
    for (int mu = 0; mu < AXES; mu++)
        turns +=
            v->jump[mu] * (lat->origin.at[mu] + x.at[mu] - v->source.at[mu]) / lat->extent.at[mu];
    return v->sign * cexp(I * M_PI * turns);
}

/* A propagator is [sink spin][source spin][sink colour][source colour]. */
static unsigned char *number_at(const view *v, unsigned char *site, int spin, int colour)
{
    int place = mirrored(spin) * COLOURS + colour;
    if (v->data->reals == PROPAGATOR_REALS)
        place = ((mirrored(spin) * SPINS + v->column / COLOURS) * COLOURS + colour) * COLOURS +
                v->column % COLOURS;
    return site + place * 2 * v->data->numbers.bits / 8;
}

static void decode_site(const void *context, coordinates x, double *values)
{
    const view *v = context;
    unsigned char *site = payload_site(v->data, x);
    const double complex factor = conj(factor_at(v, x));
    for (int spin = 0; spin < SPINS; spin++)
        for (int colour = 0; colour < COLOURS; colour++, values += 2) {
            double stored[2] = {0};
            if (site)
                numbers_decode(v->data->numbers, stored, number_at(v, site, spin, colour), 2);
            const double complex z = spin_sign[spin] * factor * (stored[0] + I * stored[1]);
            memcpy(values, &z, sizeof z);
        }
}

static void encode_site(void *context, coordinates x, const double *values)
{
    const view *v = context;
    unsigned char *site = payload_site(v->data, x);
    const double complex factor = factor_at(v, x);
    for (int spin = 0; spin < SPINS; spin++)
        for (int colour = 0; colour < COLOURS; colour++, values += 2) {
            const double complex z = spin_sign[spin] * factor * (values[0] + I * values[1]);
            numbers_encode(v->data->numbers, number_at(v, site, spin, colour),
                           (const double[]){creal(z), cimag(z)}, 2);
        }
}

/* Reading */

static bool has_element(const char *xml, const char *element)
{
    char *content = xml_content(xml, element);
    const bool found = content;
    free(content);
    return found;
}

bool chroma_is_source(const scidac_field *f)
{
    return has_element(f->user_xml, "usqcdSourceInfo");
}

/* Our column for a solution that names its own, or else -1. */
static int column_of(const scidac_field *f)
{
    int64_t spin, colour;
    const bool named = has_element(f->user_xml, "usqcdPropInfo") &&
                       xml_integers(f->user_xml, "spin", 10, &spin, 1) &&
                       xml_integers(f->user_xml, "color", 10, &colour, 1);
    return named && spin >= 0 && spin < SPINS && colour >= 0 && colour < COLOURS
               ? mirrored_column((int)(spin * COLOURS + colour))
               : -1;
}

static bool next_solution(lime_file *file, scidac_field *f)
{
    while (scidac_next(file, f))
        if (!chroma_is_source(f))
            return true;
    return false;
}

bool chroma_is_propagator(lime_file *file)
{
    scidac_field f = {0};
    return next_solution(file, &f) && (f.reals == PROPAGATOR_REALS || column_of(&f) >= 0);
}

/* A part of the metadata, to be freed. Pairs have theirs in the record of the whole file. */
static char *metadata(lime_file *file, const char *element)
{
    char *xml = xml_element(lime_text_of(file, "scidac-record-xml"), element);
    return xml ? xml : xml_element(lime_text_of(file, "scidac-file-xml"), element);
}

/* Only that of the propagator: the description of the links may have actions of its own. */
static char *action_in(const char *xml)
{
    char *forward = xml_element(xml, "ForwardProp"),
         *action = xml_element(forward, "FermionAction");
    free(forward);
    return action;
}

static char *action_of(lime_file *file)
{
    char *forward = metadata(file, "ForwardProp"), *action = action_in(forward);
    free(forward);
    return action;
}

/* NaN along an axis that has no twist. */
static boundary_phases twists_of(const char *action)
{
    boundary_phases twist = {{NAN, NAN, NAN, NAN}};
    double phase[TWISTS];
    int64_t direction[TWISTS];
    if (xml_reals(action, "phases_by_pi", phase, TWISTS) &&
        xml_integers(action, "phases_dir", 10, direction, TWISTS))
        for (int i = 0; i < TWISTS; i++)
            if (direction[i] >= 0 && direction[i] < AXES && phase[i] != 0) {
                double *theta = &twist.theta[listed_axis((int)direction[i])];
                *theta = isnan(*theta) ? phase[i] : *theta + phase[i];
            }
    return twist;
}

static bool is_named(const char *xml, const char *element, const char *name)
{
    char *content = xml_content(xml, element), word[32];
    const bool same = content && sscanf(content, "%31s", word) == 1 && strcmp(word, name) == 0;
    free(content);
    return same;
}

/* False for a boundary that no phases describe, such as the Schroedinger functional's. */
static bool read_boundary(boundary_phases *boundary, const char *action)
{
    if (is_named(action, "FermBC", "PERIODIC_FERMBC"))
        return true;
    double sign[AXES];
    bool known = (!has_element(action, "FermBC") || is_named(action, "FermBC", "SIMPLE_FERMBC") ||
                  is_named(action, "FermBC", "TWISTED_FERMBC")) &&
                 xml_reals(action, "boundary", sign, AXES);
    const boundary_phases twist = twists_of(action);
    for (int i = 0; known && i < AXES; i++) {
        const int axis = listed_axis(i);
        known = fabs(sign[i]) == 1;
        boundary->theta[axis] = (sign[i] < 0) + (isnan(twist.theta[axis]) ? 0 : twist.theta[axis]);
    }
    return known;
}

static void read_action(quark_origin *origin, const char *action)
{
    double mass, mu;
    dirac_parameters *quark = &origin->quark;
    if (!xml_reals(action, "Kappa", &quark->kappa, 1))
        quark->kappa = xml_reals(action, "Mass", &mass, 1) && mass > -4 ? 1 / (8 + 2 * mass) : 0;
    if (!xml_reals(action, "clovCoeff", &quark->csw, 1))
        quark->csw = 0;
    if (xml_reals(action, "Mu", &mu, 1))
        quark->twist = -2 * quark->kappa * mu;
    origin->unknown_csw = !action || is_named(action, "FermAct", "UNKNOWN");
    origin->knows_boundary = read_boundary(&origin->boundary, action);
}

/* A wall has only its slice. */
void chroma_locate_source(quark_origin *origin)
{
    int64_t site[AXES], slice;
    char *xml = xml_element(origin->chroma_xml, "PropSource");
    const bool is_point = xml_integers(xml, "t_srce", 10, site, AXES);
    const bool is_wall = !is_point && xml_integers(xml, "t_source", 10, &slice, 1);
    free(xml);
    if (!is_point && !is_wall)
        return;
    for (int i = 0; i < AXES; i++)
        origin->source.at[listed_axis(i)] = (int)((is_point        ? site[i]
                                                   : i == AXES - 1 ? slice
                                                                   : 0) %
                                                  LATTICE_MAX_EXTENT);
    origin->knows_source = true;
}

void chroma_keep_only_source(quark_origin *origin)
{
    char *source = xml_element(origin->chroma_xml, "PropSource");
    free(origin->chroma_xml);
    origin->chroma_xml = source;
}

static bool has_one_field(lime_file *file)
{
    scidac_field f = {0};
    return scidac_next(file, &f) && !scidac_next(file, &f);
}

quark_origin chroma_origin(lime_file *file)
{
    const char *xml = lime_text_of(file, "scidac-record-xml");
    quark_origin origin = {.chroma_xml = has_one_field(file) && has_element(xml, "ForwardProp")
                                             ? xml_element(xml, NULL)
                                             : metadata(file, "PropSource")};
    char *action = action_of(file);
    read_action(&origin, action);
    chroma_locate_source(&origin);
    origin.is_source = has_element(xml, "MakeSource") || has_element(xml, "SequentialSource");
    free(action);
    return origin;
}

static void jumps_of(double jump[AXES], boundary_phases boundary, const char *action)
{
    const boundary_phases twist = twists_of(action);
    for (int mu = 0; mu < AXES; mu++) {
        const double theta = boundary.theta[mu];
        jump[mu] = !isnan(twist.theta[mu]) ? theta - twist.theta[mu] : is_twist(theta) ? 0 : theta;
    }
}

static bool find_spinor(scidac_field *f, lime_file *file, int index)
{
    *f = (scidac_field){0};
    for (int position = 0; next_solution(file, f); position++) {
        if (f->reals == PROPAGATOR_REALS)
            return index < PROPAGATOR_COLUMNS;
        const int column = column_of(f);
        if (index == (column >= 0 ? column : position))
            return true;
    }
    return false;
}

static bool is_cached(lime_file *file, const scidac_field *f, const chroma_cache *cache)
{
    failure differs;
    return cache->data.bytes && f->checksum && f->reals == cache->data.reals &&
           sums_match(cache->summary.checksum, scidac_read_checksum(file, f->checksum), &differs) &&
           cache->summary.verified;
}

/* Chroma's sign gives a theta only modulo 2. */
static void check_boundary(lime_file *file, const char *action, boundary_phases wanted)
{
    boundary_phases stored = {{0}};
    const bool known = read_boundary(&stored, action);
    for (int mu = 0; known && mu < AXES; mu++)
        if (!chroma_same_value(remainder(wanted.theta[mu] - stored.theta[mu], 2), 0))
            lime_fail(file, "it was computed with Theta%c = %.12g, not %.12g", "TXYZ"[mu],
                      stored.theta[mu], wanted.theta[mu]);
}

scidac_summary chroma_read(lime_file *file, field *psi, int index, boundary_phases boundary,
                           coordinates source, chroma_cache *cache)
{
    scidac_field f;
    if (!find_spinor(&f, file, index)) {
        lime_fail(file, "it has no spinor number %d", index);
        return (scidac_summary){0};
    }
    const bool whole = f.reals == PROPAGATOR_REALS;
    if (!whole || !is_cached(file, &f, cache)) {
        payload_release(&cache->data);
        cache->data = scidac_load(file, &f, field_lattice(psi),
                                  whole ? PROPAGATOR_REALS : SPINOR_REALS, &cache->summary);
    }

    char *action = action_of(file);
    check_boundary(file, action, boundary);
    double jump[AXES];
    jumps_of(jump, boundary, action);
    free(action);
    const view v = whole || column_of(&f) >= 0 ? column_view(&cache->data, jump, index, source)
                                               : fermion_view(&cache->data, jump, 0);
    if (lime_ok(file))
        field_set_sites(psi, decode_site, &v);
    return cache->summary;
}

/* Writing */

static void add_boundary(char **xml, boundary_phases boundary)
{
    double phase[TWISTS] = {0};
    int sign[AXES], direction[TWISTS] = {0, 1, 2}, twists = 0;
    for (int i = 0; i < AXES; i++) {
        const double theta = boundary.theta[listed_axis(i)];
        sign[i] = !is_twist(theta) && fmod(theta, 2) != 0 ? -1 : 1;
        if (is_twist(theta)) {
            const int slot = i < TWISTS ? i : phase[0] == 0 ? 0 : phase[1] == 0 ? 1 : 2;
            direction[slot] = i;
            phase[slot] = theta;
            twists++;
        }
    }
    text_add(xml,
             "      <FermionBC>\n        <FermBC>%s_FERMBC</FermBC>\n"
             "        <boundary>%d %d %d %d</boundary>\n",
             twists ? "TWISTED" : "SIMPLE", sign[0], sign[1], sign[2], sign[3]);
    if (twists)
        text_add(xml,
                 "        <phases_by_pi>%.17g %.17g %.17g</phases_by_pi>\n"
                 "        <phases_dir>%d %d %d</phases_dir>\n",
                 phase[0], phase[1], phase[2], direction[0], direction[1], direction[2]);
    text_add(xml, "      </FermionBC>\n");
}

/* An action that Chroma lacks gets a name that it cannot take for one of its own. */
static void add_action(char **xml, const quark_origin *origin)
{
    const dirac_parameters quark = origin->quark;
    if (origin->overlap) {
        text_add(xml, "      <FermAct>OVERLAP</FermAct>\n      <Mass>%.17g</Mass>\n",
                 origin->overlap_mass);
    } else {
        const bool twisted = quark.twist != 0 && !origin->unknown_csw;
        const char *name = origin->unknown_csw ? "UNKNOWN" : quark.csw != 0 ? "CLOVER" : "WILSON";
        text_add(xml, "      <FermAct>%s%s</FermAct>\n      <Kappa>%.17g</Kappa>\n",
                 twisted ? "TWISTED_" : "", name, quark.kappa);
        if (quark.csw != 0)
            text_add(xml, "      <clovCoeff>%.17g</clovCoeff>\n", quark.csw);
        if (quark.twist != 0) /* Chroma's gamma5 is minus ours */
            text_add(xml, "      <Mu>%.17g</Mu>\n", -quark.twist / (2 * quark.kappa));
    }
    if (origin->smearing.steps > 0)
        text_add(xml, "      <stoutRho>%.17g</stoutRho>\n      <stoutSteps>%d</stoutSteps>\n",
                 origin->smearing.rho, origin->smearing.steps);
    add_boundary(xml, origin->boundary);
}

static void add_source(char **xml, const quark_origin *origin)
{
    const int *y = origin->source.at;
    if (origin->chroma_xml)
        text_add(xml, "  %s\n", origin->chroma_xml);
    else
        text_add(xml,
                 "  <PropSource>\n    <version>6</version>\n    <Source>\n"
                 "      <version>1</version>\n      <SourceType>POINT_SOURCE</SourceType>\n"
                 "      <j_decay>3</j_decay>\n      <t_srce>%d %d %d %d</t_srce>\n    </Source>\n"
                 "    <j_decay>3</j_decay>\n    <t_source>%d</t_source>\n  </PropSource>\n",
                 y[AXIS_X], y[AXIS_Y], y[AXIS_Z], y[AXIS_T], y[AXIS_T]);
}

static void add_inversion(char **xml, const quark_origin *origin)
{
    text_add(xml, "  <version>1</version>\n  <ForwardProp>\n    <version>9</version>\n"
                  "    <quarkSpinType>FULL</quarkSpinType>\n    <obsvP>false</obsvP>\n"
                  "    <FermionAction>\n");
    add_action(xml, origin);
    text_add(xml, "    </FermionAction>\n    <InvertParam>\n      <invType>MAXTWIST</invType>\n"
                  "    </InvertParam>\n  </ForwardProp>\n");
}

static char *record_xml(bool whole, const quark_origin *origin, const char *gauge_xml)
{
    char *xml = NULL;
    if (has_element(origin->chroma_xml, "ForwardProp")) {
        text_add(&xml, XML_DECLARATION "%s\n", origin->chroma_xml);
        return xml;
    }
    const char *root = !whole ? "Fermion" : origin->is_source ? "MakeSource" : "Propagator";
    char *links = xml_element(gauge_xml, NULL);
    text_add(&xml, XML_DECLARATION "<%s>\n", root);
    if (!origin->is_source)
        add_inversion(&xml, origin);
    if (whole)
        add_source(&xml, origin);
    text_add(&xml, "  <Config_info>%s</Config_info>\n</%s>\n", links ? links : "", root);
    free(links);
    return xml;
}

chroma_writer chroma_begin(lime_file *file, const lattice *lat, int columns, int bits,
                           const quark_origin *origin, const char *gauge_xml)
{
    const bool whole = columns == PROPAGATOR_COLUMNS;
    const int reals = columns * SPINOR_REALS;
    chroma_writer writer = {payload_new(lat, NULL, reals, (number_format){.bits = bits}),
                            .source = origin->source,
                            .from_fermions = !whole || origin->from_fermions};
    char *action = action_in(origin->chroma_xml);
    jumps_of(writer.jump, origin->boundary, action);
    free(action);
    if (!chroma_has_boundary(origin->boundary))
        lime_fail(file, "Chroma cannot twist the boundary along all four axes");

    char *description = record_xml(whole, origin, gauge_xml), *creator = NULL;
    const char *root = whole ? "propagator" : "fermion";
    text_add(&creator, XML_DECLARATION "<%s>\n  <id>" PACKAGE_STRING "</id>\n</%s>\n", root, root);
    scidac_write_heading(file, lat, reals, bits, creator, description);
    free(creator);
    free(description);
    return writer;
}

void chroma_store(const chroma_writer *writer, const field *psi, int column)
{
    view v = writer->from_fermions
                 ? fermion_view(&writer->data, writer->jump, column)
                 : column_view(&writer->data, writer->jump, column, writer->source);
    field_get_sites(psi, encode_site, &v);
}

void chroma_finish(lime_file *file, chroma_writer *writer)
{
    scidac_write(file, SCIDAC_DATA, LIME_INSIDE, writer->data);
    *writer = (chroma_writer){0};
}
