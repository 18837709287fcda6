#include "tools/benchmark/model.h"

#include <stdlib.h>
#include <string.h>

#include "input/footprint.h"
#include "io/text.h"
#include "lattice/linear.h"
#include "lattice/process_grid.h"
#include "solvers/cg.h"
#include "tools/benchmark/scaling.h"
#include "tools/benchmark/stopwatch.h"
#include "tools/benchmark/workload.h"

enum { MAX_ROWS = 32, MAX_RANKS = 1 << 24 };

/* About as many as lie between two reliable updates. */
enum { TIMED_ITERATIONS = 40 };

/* A half spinor in single precision. */
enum { GHOST_BYTES = SPINOR_REALS / 2 * sizeof(float) };

static const char help[] =
    "Usage: benchmark --model [-f FILE] --nodes N[,N...] --latency US --bandwidth GB/S\n"
    "                 [--ranks-per-node N]\n"
    "Predict the time of an iteration of twisted clover CG on many nodes. Start it on one, with "
    "the\n"
    "threads that each rank will have.\n\n"
    "  -f FILE             gives the lattice; benchmark.input by default\n"
    "  --nodes N[,N...]    a row is printed for each\n"
    "  --latency US        of a message between nodes, in microseconds\n"
    "  --bandwidth GB/S    that leaves one node\n"
    "  --ranks-per-node N  by default, the ranks of this run\n";

typedef struct {
    const char *input;
    int nodes[MAX_ROWS], rows, node_size;
    network net;
    bool wants_help;
} request;

static bool parse_count(int *count, const char *text, const char *option, failure *why)
{
    int64_t n;
    if (!text_integers(text, 10, &n, 1) || n < 1 || n > MAX_RANKS)
        return FAIL(why, "%s takes whole numbers from 1 to %d, not '%s'", option, MAX_RANKS, text);
    *count = (int)n;
    return true;
}

static bool parse_nodes(request *asked, char *list, failure *why)
{
    for (asked->rows = 0; list; asked->rows++) {
        if (asked->rows == MAX_ROWS)
            return FAIL(why, "--nodes takes at most %d numbers", MAX_ROWS);
        if (!parse_count(&asked->nodes[asked->rows], strsep(&list, ","), "--nodes", why))
            return false;
    }
    return true;
}

static bool parse_positive(double *value, double unit, const char *option, failure *why)
{
    if (!text_reals(optarg, value, 1) || !(*value > 0))
        return FAIL(why, "%s takes a positive number with no unit, not '%s'", option, optarg);
    *value *= unit;
    return true;
}

static bool parse_option(request *asked, int flag, failure *why)
{
    switch (flag) {
    case 'f':
        asked->input = optarg;
        return true;
    case 'h':
        asked->wants_help = true;
        return true;
    case 'n':
        return parse_nodes(asked, optarg, why);
    case 'r':
        return parse_count(&asked->node_size, optarg, "--ranks-per-node", why);
    case 'l':
        return parse_positive(&asked->net.latency, 1e-6, "--latency", why);
    case 'b':
        return parse_positive(&asked->net.bandwidth, 1e9, "--bandwidth", why);
    default:
        return flag != OPTION_REFUSED;
    }
}

