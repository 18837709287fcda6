#include "test/check.h"

#include <ftw.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

void check_below(double value, double bound, const char *what, const char *file, int line)
{
    if (value <= bound)
        return;
    print_error("%s is %.6g, above the bound %.6g\n", what, value, bound);
    _fail(file, line);
}

void check_outcome(bool ok, const failure *why, const char *cause, const char *file, int line)
{
    if (cause ? !ok && strstr(why->text, cause) : ok)
        return;
    print_error("expected: %s\nfound: %s\n", cause ? cause : "success", ok ? "success" : why->text);
    _fail(file, line);
}

typedef struct possession {
    struct possession *earlier;
    void *object;
    void (*release)(void *object);
} possession;

void *fixture_own(fixture *f, void *object, void (*release)(void *object))
{
    possession *latest = NEW(possession, 1);
    *latest = (possession){f->owned, object, release};
    f->owned = latest;
    return object;
}

void *fixture_memory(fixture *f, size_t count, size_t size)
{
    return fixture_own(f, memory_zeroed(count, size), free);
}

void fixture_open(fixture *f, coordinates extent)
{
    f->stream = random_start((random_parameters){.generator = RANDOM_PHILOX, .seed = 2718}, 0);
    f->draws = 0;
    f->boundary = (boundary_phases){{1, 0.3, -0.7, 1.6}};
    fixture_set_lattice(f, extent);
}

void fixture_close(fixture *f)
{
    while (f->owned) {
        possession *latest = f->owned;
        f->owned = latest->earlier;
        latest->release(latest->object);
        free(latest);
    }
}

static void release_lattice(void *lat)
{
    lattice_free(lat);
}

static void release_hopping(void *H)
{
    hopping_free(H);
}

static void release_field(void *object)
{
    field_release(object);
}

void fixture_set_lattice(fixture *f, coordinates extent)
{
    failure why;
    lattice *lat = lattice_new(f->on, extent, f->grid, &why);
    assert_succeeds(lat, why);
    f->lat = fixture_own(f, lat, release_lattice);
    f->links = fixture_own(f, field_new_links(lat), release_field);
    random_links(f->links, &f->stream, f->draws++);
    fixture_set_boundary(f, f->boundary);
}

void fixture_set_boundary(fixture *f, boundary_phases boundary)
{
    f->boundary = boundary;
    f->H = fixture_own(f, hopping_new(f->links, boundary), release_hopping);
}

field *fixture_field(fixture *f, field_shape shape)
{
    return fixture_own(f, field_new(f->lat, shape), release_field);
}

field *fixture_copy(fixture *f, const field *original)
{
    field *copy = fixture_own(f, field_borrow(original), release_field);
    field_copy(copy, original);
    return copy;
}

field *fixture_spinor(fixture *f, parity_type parity)
{
    return fixture_field(f, (field_shape){FIELD_SPINOR, f->precision, parity, 1});
}

field *fixture_gaussian_flavours(fixture *f, parity_type parity, int flavours)
{
    field *eta = fixture_field(f, (field_shape){FIELD_SPINOR, f->precision, parity, flavours});
    field *wide = field_borrow_as(eta, PRECISION_DOUBLE);
    random_spinor(wide, &f->stream, f->draws++);
    field_narrow(eta, 1, wide);
    field_release(wide);
    return eta;
}

field *fixture_gaussian_for(fixture *f, dirac_parameters quark)
{
    return fixture_gaussian_flavours(f, dirac_parity(quark), quark.doublet ? 2 : 1);
}

field *fixture_gaussian(fixture *f, parity_type parity)
{
    return fixture_gaussian_flavours(f, parity, 1);
}

field *fixture_momenta(fixture *f)
{
    field *momenta = fixture_own(f, field_new_momenta(f->lat), release_field);
    random_momenta(momenta, &f->stream, f->draws++);
    return momenta;
}

static void release_dynamics(void *md)
{
    dynamics_free(md);
}

static void release_monomial(void *m)
{
    monomial_free(m);
}

monomial *fixture_monomial(fixture *f, monomial_parameters parameters)
{
    failure why;
    monomial *m = monomial_new(&parameters, f->H, &why);
    assert_succeeds(m, why);
    return fixture_own(f, m, release_monomial);
}

