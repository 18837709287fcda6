/* maxtwist info: what each file holds, and whether it is intact. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/text.h"
#include "tools/maxtwist/command.h"
#include "tools/maxtwist/extents.h"

typedef struct {
    const char *path;
    bool intact;
    failure why;
    file_survey survey;
    file_findings found;
} report;

static report report_on(comm *ranks, const char *path, coordinates assumed)
{
    report r = {.path = path};
    lattice *lat = survey_file(&r.survey, ranks, path, assumed, &r.why)
                       ? lattice_for_file(ranks, &r.survey, (coordinates){{0}}, path, &r.why)
                       : NULL;
    r.intact = lat && inspect_file(&r.found, lat, r.survey.kind, path, &r.why);
    if (lat)
        lattice_free(lat);
    return r;
}

static void print_json_string(const comm *ranks, const char *before, const char *text)
{
    char *clean = text_cleaned(text);
    program_print(ranks, "%s\"", before);
    for (const char *c = clean; *c; c++)
        program_print(ranks,
                      (unsigned char)*c < ' '   ? "\\u%04x"
                      : *c == '"' || *c == '\\' ? "\\%c"
                                                : "%c",
                      *c);
    program_print(ranks, "\"");
    free(clean);
}

/* As far as the headers are sound. */
static void print_records(comm *ranks, const char *path, bool json)
{
    lime_file *file = lime_open(ranks, path, FILE_READ);
    for (const lime_record *r = NULL; (r = lime_find(file, NULL, r));) {
        char *type = text_cleaned(r->type);
        if (json)
            print_json_string(ranks, r->number > 0 ? ", " : "", type);
        else
            program_print(ranks, "  record %-4d %-28s %12" PRId64 " bytes\n", r->number + 1, type,
                          r->bytes);
        free(type);
    }
    failure reported_already;
    lime_close(file, &reported_already);
}

static void print_json(comm *ranks, const report *r)
{
    const file_findings *found = &r->found;
    const int *L = r->survey.extent.at;
    print_json_string(ranks, "{\"file\": ", r->path);
    program_print(ranks, ", \"ok\": %s", r->intact ? "true" : "false");
    if (r->intact)
        program_print(ranks,
                      ", \"format\": \"%s\", \"extents\": [%d, %d, %d, %d], \"precision\": %d, "
                      "\"checksum\": \"%s\", \"suma\": \"%08x\", \"sumb\": \"%08x\"",
                      found->format, L[AXIS_X], L[AXIS_Y], L[AXIS_Z], L[AXIS_T], found->bits,
                      found->checksums ? "verified" : "none", found->checksum.a, found->checksum.b);
    if (!r->intact)
        print_json_string(ranks, ", \"error\": ", r->why.text);
    else if (r->survey.kind == STORED_LINKS)
        program_print(ranks, ", \"rows\": %d, \"plaquette\": %.17g", found->rows, found->plaquette);
    else
        program_print(ranks, ", \"spinors\": %d, \"norm2\": %.17g", found->spinors, found->norm2);
    program_print(ranks, ", \"records\": [");
    print_records(ranks, r->path, true);
    program_print(ranks, "]}\n");
}

static void print_table(comm *ranks, const report *r)
{
    const file_findings *found = &r->found;
    program_print(ranks, "%s\n", r->path);
    print_records(ranks, r->path, false);
    if (!r->intact) {
        program_print(ranks, "  failed      %s\n", r->why.text);
        return;
    }
    program_print(ranks, "  format      %s%s\n  extents     %s (x, y, z, t)\n  precision   %d\n",
                  found->format, found->rows == 2 ? ", two rows" : "",
                  extents_format(r->survey.extent).text, found->bits);
    program_print(ranks, "  checksum    %s\n",
                  found->checksums ? "verified" : "note: the file has none");
    if (r->survey.kind == STORED_LINKS)
        program_print(ranks, "  plaquette   %.15f%s\n", found->plaquette,
                      found->plaquette_verified ? ", as the file says" : "");
    else
        program_print(ranks, "  spinors     %d\n  norm2       %.16g\n", found->spinors,
                      found->norm2);
}

static bool run(comm *ranks, int argc, char **argv, failure *why)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'}, {"extents", required_argument, NULL, 'e'}, {0}};
    coordinates assumed = {{0}};
    bool json = false;
    for (int flag; (flag = command_option(argc, argv, ":", options, why)) != OPTIONS_END;) {
        if (flag == OPTION_REFUSED || (flag == 'e' && !option_extents(&assumed, argc, argv, why)))
            return false;
        json = json || flag == 'j';
    }
    if (optind == argc)
        return FAIL(why, "info needs a file; see 'maxtwist info --help'");

    int failures = 0;
    for (int i = optind; i < argc; i++) {
        const report r = report_on(ranks, argv[i], assumed);
        (json ? print_json : print_table)(ranks, &r);
        if (!r.intact && failures++ == 0)
            *why = r.why;
    }
    if (failures > 1)
        failure_describe(why, "%d files failed; the first: %s", failures, why->text);
    return failures == 0;
}

const command info_command = {
    "info", "FILE... [--json] [--extents X,Y,Z,T]",
    "Describe gauge and propagator files, and verify them.",
    "  --json              print one object for each file, on one line\n" EXTENTS_HELP
    "\nThe exit status is 0 only if every file is intact.\n",
    run};