static bool parse_request(request *asked, int argc, char **argv, failure *why)
{
    static const struct option words[] = {{"model", no_argument, NULL, 'm'},
                                          {"nodes", required_argument, NULL, 'n'},
                                          {"ranks-per-node", required_argument, NULL, 'r'},
                                          {"latency", required_argument, NULL, 'l'},
                                          {"bandwidth", required_argument, NULL, 'b'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    for (int flag; (flag = program_option(argc, argv, ":f:h", words, why)) != OPTIONS_END;)
        if (!parse_option(asked, flag, why))
            return false;
    if (optind < argc)
        return FAIL(why, "'%s' is not an option; name the input with -f", argv[optind]);
    return asked->wants_help ||
           (asked->rows > 0 && asked->net.latency > 0 && asked->net.bandwidth > 0) ||
           FAIL(why,
                "--model needs --nodes, --latency and --bandwidth; see benchmark --model --help");
}

typedef struct {
    const workload *w;
    halo_mode mode;
    bool one_sum;
    int iterations; /* that were made */
} trial;

static void iterate(void *context)
{
    trial *t = context;
    field *x = field_borrow(t->w->source);
    field_zero(x);
    hopping_set_halo_mode(t->w->H, t->mode);
    const solve_goal goal = {0, TIMED_ITERATIONS, PRECISION_HALF, t->one_sum};
    t->iterations = cg_solve(&t->w->twisted_clover.op, CG_DIRECT, x, t->w->source, goal).iterations;
    field_release(x);
}

typedef struct {
    const linop *Q;
    field *out, *in;
} product;

static void multiply(void *context)
{
    const product *pair = context;
    linop_apply(pair->Q, pair->out, pair->in);
}

/* Without halos. */
static double hop_seconds(const program *p, const workload *w)
{
    product pair = {&w->twisted_clover.op, field_borrow_as(w->source, PRECISION_HALF),
                    field_borrow_as(w->source, PRECISION_HALF)};
    field_narrow(pair.in, 1, w->source);
    hopping_set_halo_mode(w->H, HALOS_OFF);
    const double seconds = median_seconds(p, multiply, &pair) / 2;
    field_release(pair.in);
    field_release(pair.out);
    return seconds;
}

static void print_row(const program *p, network net, int node_size)
{
    enum { ALONE, ONE_SUM, TWO_SUMS, TRIALS };
    const lattice *lat = p->lat;
    const workload w = workload_new(p);
    trial trials[TRIALS] = {[ALONE] = {&w, .mode = HALOS_OFF},
                            [ONE_SUM] = {&w, HALOS_OVERLAPPED, .one_sum = true},
                            [TWO_SUMS] = {&w, .mode = HALOS_OVERLAPPED}};
    double seconds[TRIALS];
    median_seconds_in_turn(seconds, p, iterate, (void *[]){trials, trials + 1, trials + 2}, TRIALS);
    for (int i = 0; i < TRIALS; i++)
        seconds[i] /= trials[i].iterations;

    const double hopping_sites = (double)lat->local_volume * node_size / 2;
    iteration_work work = {
        seconds[TWO_SUMS], 2, lattice_bulk_share(lat) * hop_seconds(p, &w),
        hopping_sites * process_grid_node_surface(lat->grid, lat->extent, node_size) * GHOST_BYTES};
    const iteration_time usual = scaling_predict(work, net);
    work.seconds = seconds[ONE_SUM];
    work.sums = 1;
    program_print(p->ranks, "%7d %15s %10.3f %10.3f %10.3f %10.3f %9.0f%% %10.3f\n", net.nodes,
                  extents_format(lat->local).text, seconds[TWO_SUMS] * 1e3, usual.halos * 1e3,
                  usual.sums * 1e3, usual.total * 1e3, 100 * seconds[ALONE] / usual.total,
                  scaling_predict(work, net).total * 1e3);
    workload_release(&w);
}

static bool choose_grids(coordinates *grid, const program *p, const request *asked, machine on,
                         failure *why)
{
    const lattice_parameters *wanted = &p->run.lattice;
    const double memory = machine_memory_of_a_rank(&on);
    for (int row = 0; row < asked->rows; row++) {
        const int64_t ranks = (int64_t)asked->nodes[row] * asked->node_size;
        if (ranks > MAX_RANKS)
            return FAIL(why, "the model takes at most %d ranks in all", MAX_RANKS);
        if (!process_grid_choose(&grid[row], wanted->extent, wanted->ranks, (int)ranks,
                                 asked->node_size, why) ||
            !footprint_fits(&p->run, PROGRAM_BENCHMARK, (int)ranks, memory, why))
            return FAIL(why, "%s on %d nodes of %d ranks: %s", p->input.name, asked->nodes[row],
                        asked->node_size, why->text);
    }
    return true;
}

static bool print_table(program *p, request *asked, machine on, failure *why)
{
    coordinates grid[MAX_ROWS];
    if (!choose_grids(grid, p, asked, on, why))
        return false;
    program_print(p->ranks,
                  "a model of twisted clover CG in 16 bits on %s, in ms an iteration\n"
                  "a node has %d ranks of %d threads with %s, %g us of latency and %g GB/s\n\n"
                  "%7s %15s %10s %10s %10s %10s %10s %10s\n",
                  extents_format(p->run.lattice.extent).text, asked->node_size, on.threads,
                  machine_name(&on), asked->net.latency * 1e6, asked->net.bandwidth / 1e9, "nodes",
                  "box of a rank", "measured", "halos", "sums", "in all", "efficiency", "one sum");
    for (int row = 0; row < asked->rows; row++) {
        if (!(p->lat = lattice_rehearsal(on, p->run.lattice.extent, grid[row], why)))
            return false;
        asked->net.nodes = asked->nodes[row];
        print_row(p, asked->net, asked->node_size);
        lattice_free(p->lat);
    }
    return true;
}

static bool predict(program *p, request *asked, failure *why)
{
    machine on;
    if (!program_prepare(p, &on, PROGRAM_BENCHMARK, asked->input, false, why))
        return false;
    const bool ok = print_table(p, asked, on, why);
    machine_close(&on);
    return ok;
}

int model_main(int argc, char **argv)
{
    program *p = NEW(program, 1);
    p->ranks = program_open(&argc, &argv, false);
    request asked = {.input = "benchmark.input", .node_size = comm_size(p->ranks)};
    failure why;
    bool ok = parse_request(&asked, argc, argv, &why);
    if (ok && asked.wants_help)
        program_print(p->ranks, "%s", help);
    else if (ok)
        ok = predict(p, &asked, &why);
    const int status = program_close(p->ranks, "benchmark", ok, &why);
    free((char *)p->input.text);
    free(p);
    return status;
}
