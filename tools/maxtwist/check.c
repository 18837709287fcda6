/* maxtwist check: whether an input would start, and what it would do. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "input/ensemble.h"
#include "input/folder.h"
#include "input/footprint.h"
#include "input/position.h"
#include "input/theory.h"
#include "integrators/dynamics.h"
#include "io/lock.h"
#include "io/text.h"
#include "lattice/process_grid.h"
#include "tools/maxtwist/command.h"

static const char *const program_names[] = {[PROGRAM_HMC] = "hmc_tm",
                                            [PROGRAM_INVERT] = "invert",
                                            [PROGRAM_MEASURE] = "offline_measurement",
                                            [PROGRAM_BENCHMARK] = "benchmark"};

/* The links of a lattice up to this size are read in a tenth of a second. */
enum { QUICK_SITES = 1 << 16 };

typedef enum { LINKS_IF_QUICK, LINKS_READ, LINKS_SKIPPED } link_policy;

typedef struct {
    const char *path, *output_stem;
    link_policy links;
    int ranks;
    double memory; /* of a rank, in bytes */
    bool names_program;
    program_kind program;
} request;

static bool parse_program(request *asked, const char *name, failure *why)
{
    asked->names_program = true;
    for (asked->program = 0; asked->program <= PROGRAM_BENCHMARK; asked->program++)
        if (strcmp(name, program_names[asked->program]) == 0)
            return true;
    return FAIL(why, "--program takes hmc_tm, invert, offline_measurement or benchmark, not '%s'",
                name);
}

static bool parse_option(request *asked, int flag, failure *why)
{
    int64_t ranks;
    if (flag == 'p')
        return parse_program(asked, optarg, why);
    if (flag == 'o') {
        asked->output_stem = optarg;
        return true;
    }
    if (flag == 'l') {
        asked->links = strcmp(optarg, "read") == 0 ? LINKS_READ : LINKS_SKIPPED;
        return asked->links == LINKS_READ || strcmp(optarg, "skip") == 0 ||
               FAIL(why, "--links takes read or skip, not '%s'", optarg);
    }
    if (flag == 'm') {
        const bool ok = text_reals(optarg, &asked->memory, 1) && asked->memory > 0;
        asked->memory *= 1e9;
        return ok || FAIL(why, "--memory takes a positive number of GB, not '%s'", optarg);
    }
    if (!text_integers(optarg, 10, &ranks, 1) || ranks < 1 || ranks > INT32_MAX)
        return FAIL(why, "--ranks takes a positive whole number, not '%s'", optarg);
    asked->ranks = (int)ranks;
    return true;
}

static bool parse_request(request *asked, int argc, char **argv, failure *why)
{
    static const struct option options[] = {{"ranks", required_argument, NULL, 'r'},
                                            {"memory", required_argument, NULL, 'm'},
                                            {"program", required_argument, NULL, 'p'},
                                            {"links", required_argument, NULL, 'l'},
                                            {0}};
    const double limit = fmin(memory_limit_of_job(), memory_limit_of_process());
    *asked = (request){.ranks = 1, .memory = fmin(memory_installed(), limit)};
    for (int flag; (flag = command_option(argc, argv, ":o:", options, why)) != OPTIONS_END;)
        if (flag == OPTION_REFUSED || !parse_option(asked, flag, why))
            return false;
    asked->path = argv[optind];
    return argc - optind == 1 || FAIL(why, "name one input file; see 'maxtwist check --help'");
}

static void show_action(const comm *ranks, const run_description *run)
{
    const theory simulated = theory_of(run_action(run));
    char *text = theory_text(&simulated, "");
    program_print(ranks, "%sforce evaluations per trajectory:\n", text);
    free(text);
    for (const monomial_parameters *m = run->hmc.monomial;
         m < run->hmc.monomial + run->hmc.monomials; m++)
        program_print(
            ranks, "%12.0f  %s, on timescale %d\n",
            m->type == MONOMIAL_RATCOR ? 0 : dynamics_forces_on(run->hmc.integrator, m->timescale),
            m->name, m->timescale);
}

/* A build with CUDA is not asked: the job's nodes may have the GPUs that this one lacks. */
static bool check_device(comm *ranks, const run_description *run, failure *why)
{
#ifdef HAVE_CUDA
    (void)ranks, (void)run, (void)why;
#else
    machine on;
    if (!machine_choose(&on, ranks, 1, run->lattice.device, why))
        return false;
    machine_close(&on);
#endif
    return true;
}

static bool check_machine(comm *ranks, const request *asked, const run_description *run,
                          failure *why)
{
    const coordinates extent = run->lattice.extent;
    coordinates grid;
    if (!process_grid_choose(&grid, extent, run->lattice.ranks, asked->ranks, asked->ranks, why))
        return false;
    char *text = program_settings(run, grid, "");
    program_print(ranks, "%smemory per rank: about %.3g GB\n", text,
                  footprint_of(run, asked->program, asked->ranks) / 1e9);
    free(text);
    return check_device(ranks, run, why) &&
           footprint_fits(run, asked->program, asked->ranks, asked->memory, why) &&
           lattice_can_index(coordinates_volume(extent) / asked->ranks, why);
}

