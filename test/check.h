/* test/check.h: cmocka, and a fixture that owns what it hands out. */
#ifndef TEST_CHECK_H
#define TEST_CHECK_H

#include <complex.h>
#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "integrators/dynamics.h"
#include "io/files.h"
#include "lattice/linear.h"
#include "lattice/random.h"
#include "operators/dirac.h"

#define ROWS(table) (sizeof(table) / sizeof *(table))

/* Prints both numbers; fails on NaN. */
#define assert_below(value, bound) check_below(value, bound, #value, __FILE__, __LINE__)
void check_below(double value, double bound, const char *what, const char *file, int line);

/* Equal as doubles, with no tolerance. */
#define assert_exactly(value, expected) assert_below(fabs((value) - (expected)), 0)

/* For a call that describes its failure in `why`. */
#define assert_succeeds(call, why) check_outcome(call, &(why), NULL, __FILE__, __LINE__)
#define assert_refused(call, why, cause) check_outcome(call, &(why), cause, __FILE__, __LINE__)
void check_outcome(bool ok, const failure *why, const char *cause, const char *file, int line);

/* The state of a test. It starts on a 4x6x8x10 lattice, so that a swapped direction shows, with
 * one thread and the same seed every time. */
typedef struct {
    machine on;
    precision_type precision;
    coordinates grid;
    random_stream stream;
    int draws;

    const lattice *lat;
    field *links;             /* random */
    boundary_phases boundary; /* different along each axis */
    hopping *H;

    struct possession *owned;
} fixture;

/* For a test that makes fixtures of its own, from `on`, `precision` and `grid`. */
void fixture_open(fixture *f, coordinates extent);
void fixture_close(fixture *f);

/* Each replaces members of the fixture. What was handed out before stays valid. */
void fixture_set_lattice(fixture *f, coordinates extent);
void fixture_set_boundary(fixture *f, boundary_phases boundary);

/* Returns the object. Objects are released in reverse order, even if the test fails. */
void *fixture_own(fixture *f, void *object, void (*release)(void *object));
void *fixture_memory(fixture *f, size_t count, size_t size); /* zeroed */

/* Spinors in the fixture's precision: with undefined contents, or with fresh noise. */
field *fixture_spinor(fixture *f, parity_type parity);
field *fixture_gaussian(fixture *f, parity_type parity);
field *fixture_gaussian_flavours(fixture *f, parity_type parity, int flavours);
field *fixture_gaussian_for(fixture *f, dirac_parameters quark);

field *fixture_field(fixture *f, field_shape shape);
field *fixture_copy(fixture *f, const field *original);
field *fixture_momenta(fixture *f); /* Gaussian */

/* On the fixture's links and boundary. */
monomial *fixture_monomial(fixture *f, monomial_parameters parameters);
dynamics *fixture_dynamics(fixture *f, const monomial_parameters *monomials, int count,
                           integrator_parameters integrator);

/* A new, empty folder, the same on all ranks. */
const char *fixture_folder(fixture *f);

typedef enum {
    CHECK_ONCE,           /* on the check_default_isa, in double precision */
    CHECK_EACH_ISA,       /* on each that the processor has, in double precision */
    CHECK_EACH_PRECISION, /* on each, in each precision */
    CHECK_BELOW_DOUBLE    /* the same without double */
} check_scope;

typedef struct {
    const char *name;
    CMUnitTestFunction run; /* *state is a fixture */
    check_scope scope;
} check_test;

// clang-format off
#define ONCE(test) {#test, test, CHECK_ONCE}
#define EACH_ISA(test) {#test, test, CHECK_EACH_ISA}
#define EACH_PRECISION(test) {#test, test, CHECK_EACH_PRECISION}
#define BELOW_DOUBLE(test) {#test, test, CHECK_BELOW_DOUBLE}
// clang-format on

/* field_get_sites for a field of any precision. */
void check_get_sites(const field *from, site_consumer *consume, void *context);

/* That of MAXTWIST_ARCH, or else the processor's fastest. */
instruction_set check_default_isa(comm *ranks);

/* With one thread, if the tests run on it: on the one that MAXTWIST_ARCH names, and otherwise on
 * every instruction set that the processor has. */
bool check_open_machine(machine *on, instruction_set isa, instruction_set chosen, comm *ranks);

/* MPICH waits by spinning, so with more ranks than processors each message costs a time slice.
 * Giving up the processor at this interval shortens the slices; 0 stops it. A GPU's driver
 * is spared the signals. */
void check_yield_every(int microseconds);

/* The whole of a test program on one rank; returns its exit status. The argument --kernels leaves
 * out the tests that run ONCE. */
int check_run(int argc, char **argv, const check_test *tests, size_t count);

#endif
