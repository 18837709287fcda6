#include "io/propagator_file.h"

#include <stdlib.h>
#include <string.h>

#include "io/text.h"
#include "lattice/linear.h"

propagator_writer propagator_begin(const lattice *lat, const char *path, const gauge_header *gauge,
                                   int bits)
{
    return (propagator_writer){.file =
                                   lime_open(lat->on.ranks, file_draft_name(path).text, FILE_WRITE),
                               .lat = lat,
                               .gauge = gauge,
                               .path = file_name_of("%s", path),
                               .bits = bits};
}

void propagator_use_chroma(propagator_writer *writer, int columns, const quark_origin *origin)
{
    writer->chroma = chroma_begin(writer->file, writer->lat, columns, writer->bits, origin,
                                  writer->gauge ? writer->gauge->record_xml : NULL);
}

void propagator_keep_origin(propagator_writer *writer, const quark_origin *origin)
{
    writer->chroma_xml = text_copy(origin->chroma_xml);
}

static void write_gauge_records(lime_file *file, const gauge_header *gauge)
{
    if (!gauge)
        return;
    lime_write_text(file, "xlf-info", LIME_BEGIN, "%s",
                    gauge->xlf_info ? gauge->xlf_info : "not given by the gauge file\n");
    scidac_write_checksum(file, GAUGE_CHECKSUM_RECORD, gauge->data.checksum);
    if (gauge->logical_name)
        lime_write_text(file, "gauge-ildg-data-lfn-copy", LIME_ALONE, "%s", gauge->logical_name);
}

static void write_info(lime_file *file, const inverter_info *info)
{
    char *masses = NULL;
    if (info->multi_mass)
        text_add(&masses, "inverted mu = %.12f, lowest mu = %.12f", info->mu, info->first_mu);
    else
        text_add(&masses, "mu = %.12f", info->mu);
    lime_write_text(file, "inverter-info", LIME_BEGIN,
                    "solver = %s\n%sepssq = %e\nnoiter = %d\nkappa = %.12f, %s\n"
                    "inverter version = " PACKAGE_STRING "\ndate = %s\n",
                    info->solver,
                    info->multi_mass ? "result is for Q^dagger Q!\nmultiple mass solver\n" : "",
                    info->residual2, info->iterations, info->kappa, masses, date_now().text);
    free(masses);
}

static void write_format(lime_file *file, const char *type, int flags, const field *f, int bits)
{
    char *extents = scidac_extents_xml(field_lattice(f));
    lime_write_text(
        file, type, flags,
        XML_DECLARATION "<etmcFormat>\n"
                        "  <field>diracFermion</field>\n"
                        "  <precision>%d</precision>\n"
                        "  <flavours>%d</flavours>\n"
                        "%s%s</etmcFormat>",
        bits, field_shape_of(f).count, extents,
        strcmp(type, SOURCE_FORMAT_RECORD) == 0 ? "  <spin>4</spin>\n  <colour>3</colour>\n" : "");
    free(extents);
}

typedef enum { UPPER_FIRST, LOWER_FIRST } flavour_order;

static void write_flavours(lime_file *file, const field *f, flavour_order order, int bits)
{
    const int flavours = field_shape_of(f).count;
    field *one = field_new_spinor(field_lattice(f), PARITY_BOTH);
    for (int i = 0; i < flavours; i++) {
        field_copy_element(one, 0, f, order == UPPER_FIRST ? i : flavours - 1 - i);
        scidac_write(file, SCIDAC_DATA, LIME_BEGIN, payload_of_spinor(one, bits));
    }
    field_release(one);
}

static void write_source(lime_file *file, int flags, const field *eta)
{
    write_format(file, SOURCE_FORMAT_RECORD, flags, eta, 64);
    write_flavours(file, eta, UPPER_FIRST, 64);
}

void propagator_add(propagator_writer *writer, const field *psi, const field *source,
                    const inverter_info *info)
{
    lime_file *file = writer->file;
    if (writer->chroma.data.bytes) {
        chroma_store(&writer->chroma, psi, writer->solutions++);
        return;
    }
    if (info && (source || !info->multi_mass))
        lime_write_text(file, "propagator-type", LIME_ALONE, "%s",
                        source ? PAIRS_LABEL : "DiracFermion_Sink");
    if (writer->solutions++ == 0)
        write_gauge_records(file, writer->gauge);
    if (info)
        write_info(file, info);
    if (source)
        write_source(file, info ? LIME_END : LIME_ALONE, source);
    write_format(file, SINK_FORMAT_RECORD, info && !source ? LIME_END : LIME_ALONE, psi,
                 writer->bits);
    write_flavours(file, psi, LOWER_FIRST, writer->bits);
}

bool propagator_finish(propagator_writer *writer, const char *recipe, failure *why)
{
    if (writer->chroma.data.bytes) { /* Chroma looks no further than its checksum */
        chroma_finish(writer->file, &writer->chroma);
        write_gauge_records(writer->file, writer->gauge);
    }
    if (writer->chroma_xml)
        lime_write_text(writer->file, CHROMA_RECORD, LIME_ALONE, "%s", writer->chroma_xml);
    free(writer->chroma_xml);
    lime_write_text(writer->file, RECIPE_RECORD, LIME_ALONE, "%s", recipe);
    return file_settle(writer->lat->on.ranks, writer->path.text, lime_close(writer->file, why),
                       why);
}

void propagator_abandon(propagator_writer *writer)
{
    failure expected;
    lime_fail(writer->file, "abandoned");
    propagator_finish(writer, "", &expected);
}

bool propagator_write_source(const field *eta, const char *path, const char *recipe, failure *why)
{
    propagator_writer writer = propagator_begin(field_lattice(eta), path, NULL, 64);
    lime_write_text(writer.file, "source-type", LIME_ALONE, "DiracFermion_Source");
    write_source(writer.file, LIME_ALONE, eta);
    return propagator_finish(&writer, recipe, why);
}