static bool check_chain(program *p, field *links, failure *why)
{
    for (int i = 0; i < p->run.hmc.monomials; i++) {
        if (!*p->run.hmc.approximation[i].roots_file)
            continue;
        complex_factor *roots = folder_read_roots(p->ranks, &p->run.hmc, i, why);
        if (!roots)
            return false;
        free(roots);
    }
    chain_position at = {0};
    const bool ok = lock_is_free(p->ranks, why) && position_find(&at, p, links, why);
    if (ok && at.changes)
        program_print(p->ranks, "%s", at.changes);
    free(at.changes);
    if (ok && !links &&
        (store_counter_names_links(&at.counter) || p->run.hmc.start == START_FROM_FILE))
        program_print(p->ranks, "note: the links are not verified; --links read does that\n");
    return ok;
}

/* A run starts without its configurations, and a job ahead of it may be about to make them. */
static bool check_ensemble(program *p, field *links, failure *why)
{
    const file_name first = ensemble_file(&p->run, p->run.store_counter);
    if (!file_exists(p->ranks, first.text)) {
        program_print(p->ranks, "warning: the first configuration, %s, is not here yet\n",
                      first.text);
        return true;
    }
    gauge_header header;
    const bool ok = program_read_links(p, links, &header, first.text, why);
    gauge_header_release(&header);
    return ok;
}

static bool check_invert(program *p, field *links, failure *why)
{
    return folder_read_masses(&p->run.invert, p->ranks, why) &&
           file_may_write(p->ranks, program_output(p, "para").text, why) &&
           check_ensemble(p, links, why);
}

static bool check_folder(program *p, const request *asked, failure *why)
{
    machine on = machine_of_processors(p->ranks, 0);
    if (!transport_choose(&on.puts, p->ranks, why))
        return false;
    if (asked->program == PROGRAM_BENCHMARK)
        return true;
    const coordinates extent = p->run.lattice.extent;
    lattice *lat = NULL;
    if (asked->links == LINKS_READ ||
        (asked->links == LINKS_IF_QUICK && coordinates_volume(extent) <= QUICK_SITES)) {
        lat = lattice_new(on, extent, (coordinates){{0}}, why);
        if (!lat)
            return FAIL(why, "cannot read the links here: %s; or add --links skip", why->text);
    }
    field *links = lat ? field_new_links(lat) : NULL;
    const bool ok = asked->program == PROGRAM_HMC      ? check_chain(p, links, why)
                    : asked->program == PROGRAM_INVERT ? check_invert(p, links, why)
                                                       : check_ensemble(p, links, why);
    field_release(links);
    if (lat)
        lattice_free(lat);
    return ok;
}

static bool check_input(program *p, request *asked, failure *why)
{
    if (!asked->names_program)
        asked->program = run_guess_program(p->input);
    FILE *notes = comm_rank(p->ranks) == 0 ? stdout : NULL;
    if (!run_describe(&p->run, asked->program, p->input, notes, false, why))
        return false;
    p->run.debug_level = 1;
    p->output_stem = asked->output_stem;
    if (asked->program == PROGRAM_HMC)
        show_action(p->ranks, &p->run);
    if (!check_machine(p->ranks, asked, &p->run, why))
        return FAIL(why, "%s: %s", p->input.name, why->text);
    if (!check_folder(p, asked, why))
        return false;
    program_print(p->ranks, "%s would start on %d rank%s\n", program_names[asked->program],
                  asked->ranks, asked->ranks == 1 ? "" : "s");
    return true;
}

static bool check(comm *ranks, int argc, char **argv, failure *why)
{
    request asked;
    program *p = NEW(program, 1);
    p->ranks = ranks;
    const bool ok = parse_request(&asked, argc, argv, why) &&
                    program_read_input(&p->input, ranks, asked.path, why) &&
                    check_input(p, &asked, why);
    free((char *)p->input.text);
    free(p);
    return ok;
}

const command check_command = {
    "check", "[OPTION...] FILE",
    "Check an input without running it, and say what it would simulate.",
    "  --ranks N          the ranks of the job; 1 by default\n"
    "  --memory GB        what each rank can have; by default all that this machine has\n"
    "  --program NAME     hmc_tm, invert, offline_measurement or benchmark; by default the blocks "
    "tell\n"
    "  -o NAME            as the job will have it\n"
    "  --links read|skip  whether to verify the links that it starts from; by default up to 16^4 "
    "sites\n\n"
    "Run it in the folder of the job. The status is 0 only for an input that would start.\n",
    check};
