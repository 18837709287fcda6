/* benchmark: the speed of the hopping term and of CG, beside the floor that memory sets. */
#include <math.h>
#include <string.h>

#include "input/program.h"
#include "lattice/linear.h"
#include "solvers/cg.h"
#include "tools/benchmark/communication.h"
#include "tools/benchmark/model.h"
#include "tools/benchmark/stopwatch.h"
#include "tools/benchmark/workload.h"

/* Far more than any cache holds. */
static const double stream_bytes = 512e6;

static const double relative_residual2 = 1e-20;

static void read_field(void *pair)
{
    field_norm2(((field **)pair)[0]);
    field_norm2(((field **)pair)[1]);
}

static void copy_field(void *pair)
{
    field_copy(((field **)pair)[1], ((field **)pair)[0]);
}

/* Bytes a second that all ranks together move: by reading, or by copying, which suits a GPU. */
static double bandwidth(const program *p)
{
    const double spinor_bytes = (double)p->lat->local_volume * SPINOR_REALS * sizeof(double);
    const int count = (int)ceil(stream_bytes / 2 / spinor_bytes);
    const field_shape shape = {FIELD_SPINOR, PRECISION_DOUBLE, PARITY_BOTH, count};
    field *pair[] = {field_new(p->lat, shape), field_new(p->lat, shape)};
    field_zero(pair[0]);
    const double copying = median_seconds(p, copy_field, pair);
    const double reading = median_seconds(p, read_field, pair);
    field_release(pair[1]);
    field_release(pair[0]);
    return 2 * count * spinor_bytes * comm_size(p->ranks) / fmin(copying, reading);
}

typedef struct {
    hopping *H;
    field *odd, *even, *out;
} hop_pair;

static void hop_there_and_back(void *context)
{
    const hop_pair *pair = context;
    const hop_terms plain = {.on_hop = chiral_number(1, 0)};
    hopping_apply(pair->H, pair->even, pair->odd, plain);
    hopping_apply(pair->H, pair->out, pair->even, plain);
}

static hop_pair pair_new(const program *p, hopping *H, const field *source,
                         precision_type precision)
{
    hop_pair pair = {H, field_borrow_as(source, precision),
                     field_new(p->lat, (field_shape){FIELD_SPINOR, precision, PARITY_EVEN, 1}),
                     field_borrow_as(source, precision)};
    field_narrow(pair.odd, 1, source);
    return pair;
}

static void pair_release(const hop_pair *pair)
{
    field_release(pair->out);
    field_release(pair->even);
    field_release(pair->odd);
}

static void time_hops(const program *p, hopping *H, const field *source, precision_type precision,
                      double bytes_a_second)
{
    hop_pair pair = pair_new(p, H, source, precision);
    const double a_site = median_seconds(p, hop_there_and_back, &pair) / (double)p->lat->volume;
    const int bytes = hopping_bytes_per_site(H, precision, false);
    program_say(p, 0, "%-12s %10.1f %10.2f %10d %10.2f %10.2f\n", precision_name(precision),
                HOPPING_FLOPS_PER_SITE / a_site / 1e9, a_site * 1e9, bytes,
                bytes / bytes_a_second * 1e9, a_site * bytes_a_second / bytes);
    pair_release(&pair);
}

static void time_communication(const program *p, hopping *H, const field *source)
{
    communication_print_heading(p);
    for (int precision = 0; precision < PRECISIONS; precision++) {
        hop_pair pair = pair_new(p, H, source, precision);
        communication_time_hops(p, H, precision_name(precision), hop_there_and_back, &pair);
        pair_release(&pair);
    }
    communication_time_network(p);
}

/* The floor counts the four hops of an iteration with their clover terms, and nothing else. */
static bool time_solve(const program *p, const dirac *Q, const field *source,
                       precision_type precision, double bytes_a_second, failure *why)
{
    const solve_goal goal = {relative_residual2 * field_norm2(source), 20000, precision,
                             p->run.one_sum};
    field *x = field_borrow(source);
    field_zero(x);
    cg_solve(&Q->op, CG_DIRECT, x, source,
             (solve_goal){0, 1, precision, goal.one_sum}); /* prepares and allocates */
    field_zero(x);
    machine_wait(&p->lat->on);
    const double start = clock_seconds();
    const solve_result result = cg_solve(&Q->op, CG_DIRECT, x, source, goal);
    const double seconds = clock_seconds() - start, each = seconds / result.iterations;
    field_release(x);

    const double hops = 2 * (double)p->lat->volume;
    const int bytes = hopping_bytes_per_site(Q->H, precision, Q->parameters.csw != 0);
    const double least = hops * bytes / bytes_a_second;
    program_say(p, 0, "%-12s %10.1f %10.3f %10d %10.3f %10.3f %10.2f\n", precision_name(precision),
                hops * HOPPING_FLOPS_PER_SITE / each / 1e9, seconds, result.iterations, each * 1e3,
                least * 1e3, each / least);
    return result.converged ||
           FAIL(why, "CG in %s precision did not converge", precision_name(precision));
}

static bool time_solves(const program *p, const char *title, dirac Q, const field *source,
                        double bytes_a_second, failure *why)
{
    program_say(p, 0, "\n%-12s %10s %10s %10s %10s %10s %10s\n", title, "Gflop/s", "seconds",
                "iterations", "ms each", "floor", "over floor");
    bool ok = true;
    for (int precision = 0; ok && precision < PRECISIONS; precision++)
        ok = time_solve(p, &Q, source, precision, bytes_a_second, why);
    return ok;
}

static bool work(program *p, failure *why)
{
    const double bytes_a_second = bandwidth(p);
    program_say(p, 0,
                "\nmemory bandwidth %.1f GB/s; a lattice that fits in cache can beat its floor\n",
                bytes_a_second / 1e9);

    const workload w = workload_new(p);
    program_say(p, 0, "\n%-12s %10s %10s %10s %10s %10s\n", "hopping term", "Gflop/s", "ns/site",
                "bytes/site", "floor", "over floor");
    for (int precision = 0; precision < PRECISIONS; precision++)
        time_hops(p, w.H, w.source, precision, bytes_a_second);
    if (comm_size(p->ranks) > 1)
        time_communication(p, w.H, w.source);

    const bool ok = time_solves(p, "CG to 1e-10", w.twisted, w.source, bytes_a_second, why) &&
                    time_solves(p, "with clover", w.twisted_clover, w.source, bytes_a_second, why);
    workload_release(&w);
    return ok;
}

int main(int argc, char **argv)
{
    static const program_definition benchmark = {
        PROGRAM_BENCHMARK, "benchmark",
        "Time the hopping term and the solver on the input's lattice.\n"
        "For a prediction on many nodes, see benchmark --model --help.",
        "benchmark.input", work};
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--model") == 0)
            return model_main(argc, argv);
    return program_main(argc, argv, &benchmark);
}
