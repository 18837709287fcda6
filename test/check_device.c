/* test/check_device.c: a device computes what the processor does, and keeps its fields to itself.
 *
 * It is the device that MAXTWIST_ARCH names, or else the emulated one. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arch/device.h"
#include "integrators/trajectory.h"
#include "lattice/basis.h"
#include "lattice/field_data.h"
#include "lattice/links.h"
#include "lattice/sources.h"
#include "measurements/flow.h"
#include "solvers/cg.h"
#include "solvers/solver.h"
#include "test/computations.h"

/* The first fills every lane and has many blocks of threads; the second leaves lanes spare. */
static const coordinates full = {{4, 8, 4, 12}}, sparse = {{6, 6, 6, 6}}, small = {{4, 4, 4, 4}};

/* The processor's results, in order, to which those of the device are then compared. */
enum { MOST_RESULTS = 512 };
typedef struct {
    observer seen;
    double accuracy, worst; /* the latter in units of what is allowed */
    bool comparing;
    int next;
    double *result[MOST_RESULTS];
} transcript;

/* Takes the numbers over. Rounding may differ in each of the operations behind a result, which are
 * some hundreds in double precision and some tens below it. */
static void enter(transcript *t, double *values, int64_t count, precision_type precision)
{
    assert_in_range(t->next, 0, MOST_RESULTS - 1);
    double *expected = t->result[t->next];
    t->result[t->next++] = t->comparing ? NULL : values;
    if (!t->comparing)
        return;
    double difference2 = 0, norm2 = count == 1;
    for (int64_t i = 0; i < count; i++) {
        difference2 += pow(values[i] - expected[i], 2);
        norm2 += pow(expected[i], 2);
    }
    const double rounding =
        (precision == PRECISION_DOUBLE ? 512 : 32) * precision_epsilon(precision);
    const double off = sqrt(difference2 / norm2) / fmax(t->accuracy, rounding);
    t->worst = off <= t->worst || isnan(t->worst) ? t->worst : off;
    free(expected);
    free(values);
}

typedef struct {
    coordinates extent;
    int reals;
    double *values;
} site_table;

static void tabulate(void *context, coordinates x, const double *values)
{
    const site_table *table = context;
    memcpy(table->values + coordinates_index(x, table->extent) * table->reals, values,
           table->reals * sizeof *values);
}

static void enter_field(observer *o, const field *result)
{
    const int64_t count = result->lat->volume * field_site_reals(result);
    site_table table = {result->lat->extent, field_site_reals(result), NEW(double, count)};
    check_get_sites(result, tabulate, &table);
    enter((transcript *)o, table.values, count, result->shape.precision);
}

static void enter_number(observer *o, double result)
{
    double *value = NEW(double, 1);
    *value = result;
    enter((transcript *)o, value, 1, o->of->precision);
}

static void ignore_bytes(observer *o, const void *result, size_t count)
{
    (void)o, (void)result, (void)count;
}

static double distance(machine processor, machine on, computation work, coordinates extent)
{
    transcript t = {.seen = {enter_field, enter_number, ignore_bytes, .failed = false},
                    .accuracy = work.accuracy};
    const machine machines[] = {processor, on};
    for (int i = 0; i < 2; i++) {
        fixture own = {.on = machines[i]};
        fixture_open(&own, extent);
        t.seen.of = &own;
        t.comparing = i == 1;
        t.next = 0;
        work.run(&own, &t.seen);
        fixture_close(&own);
    }
    assert_false(t.seen.failed);
    assert_true(t.next > 0);
    return t.worst;
}

/* The emulated device rounds as the generic kernels do. */
static void assert_agrees(const fixture *f, computation work, coordinates extent)
{
    const double off = distance(machine_of_processors(f->on.ranks, 1), f->on, work, extent);
    print_message("%-40s off by %.2g of what is allowed\n", work.name, off);
    assert_below(off, 1);
    if (f->on.isa == ISA_emulated)
        assert_below(
            distance((machine){ISA_generic, 1, f->on.ranks, NULL, NULL}, f->on, work, extent), 0);
}

