#include "input/program.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "arch/device.h"
#include "input/footprint.h"
#include "io/files.h"
#include "io/text.h"
#include "lattice/domains.h"
#include "solvers/multigrid_plan.h"

typedef enum { REQUEST_RUN, REQUEST_HELP, REQUEST_VERSION } request_kind;

typedef struct {
    request_kind request;
    const char *input, *output_stem;
    bool echo;
} command_line;

int program_option(int argc, char **argv, const char *letters, const struct option *words,
                   failure *why)
{
    const int flag = getopt_long(argc, argv, letters, words, NULL);
    const char *word = argv[optind - 1];
    if (flag == ':')
        failure_describe(why, "%s needs a value", word);
    else if (flag == '?' && optopt && strncmp(word, "--", 2) != 0)
        failure_describe(why, "unknown option -%c", optopt);
    else if (flag == '?')
        failure_describe(why, "unknown option %s", word);
    else
        return flag;
    return OPTION_REFUSED;
}

static bool parse_command_line(command_line *command, int argc, char **argv, failure *why)
{
    static const struct option words[] = {
        {"help", no_argument, NULL, 'h'}, {"version", no_argument, NULL, 'V'}, {0}};
    for (int flag; (flag = program_option(argc, argv, ":f:o:m:vVh", words, why)) != OPTIONS_END;) {
        if (flag == 'f')
            command->input = optarg;
        else if (flag == 'o')
            command->output_stem = optarg;
        else if (flag == 'v')
            command->echo = true;
        else if (flag == 'V')
            command->request = REQUEST_VERSION;
        else if (flag == 'h' || (flag == OPTION_REFUSED && optopt == '?'))
            command->request = REQUEST_HELP;
        else if (flag == OPTION_REFUSED)
            return FAIL(why, "%s; see --help", why->text);
    }
    return optind == argc ||
           FAIL(why, "'%s' is not an option; name the input with -f", argv[optind]);
}

static void print_help(const program *p, const program_definition *definition)
{
    program_say(p, 0,
                "Usage: %s [-f FILE] [-o NAME] [-v]\n%s\n\n"
                "  -f FILE        the input file; %s by default\n"
                "  -o NAME        the stem of NAME.data and NAME.para; output by default\n"
                "  -v             echo each assignment of the input\n"
                "  -m LEVEL       accepted for tmLQCD's job scripts, and without effect\n"
                "  -V, --version  print the version\n"
                "  -h, --help     print this text\n\n"
                "MAXTWIST_ARCH in the environment overrides the choice of instruction set,\n"
                "and MAXTWIST_TRANSPORT (mpi, shm or spi) the way that halos go.\n",
                definition->name, definition->purpose, definition->default_input);
}

static bool is_speaker(const program *p)
{
    return comm_rank(p->ranks) == 0;
}

static void print_list(const comm *ranks, const char *format, va_list arguments)
{
    if (comm_rank(ranks) == 0) {
        vprintf(format, arguments);
        fflush(stdout);
    }
}

void program_print(const comm *ranks, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_list(ranks, format, arguments);
    va_end(arguments);
}

void program_say(const program *p, int level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (p->run.debug_level >= level)
        print_list(p->ranks, format, arguments);
    va_end(arguments);
}

char *program_settings(const run_description *run, coordinates grid, const char *prefix)
{
    const double *theta = run->boundary.theta;
    char *text = NULL;
    text_add(&text, "%slattice %s on a %s process grid (x, y, z, t)\n", prefix,
             extents_format(run->lattice.extent).text, extents_format(grid).text);
    text_add(&text, "%squarks are %s in time: ThetaT = %g, ThetaX = %g, ThetaY = %g, ThetaZ = %g\n",
             prefix,
             theta[AXIS_T] == 0   ? "periodic"
             : theta[AXIS_T] == 1 ? "antiperiodic"
                                  : "twisted",
             theta[AXIS_T], theta[AXIS_X], theta[AXIS_Y], theta[AXIS_Z]);
    text_add(&text, "%ssolver precisions are %s\n", prefix,
             run->relative_precision ? "relative" : "absolute (UseRelativePrecision = no)");
    return text;
}

