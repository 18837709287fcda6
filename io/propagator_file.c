#include "io/propagator_file.h"

#include <stdlib.h>
#include <string.h>

#include "io/text.h"

static const char spinor_type[] = "scidac-binary-data", recipe_type[] = "maxtwist-recipe";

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

static void write_gauge_records(lime_file *file, const gauge_header *gauge)
{
    lime_write_text(file, "xlf-info", LIME_BEGIN, "%s",
                    gauge->xlf_info ? gauge->xlf_info : "not given by the gauge file\n");
    scidac_write_checksum(file, "gauge-scidac-checksum-copy", gauge->data.checksum);
    if (gauge->logical_name)
        lime_write_text(file, "gauge-ildg-data-lfn-copy", LIME_ALONE, "%s", gauge->logical_name);
}

void propagator_add(propagator_writer *writer, const field *psi, const inverter_info *info)
{
    lime_file *file = writer->file;
    if (info) {
        lime_write_text(file, "propagator-type", LIME_ALONE, "DiracFermion_Sink");
        if (writer->spinors == 0)
            write_gauge_records(file, writer->gauge);
        lime_write_text(file, "inverter-info", LIME_BEGIN,
                        "solver = %s\nepssq = %e\nnoiter = %d\nkappa = %.12f, mu = %.12f\n"
                        "inverter version = " PACKAGE_STRING "\ndate = %s\n",
                        info->solver, info->residual2, info->iterations, info->kappa, info->mu,
                        date_now().text);
    }
    char *extents = scidac_extents_xml(writer->lat);
    lime_write_text(file, "etmc-propagator-format", info ? LIME_END : LIME_ALONE,
                    XML_DECLARATION "<etmcFormat>\n"
                                    "  <field>diracFermion</field>\n"
                                    "  <precision>%d</precision>\n"
                                    "  <flavours>1</flavours>\n"
                                    "%s</etmcFormat>",
                    writer->bits, extents);
    free(extents);
    scidac_write(file, spinor_type, LIME_BEGIN, psi, writer->bits);
    writer->spinors++;
}

bool propagator_finish(propagator_writer *writer, const char *recipe, failure *why)
{
    const comm *ranks = writer->lat->on.ranks;
    lime_write_text(writer->file, recipe_type, LIME_ALONE, "%s", recipe);
    if (lime_close(writer->file, why))
        return file_publish(ranks, writer->path.text, why);
    file_remove(ranks, file_draft_name(writer->path.text).text);
    return false;
}

void propagator_abandon(propagator_writer *writer)
{
    failure expected;
    lime_fail(writer->file, "abandoned");
    propagator_finish(writer, "", &expected);
}

bool propagator_read(field *psi, const char *path, int index, failure *why)
{
    const lattice *lat = field_lattice(psi);
    lime_file *file = lime_open(lat->on.ranks, path, FILE_READ);
    const lime_record *record = lime_find(file, spinor_type, NULL);
    for (int i = 0; record && i < index; i++)
        record = lime_find(file, spinor_type, record);
    scidac_check_extents(
        file, lime_read_text(file, lime_find(file, "etmc-propagator-format", NULL)), lat);
    if (!record)
        lime_fail(file, "it has no spinor number %d", index);
    else if (!scidac_read(file, record, psi).verified)
        lime_fail(file, "spinor number %d has no checksum", index);
    return lime_close(file, why);
}

bool propagator_matches(const field *like, const char *path, const char *recipe, failure *why)
{
    lime_file *file = lime_open(field_lattice(like)->on.ranks, path, FILE_READ);
    const char *stored = lime_read_text(file, lime_find(file, recipe_type, NULL));
    const bool same = stored && strcmp(stored, recipe) == 0;
    const lime_record *record = NULL;
    while (same && (record = lime_find(file, spinor_type, record)))
        if (!scidac_check(file, record, like).verified)
            lime_fail(file, "a spinor has no checksum");
    return lime_close(file, why) &&
           (same || FAIL(why, "%s exists, and %s", path,
                         stored ? "was made from another configuration, source or operator"
                                : "does not say how it was made"));
}