/* The kernels that the shared computations leave out. */
static void bases_and_sources(fixture *f, observer *o)
{
    enum { N = 5, M = 3 };
    for (f->precision = 0; f->precision < PRECISIONS; f->precision++) {
        field *V[N];
        for (int i = 0; i < N; i++)
            V[i] = fixture_gaussian(f, PARITY_EVEN);
        double complex C[N * M];
        basis_project(C, V, N, V, M);
        basis_add(V, M, V, N, C);
        o->field(o, V[M - 1]);

        field *sum = fixture_field(
            f, (field_shape){FIELD_SPINOR, field_sum_precision(V[0]), PARITY_EVEN, 1});
        field_convert(sum, 0.3, V[0]);
        field_advance(sum, 0.7, V[1], V[1], V[2], -0.2);
        field_convert(V[0], 2, sum);
        field *pair = fixture_gaussian_flavours(f, PARITY_EVEN, 2);
        field_copy_element(pair, 0, V[0], 0);
        field_copy_element(pair, 1, V[1], 0);
        o->field(o, pair);
    }
    f->precision = PRECISION_DOUBLE;
    field *eta = fixture_gaussian(f, PARITY_BOTH);
    source_keep_slice(eta, 3);
    o->field(o, eta);
    source_point(eta, (coordinates){{3, 5, 1, 4}}, 7);
    o->field(o, eta);

    field *moved = fixture_copy(f, f->links);
    links_move(moved, 1.5, fixture_momenta(f));
    o->field(o, moved);
    o->number(o, links_mean_distance(moved, f->links));
}

static void every_kernel_gives_the_processors_result(void **state)
{
    for (int c = 0; c <= COMPUTATIONS; c++) {
        const computation rest = {"bases_and_sources", bases_and_sources, .accuracy = 0};
        assert_agrees(*state, c < COMPUTATIONS ? computations[c] : rest, full);
        assert_agrees(*state, c < COMPUTATIONS ? computations[c] : rest, sparse);
    }
}

static const solver_parameters tight = {SOLVER_CG, 1e-22, true, .max_iterations = 1000};

/* Each type of monomial, with one flavour and two, and with and without a clover term. */
static const struct {
    monomial_type type;
    dirac_parameters quark;
} actions[] = {
    {MONOMIAL_DET, {0.1, 0.2, .even_odd = false}},
    {MONOMIAL_DET, {0.1, 0.2, true, .csw = 1.3}},
    {MONOMIAL_DETRATIO, {0.1, 0.2, true, .csw = 1.3}},
    {MONOMIAL_RAT, {0.1, .even_odd = true}},
    {MONOMIAL_RAT, {0.1, 0.2, true, 1.3, 0, true, 0.07}},
    {MONOMIAL_RATCOR, {0.1, 0.2, true, 0, 0, true, 0.07}},
    {MONOMIAL_POLY, {0.1, 0.2, true, 1.3, 0, true, 0.07}},
    {MONOMIAL_POLYDETRATIO, {0.1, 0.2, .even_odd = true}},
};

static dynamics *dynamics_of(fixture *f, size_t action)
{
    monomial_parameters m[] = {{MONOMIAL_GAUGE, "gauge", 0, .gauge = {1.9, -0.331, 0}},
                               {actions[action].type, "quark", 0, .quark = actions[action].quark,
                                .denominator = actions[action].quark, .heatbath = tight,
                                .force = tight, .acceptance = tight, .history = 2,
                                .approximation = {{0.1, 4}, .even_log_det = true, .last = 3}}};
    *(m[1].quark.csw != 0 ? &m[1].denominator.rho : &m[1].denominator.twist) += 0.3;
    m[1].approximation.degree =
        monomial_is_polynomial(&m[1]) ? 10 : 4 * monomial_is_rational(&m[1]);
    return fixture_dynamics(f, m, 2, (integrator_parameters){0.05, 1, {{SCHEME_LEAPFROG, 2, 0}}});
}

static void trajectories(fixture *f, observer *o)
{
    for (size_t action = 0; action < ROWS(actions); action++) {
        trajectory_result result;
        failure why;
        assert_succeeds(trajectory_run(dynamics_of(f, action), &f->stream,
                                       (trajectory_options){true, .monitor_forces = true}, &result,
                                       &why),
                        why);
        o->field(o, f->links);
        o->number(o, result.end.action[1]);
        o->number(o, result.end.kinetic);
        o->number(o, result.force[0].largest);
    }
}

static void each_monomial_gives_the_processors_trajectory(void **state)
{
    assert_agrees(*state, (computation){"trajectories", trajectories, .accuracy = 1e-9}, small);
}

static void solves(fixture *f, observer *o)
{
    const field *eta = fixture_gaussian(f, PARITY_BOTH);
    field *psi = fixture_spinor(f, PARITY_BOTH);
    solver_parameters how = tight;
    for (how.method = 0; how.method < SOLVER_METHODS; how.method++) {
        const solve_result result =
            solver_propagate(f->H, (dirac_parameters){0.1, 0.2, true, .csw = 1.3}, psi, eta, how);
        o->failed |= !result.converged || result.fell_back ||
                     result.by_multigrid != solver_names_multigrid(how.method);
        o->field(o, psi);
    }
}