dynamics *fixture_dynamics(fixture *f, const monomial_parameters *monomials, int count,
                           integrator_parameters integrator)
{
    time_table *times = fixture_memory(f, 1, sizeof *times);
    failure why;
    dynamics *md = dynamics_new(f->links, f->H, monomials, count, integrator, times, &why);
    assert_succeeds(md, why);
    return fixture_own(f, md, release_dynamics);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void *path)
{
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

const char *fixture_folder(fixture *f)
{
    const char *parent = getenv("TMPDIR");
    file_name *folder = fixture_memory(f, 1, sizeof *folder);
    *folder = file_name_of("%s/maxtwist-XXXXXX", parent && *parent ? parent : P_tmpdir);
    if (comm_rank(f->on.ranks) == 0) {
        assert_non_null(mkdtemp(folder->text));
        fixture_own(f, folder->text, remove_folder);
    }
    comm_broadcast(f->on.ranks, folder, sizeof *folder);
    return folder->text;
}

void check_get_sites(const field *from, site_consumer *consume, void *context)
{
    field *wide = NULL;
    if (field_shape_of(from).precision != PRECISION_DOUBLE) {
        wide = field_borrow_as(from, PRECISION_DOUBLE);
        field_zero(wide);
        field_add_widened(wide, 1, from);
    }
    field_get_sites(wide ? wide : from, consume, context);
    field_release(wide);
}

static int set_up(void **state)
{
    fixture_open(*state, (coordinates){{4, 6, 8, 10}});
    return 0;
}

static int tear_down(void **state)
{
    fixture_close(*state);
    return 0;
}

/* Returns the number of failures. */
static int run_group(fixture f, bool with_once, const check_test *tests, size_t count)
{
    const check_scope least = f.precision != PRECISION_DOUBLE ? CHECK_EACH_PRECISION
                              : !with_once                    ? CHECK_EACH_ISA
                                                              : CHECK_ONCE;
    struct CMUnitTest group[count];
    size_t chosen = 0;
    for (const check_test *test = tests; test < tests + count; test++)
        if (test->scope >= least &&
            (test->scope != CHECK_BELOW_DOUBLE || f.precision != PRECISION_DOUBLE))
            group[chosen++] = (struct CMUnitTest){test->name, test->run, set_up, tear_down, &f};
    if (chosen == 0)
        return 0;

    char name[64];
    snprintf(name, sizeof name, "%s, %s", isa_name(f.on.isa), precision_name(f.precision));
    print_message("%s\n", name);
    return _cmocka_run_group_tests(name, group, chosen, NULL, NULL);
}

instruction_set check_default_isa(comm *ranks)
{
    machine on;
    failure why;
    if (!machine_choose(&on, ranks, 1, getenv("MAXTWIST_ARCH") ? DEVICE_AUTO : DEVICE_CPU, &why))
        failure_exit("%s", why.text);
    machine_close(&on);
    return on.isa;
}

bool check_open_machine(machine *on, instruction_set isa, instruction_set chosen, comm *ranks)
{
    failure why;
    const bool is_wanted = isa == chosen || !(isa_is_device(isa) || getenv("MAXTWIST_ARCH"));
    return is_wanted && machine_open(on, isa, 1, ranks, &why);
}

int check_run(int argc, char **argv, const check_test *tests, size_t count)
{
    comm *ranks = comm_open(&argc, &argv);
    const bool only_kernels = argc > 1 && strcmp(argv[1], "--kernels") == 0;
    int failures = 0;
    const instruction_set chosen = check_default_isa(ranks);
    machine on;
    for (int isa = 0; isa < ISA_COUNT; isa++) {
        if (!check_open_machine(&on, isa, chosen, ranks))
            continue;
        for (int precision = 0; precision < PRECISIONS; precision++)
            failures += run_group((fixture){.on = on, .precision = precision},
                                  on.isa == chosen && !only_kernels, tests, count);
        machine_close(&on);
    }
    comm_close(ranks);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

static void yield(int signal)
{
    (void)signal;
    sched_yield(); // NOLINT(bugprone-signal-handler): a bare system call
}

void check_yield_every(int microseconds)
{
    const struct timeval interval = {.tv_usec = microseconds};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = yield, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){interval, interval}, NULL);
}