char *program_summary(const program *p, const char *prefix)
{
    const machine *on = &p->lat->on;
    const int ranks = comm_size(p->ranks);
    char *text = NULL, *settings = program_settings(&p->run, p->lat->grid, prefix);
    text_add(&text, "%s" PACKAGE_STRING ", %s, %d rank%s of %d thread%s\n%s", prefix,
             machine_name(on), ranks, ranks == 1 ? "" : "s", on->threads,
             on->threads == 1 ? "" : "s", settings);
    if (on->device && ranks > 1 && !on->puts && device_has_direct_mpi(on->device))
        text_add(&text, "%shalos go straight through a CUDA-aware MPI\n", prefix);
    else if (ranks > 1)
        text_add(&text, "%shalos go %s%s\n", prefix, on->device ? "through the host " : "",
                 transport_description(p->lat->transport));
    free(settings);
    return text;
}

file_name program_output(const program *p, const char *ending)
{
    return file_name_of("%s.%s", p->output_stem ? p->output_stem : DEFAULT_STEM, ending);
}

bool program_read_links(program *p, field *links, gauge_header *header, const char *path,
                        failure *why)
{
    const double start = clock_seconds();
    if (links ? !gauge_file_read(links, header, path, why)
              : !gauge_file_peek(header, p->ranks, p->run.lattice.extent, path, why))
        return false;
    if (header->doubt && p->run.io_checks) {
        failure_describe(why,
                         "cannot read %s: %s; to read it all the same, set DisableIOChecks = yes",
                         path, header->doubt);
        gauge_header_release(header);
        return false;
    }
    if (header->doubt && header->data.verified)
        program_say(p, 0, "note: %s: %s\n", path, header->doubt);
    if (links && !header->data.verified)
        program_say(p, 0, "note: %s has no checksum to verify%s\n", path,
                    header->plaquette_verified ? ", but its plaquette is right"
                    : header->has_extents      ? ""
                                               : ", and no extents; it is given those of the run");
    time_table_add(&p->times, start, "reading configurations");
    return true;
}

void program_note_solves(program *p, const char *owner, bool at_floor, bool fell_back)
{
    if (at_floor && !p->noted_floor)
        program_say(p, 0,
                    "note: %s asks for a precision below the rounding floor; such solves stop at "
                    "the floor\n",
                    owner);
    if (fell_back && !p->noted_fallback)
        program_say(
            p, 0,
            "note: the solver of %s fell short; such solves are finished by double-precision CG\n",
            owner);
    p->noted_floor |= at_floor;
    p->noted_fallback |= fell_back;
}

bool program_measure(program *p, const measurement_parameters *m, measurement_job *job,
                     failure *why)
{
    const double start = clock_seconds();
    const char *name = measurement_name(m->type);
    job->repeated = false;
    const bool ok = measurement_record(m, job, why);
    if (ok && job->repeated)
        program_say(p, 0,
                    "warning: %s number %" PRId64
                    " failed at first, and was repeated in full precision\n",
                    name, job->number);
    program_note_solves(p, name, job->at_floor, job->fell_back);
    time_table_add(&p->times, start, "%s", name);
    return ok;
}

bool program_read_input(input_file *input, const comm *ranks, const char *path, failure *why)
{
    input->name = path;
    input->text = file_read(ranks, path, INPUT_MAX_BYTES + 1, &input->length, why);
    return input->text;
}

static void show_multigrid(const program *p)
{
    const multigrid_plan plan = multigrid_plan_for(p->lat, p->run.multigrid);
    if (!p->run.names_multigrid && (plan.levels == 1 || plan.as_wanted))
        return;
    if (plan.levels == 1) {
        program_say(p, 0,
                    "note: the ranks' boxes cannot be cut into blocks for the multigrid; CG runs "
                    "in its place\n");
        return;
    }
    program_say(p, plan.as_wanted ? 1 : 0, "%s %d levels, %d vectors on blocks of %s%s\n",
                plan.as_wanted ? "the multigrid has"
                               : "note: the input's multigrid is not possible here; it gets",
                plan.levels, plan.vectors, extents_format(plan.block[0]).text,
                domains_fit(p->lat) ? ", and smooths by domains" : "");
}