static void each_solver_gives_the_processors_solution(void **state)
{
    assert_agrees(*state, (computation){"solves", solves, .accuracy = 1e-10}, small);
}

static double bytes_copied(const fixture *f)
{
    return device_traffic_of(f->on.device).bytes_copied;
}

/* Only the coefficients of the chronological guess travel: less than one site of a field. */
static void fields_stay_on_the_device(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, small);
    dynamics *md = dynamics_of(f, 2);
    const double before = bytes_copied(f);
    trajectory_result result;
    failure why;
    assert_succeeds(trajectory_run(md, &f->stream, (trajectory_options){0}, &result, &why), why);
    int count;
    free(flow_measure(&count, f->links, 0.02, 0.02));
    assert_below(bytes_copied(f) - before, AXES * MATRIX_REALS * sizeof(double));
}

/* The other waits are those of reliable updates. */
static void cg_waits_only_for_its_one_or_two_sums(void **state)
{
    fixture *f = *state;
    fixture_set_lattice(f, small);
    const dirac Q = dirac_q(f->H, (dirac_parameters){0.2, 0.01, .even_odd = true});
    const field *b = fixture_gaussian(f, PARITY_ODD);
    field *x = fixture_spinor(f, PARITY_ODD);
    for (int sums = 1; sums <= 2; sums++) {
        field_zero(x);
        const int64_t before = device_traffic_of(f->on.device).waits;
        const solve_goal goal = {0, 20, f->precision, .one_sum = sums == 1};
        assert_int_equal(cg_solve(&Q.op, CG_DIRECT, x, b, goal).iterations, 20);
        assert_in_range(device_traffic_of(f->on.device).waits - before, 20 * sums, 20 * sums + 8);
    }
}

/* The status with which a child ends that does this, and what it prints. Under a sanitizer a fault
 * is an exit and not a signal. */
static int ending_of(void (*deed)(const fixture *f), const fixture *f, char *message, size_t size)
{
    int ends[2], status;
    assert_int_equal(pipe(ends), 0);
    fflush(NULL);
    if (fork() == 0) {
        dup2(ends[1], STDERR_FILENO);
        signal(SIGSEGV, SIG_DFL);
        signal(SIGBUS, SIG_DFL);
        deed(f);
        _exit(0);
    }
    close(ends[1]);
    FILE *from_child = fdopen(ends[0], "r");
    message[fread(message, 1, size - 1, from_child)] = 0;
    assert_true(wait(&status) > 0);
    fclose(from_child);
    return status;
}

static void read_on_the_host(const fixture *f)
{
    (void)*(const volatile double *)field_read(f->links);
}

static void launch_on_the_hosts_memory(const fixture *f)
{
    field astray = *f->links;
    astray.data = NEW(double, f->lat->volume *field_site_reals(f->links) * MAX_LANES);
    field_norm2(&astray);
}

static void *allocate_nothing(void *owner, size_t bytes)
{
    return bytes > 1e9 ? NULL : owner;
}

static void take_too_much(const fixture *f)
{
    memory_source scarce = *device_pool(f->on.device)->source;
    scarce.allocate = allocate_nothing;
    memory_pool pool = {&scarce, .owner = &scarce};
    pool_take(&pool, 5e8);
    pool_take(&pool, 2e9);
}

static void a_missed_transfer_faults_and_full_memory_is_reported(void **state)
{
    const fixture *f = *state;
    if (f->on.isa != ISA_emulated)
        skip(); /* CUDA does not survive a fork */
    char message[4096];
    assert_int_not_equal(ending_of(read_on_the_host, f, message, sizeof message), 0);
    assert_int_not_equal(ending_of(launch_on_the_hosts_memory, f, message, sizeof message), 0);
    assert_int_equal(WEXITSTATUS(ending_of(take_too_much, f, message, sizeof message)), 1);
    assert_non_null(strstr(message, "the GPU's memory is full: a rank needs at least 2.5 GB"));
}

int main(int argc, char **argv)
{
    const char *named = getenv("MAXTWIST_ARCH");
    if (!named || strcmp(named, "cuda") != 0)
        setenv("MAXTWIST_ARCH", "emulated", true);
    const check_test tests[] = {
        ONCE(every_kernel_gives_the_processors_result),
        ONCE(each_monomial_gives_the_processors_trajectory),
        ONCE(each_solver_gives_the_processors_solution),
        ONCE(fields_stay_on_the_device),
        ONCE(cg_waits_only_for_its_one_or_two_sums),
        ONCE(a_missed_transfer_faults_and_full_memory_is_reported),
    };
    return check_run(argc, argv, tests, ROWS(tests));
}
