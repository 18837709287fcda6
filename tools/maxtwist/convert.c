/* maxtwist convert: a gauge field or a propagator in another format or precision. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "io/conversion.h"
#include "io/files.h"
#include "io/text.h"
#include "tools/maxtwist/command.h"
#include "tools/maxtwist/extents.h"

/* Chroma and tmLQCD both read our ILDG files. */
typedef struct {
    const char *name;
    gauge_format format;
    bool has_spinors, is_chroma;
} target;

static const target targets[] = {
    {"ildg", GAUGE_ILDG, false, false},       {"nersc", GAUGE_NERSC, false, false},
    {"openqcd", GAUGE_OPENQCD, false, false}, {"chroma", GAUGE_ILDG, true, true},
    {"tmlqcd", GAUGE_ILDG, true, false},      {0}};
#define TARGET_NAMES "ildg|nersc|openqcd|chroma|tmlqcd"

typedef struct {
    conversion job;
    const target *to;
    coordinates assumed;
    bool force;

    /* What the job points to. */
    boundary_phases boundary;
    coordinates source;
    double csw;
} request;

static bool take_option(request *r, int flag, int argc, char **argv, failure *why)
{
    switch (flag) {
    case 't':
        for (r->to = targets; r->to->name && strcasecmp(r->to->name, optarg) != 0;)
            r->to++;
        return r->to->name || FAIL(why, "--to takes " TARGET_NAMES ", not '%s'", optarg);
    case 'p':
        r->job.bits = strcmp(optarg, "32") == 0 ? 32 : strcmp(optarg, "64") == 0 ? 64 : 0;
        return r->job.bits || FAIL(why, "--precision takes 32 or 64, not '%s'", optarg);
    case 'e':
        return option_extents(&r->assumed, argc, argv, why);
    case 'l':
        r->job.logical_name = optarg;
        return true;
    case 'b':
        r->job.boundary = &r->boundary;
        return option_axes(r->boundary.theta, "--theta", argc, argv, why);
    case 's':
        r->job.source = &r->source;
        return option_site(&r->source, "--source", argc, argv, why);
    case 'c':
        r->job.csw = &r->csw;
        return text_reals(optarg, &r->csw, 1) ||
               FAIL(why, "--csw takes a number, not '%s'", optarg);
    case 'd':
        r->job.accept_doubt = true;
        return true;
    case 'f':
        r->force = true;
        return true;
    default:
        return false;
    }
}

static bool parse(request *r, int argc, char **argv, failure *why)
{
    static const struct option options[] = {
        {"to", required_argument, NULL, 't'},          {"precision", required_argument, NULL, 'p'},
        {"extents", required_argument, NULL, 'e'},     {"lfn", required_argument, NULL, 'l'},
        {"theta", required_argument, NULL, 'b'},       {"source", required_argument, NULL, 's'},
        {"csw", required_argument, NULL, 'c'},         {"force", no_argument, NULL, 'f'},
        {"disable-io-checks", no_argument, NULL, 'd'}, {0}};
    for (int flag; (flag = command_option(argc, argv, ":", options, why)) != OPTIONS_END;)
        if (!take_option(r, flag, argc, argv, why))
            return false;
    if (argc - optind != 2 || !r->to)
        return FAIL(why, "convert needs IN, OUT and --to " TARGET_NAMES);
    r->job.input = argv[optind];
    r->job.output = argv[optind + 1];
    r->job.format = r->to->format;
    r->job.to_chroma = r->to->is_chroma;
    if (strlen(file_draft_name(r->job.output).text) + 1 == sizeof(file_name))
        return FAIL(why, "the path of OUT is too long");
    return r->to->format != GAUGE_OPENQCD || r->job.bits != 32 ||
           FAIL(why, "openQCD's files have 64 bits; leave out --precision");
}