typedef struct {
    double seconds;
    device_traffic traffic;
} work_start;

static device_traffic traffic_so_far(const program *p)
{
    return p->lat->on.device ? device_traffic_of(p->lat->on.device) : (device_traffic){0};
}

static void show_times(const program *p, work_start start)
{
    time_table_print(&p->times, stdout);
    const device_traffic t = traffic_so_far(p);
    const double waited = t.seconds_waited - start.traffic.seconds_waited;
    if (p->lat->on.device)
        printf("\nthe host launched %lld kernels, copied %.3g GB, and after start-up spent %.1f%% "
               "of the time in %lld waits for the device\n",
               (long long)t.launches, t.bytes_copied / 1e9,
               100 * waited / (clock_seconds() - start.seconds), (long long)t.waits);
}

static bool run_on(machine on, program *p, const program_definition *definition, failure *why)
{
    const lattice_parameters *wanted = &p->run.lattice;
    if (footprint_fits(&p->run, definition->kind, comm_size(p->ranks),
                       machine_memory_of_a_rank(&on), why))
        p->lat = lattice_new(on, wanted->extent, wanted->ranks, why);
    if (!p->lat)
        return FAIL(why, "%s: %s", p->input.name, why->text);
    time_table_add(&p->times, p->times.start, "start-up");

    char *summary = program_summary(p, "");
    program_say(p, 1, "%s", summary);
    free(summary);
    show_multigrid(p);
    const work_start start = {clock_seconds(), traffic_so_far(p)};
    const bool ok = definition->work(p, why);
    if (ok && is_speaker(p) && p->run.debug_level >= 1 && p->times.rows > 1)
        show_times(p, start);
    lattice_free(p->lat);
    return ok;
}

bool program_prepare(program *p, machine *on, program_kind kind, const char *path, bool echo,
                     failure *why)
{
    const lattice_parameters *wanted = &p->run.lattice;
    if (!program_read_input(&p->input, p->ranks, path, why) ||
        !run_describe(&p->run, kind, p->input, is_speaker(p) ? stdout : NULL, echo, why) ||
        !machine_choose(on, p->ranks, wanted->threads, wanted->device, why))
        return false;
    if (*why->text)
        program_say(p, 1, "%s\n", why->text);
    return true;
}

static bool run(program *p, const program_definition *definition, command_line command,
                failure *why)
{
    machine on;
    if (!program_prepare(p, &on, definition->kind, command.input, command.echo, why))
        return false;
    const bool ok = run_on(on, p, definition, why);
    machine_close(&on);
    return ok;
}

/* By default, a file that meets its size limit ends the process before it can say so. */
comm *program_open(int *argc, char ***argv, bool for_threads)
{
    signal(SIGXFSZ, SIG_IGN);
    return for_threads ? comm_open_for_threads(argc, argv) : comm_open(argc, argv);
}

int program_close(comm *ranks, const char *name, bool ok, failure *why)
{
    const bool printed = fflush(stdout) == 0 && !ferror(stdout);
    ok = ok && (printed || FAIL(why, "cannot write to the standard output"));
    if (!ok && comm_rank(ranks) == 0)
        fprintf(stderr, "%s: error: %s\n", name, why->text);
    comm_close(ranks);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int program_main(int argc, char **argv, const program_definition *definition)
{
    program *p = NEW(program, 1);
    p->times.start = clock_seconds();
    p->ranks =
        program_open(&argc, &argv, definition->kind == PROGRAM_HMC && machine_may_be_device());

    failure why;
    command_line command = {.input = definition->default_input};
    bool ok = parse_command_line(&command, argc, argv, &why);
    p->output_stem = command.output_stem;
    if (ok && command.request == REQUEST_HELP)
        print_help(p, definition);
    else if (ok && command.request == REQUEST_VERSION)
        program_say(p, 0, "%s (" PACKAGE_NAME ") " PACKAGE_VERSION "\n", definition->name);
    else if (ok)
        ok = run(p, definition, command, &why);

    const int status = program_close(p->ranks, definition->name, ok, &why);
    free((char *)p->input.text);
    free(p);
    return status;
}