static bool suits(const request *r, const file_survey *survey, failure *why)
{
    const conversion *job = &r->job;
    const bool links = survey->kind == STORED_LINKS;
    if (survey->kind == STORED_ODD_SPINOR)
        return FAIL(why, "%s holds a spinor on the odd sites, which has one format", job->input);
    if (!links && !r->to->has_spinors)
        return FAIL(why, "%s holds a quark field; convert it --to chroma or tmlqcd", job->input);
    if (links && (job->boundary || job->source || job->csw))
        return FAIL(why, "%s holds links, and --theta, --source and --csw are for quarks",
                    job->input);
    if (job->logical_name && (!links || job->format != GAUGE_ILDG))
        return FAIL(why, "only an ILDG gauge file has room for --lfn");
    if (job->accept_doubt && !links)
        return FAIL(why, "%s holds a quark field, and --disable-io-checks is for links",
                    job->input);
    for (int mu = 0; mu < AXES; mu++)
        if (r->source.at[mu] >= survey->extent.at[mu])
            return FAIL(why, "--source is not on the %s lattice of %s",
                        extents_format(survey->extent).text, job->input);
    return true;
}

/* An empty file, as mktemp leaves one, has nothing to lose. */
static bool may_write(const request *r, const comm *ranks, failure *why)
{
    const char *path = r->job.output;
    if (file_is_same(ranks, r->job.input, path))
        return FAIL(why, "%s is the input; give the output another name", path);
    if (!file_exists(ranks, path))
        return true;
    size_t length;
    char *start = file_is_regular(ranks, path) ? file_read(ranks, path, 1, &length, why) : NULL;
    const bool readable = start;
    free(start);
    if (!readable)
        return FAIL(why, "%s is no file that can be replaced; name the output in full", path);
    return r->force || length == 0 || FAIL(why, "%s exists; to replace it, add --force", path);
}

static bool run(comm *ranks, int argc, char **argv, failure *why)
{
    request r = {0};
    file_survey survey;
    if (!parse(&r, argc, argv, why) || !may_write(&r, ranks, why) ||
        !survey_file(&survey, ranks, r.job.input, r.assumed, why) || !suits(&r, &survey, why))
        return false;
    const coordinates grid = {.at[AXIS_Z] = r.job.format == GAUGE_OPENQCD ? 1 : 0};
    lattice *lat = lattice_for_file(ranks, &survey, grid, r.job.input, why);
    if (!lat)
        return false;
    char *assumed = NULL;
    const bool ok = survey.kind == STORED_LINKS ? convert_links(lat, &r.job, why)
                                                : convert_spinors(lat, &r.job, &assumed, why);
    if (ok && assumed)
        program_print(ranks, "note: where %s does not say, it is assumed that\n%s", r.job.input,
                      assumed);
    free(assumed);
    lattice_free(lat);
    return ok;
}

const command convert_command = {
    "convert", "IN OUT --to " TARGET_NAMES " [OPTION...]",
    "Write a gauge field or a propagator in another format or precision.",
    "  --to FORMAT         for links any, of which chroma and tmlqcd mean ildg;\n"
    "                      for quark fields chroma or tmlqcd\n"
    "  --precision 32|64   by default that of IN\n" EXTENTS_HELP
    "  --lfn NAME          the logical file name of an ILDG file\n"
    "  --disable-io-checks accept links with a stale plaquette in xlf-info or a lost checksum\n"
    "  --force             replace OUT if it exists\n\n"
    "For a quark field whose file does not give them:\n"
    "  --theta X,Y,Z,T     its boundary phases, which must be given: 0,0,0,1 is antiperiodic\n"
    "                      in time, and 0,0,0,0 is periodic, as tmLQCD is without ThetaT\n"
    "  --source X,Y,Z,T    the site of its source; for --to chroma by default where it is\n"
    "                      largest, for --to tmlqcd needed unless all phases are 0\n"
    "  --csw NUMBER        its clover coefficient, for Chroma's metadata\n",
    run};
