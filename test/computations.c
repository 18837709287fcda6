#include "test/computations.h"

#include <stdlib.h>
#include <string.h>

#include "integrators/trajectory.h"
#include "io/gauge_file.h"
#include "lattice/sources.h"
#include "measurements/correlators.h"
#include "measurements/flow.h"
#include "solvers/solver.h"
#include "test/galerkin.h"

static void hops(fixture *f, observer *o)
{
    for (f->precision = 0; f->precision < PRECISIONS; f->precision++) {
        const field *in = fixture_gaussian_flavours(f, PARITY_BOTH, 2);
        field *out = fixture_copy(f, in);
        double norm2;
        hopping_apply(f->H, out, in,
                      (hop_terms){.on_hop = chiral_twist(0.3, 0.1), .norm2 = &norm2});
        o->field(o, out);
        o->number(o, norm2);
    }
}

static void sums(fixture *f, observer *o)
{
    for (f->precision = 0; f->precision < PRECISIONS; f->precision++) {
        field *x = fixture_gaussian(f, PARITY_ODD), *y = fixture_gaussian(f, PARITY_ODD);
        const double complex product =
            field_dot(x, y) / field_norm2(x); /* the scale of its error */
        o->number(o, creal(product));
        o->number(o, cimag(product));
        o->number(o, field_axpy_norm2(y, 0.3, x));
    }
}

static void both_generators(fixture *f, observer *o)
{
    for (int generator = RANDOM_PHILOX; generator <= RANDOM_RANLUX; generator++) {
        f->stream = random_start((random_parameters){generator, 123456, 1}, 5);
        random_links(f->links, &f->stream, PURPOSE_HOT_START);
        o->field(o, f->links);
        o->field(o, fixture_gaussian(f, PARITY_ODD));
        o->field(o, fixture_gaussian(f, PARITY_BOTH));
        o->field(o, fixture_momenta(f));
        o->number(o, random_uniform(&f->stream, PURPOSE_ACCEPTANCE));
    }
}

/* The quark is heavy, to save messages, but six digits take more than one run in 16 bits. */
static void a_mixed_precision_solve(fixture *f, observer *o)
{
    field *psi = fixture_spinor(f, PARITY_BOTH);
    const solve_result result =
        solver_propagate(f->H, (dirac_parameters){0.04, 0.3, .even_odd = true}, psi,
                         fixture_gaussian(f, PARITY_BOTH),
                         (solver_parameters){SOLVER_CG, 1e-12, true, .max_iterations = 100});
    o->failed |= !result.converged || result.fell_back;
    o->field(o, psi);
    o->bytes(o, &result.residual2, sizeof result.residual2);
    o->bytes(o, &result.iterations, sizeof result.iterations);
}

static void loops_and_their_force(fixture *f, observer *o)
{
    field *force = fixture_momenta(f);
    loops_add_force(force, 0.1, (gauge_action){1.9, -0.331, 0.1}, f->links);
    o->field(o, force);
    const loop_averages loops = loops_measure(f->links, true);
    o->number(o, loops.plaquette);
    o->number(o, loops.rectangle);
}

static void a_trajectory_with_fermions(fixture *f, observer *o)
{
    const solver_parameters how = {SOLVER_CG, 1e-5, true, .max_iterations = 100};
    const monomial_parameters monomials[] = {
        {MONOMIAL_GAUGE, "gauge", 0, .gauge = {5.7, 0, 0}},
        {MONOMIAL_DETRATIO, "ratio", 1, .quark = {0.04, 0.3, .even_odd = true},
         .denominator = {0.03, 0.6, .even_odd = true}, .heatbath = how, .force = how,
         .acceptance = how, .history = 1}};
    const timescale_parameters leap = {SCHEME_LEAPFROG, 1, 0};
    dynamics *md = fixture_dynamics(f, monomials, 2, (integrator_parameters){0.1, 2, {leap, leap}});
    trajectory_result result;
    failure why;
    o->failed |=
        !trajectory_run(md, &f->stream, (trajectory_options){.always_accept = true}, &result, &why);
    o->field(o, f->links);
    o->number(o, result.dH);
}

static void see_operator_and_forces(fixture *f, observer *o, dirac_parameters quark)
{
    const dirac Q = dirac_q(f->H, quark);
    const field *left = fixture_gaussian_for(f, quark), *right = fixture_gaussian_for(f, quark);
    field *force = fixture_momenta(f);
    dirac_force sum = {.H = Q.H, .force = force};
    dirac_force_add(&sum, Q.parameters, 0.3, left, right);
    dirac_force_add_even_log_det(&sum, Q.parameters, -0.7);
    dirac_force_finish(&sum);
    o->field(o, force);
    o->number(o, dirac_even_log_det(&Q));
    for (f->precision = 0; f->precision < PRECISIONS; f->precision++) {
        field *out = fixture_gaussian_for(f, quark);
        linop_apply(&Q.op, out, fixture_gaussian_for(f, quark));
        o->field(o, out);
    }
}

static void the_clover_operator_and_its_forces(fixture *f, observer *o)
{
    see_operator_and_forces(f, o, (dirac_parameters){0.137, -0.21, true, 1.3, .rho = 0.1});
}

static void the_clover_doublet_and_its_forces(fixture *f, observer *o)
{
    see_operator_and_forces(f, o, (dirac_parameters){0.137, -0.21, true, 1.3, 0, true, 0.15});
}

/* Its blocks fit each way to split the lattice in two. */
static void the_multigrid(fixture *f, observer *o)
{
    fixture_set_lattice(f, (coordinates){{8, 4, 4, 8}});
    const dirac_parameters quark = {0.12, 0.2, .csw = 1.3};
    const multigrid_parameters wanted = {3, {{2, 2, 2, 2}}, .vectors = 6, .setup_rounds = 1};
    field *eta = fixture_gaussian(f, PARITY_BOTH), *psi = fixture_copy(f, eta);
    const solve_result result = solver_propagate(
        f->H, quark, psi, eta,
        (solver_parameters){SOLVER_MULTIGRID_FGMRES, 1e-3, true, 100, .wanted = wanted});
    o->failed |= !result.converged || !result.by_multigrid || result.fell_back;
    o->field(o, psi);

    f->precision = PRECISION_SINGLE;
    const multigrid_plan plan = multigrid_plan_for(f->lat, wanted);
    const coarse_defects defects = coarse_defects_of(f, fixture_hierarchy(f, plan, quark), quark);
    const double bound = 16 * precision_epsilon(f->precision);
    o->failed |= !(plan.levels == 3 && defects.galerkin < bound && defects.gamma5 < bound);
    o->bytes(o, &defects.galerkin, sizeof defects.galerkin);
}

/* On the smallest lattice that has them. */
static void smoothing_by_domains(fixture *f, observer *o)
{
    fixture_set_lattice(f, (coordinates){{16, 16, 16, 16}});
    f->precision = HIERARCHY_PRECISION;
    const dirac D = dirac_d(f->H, (dirac_parameters){0.15, 0.1, .even_odd = true});
    field *x = fixture_gaussian(f, PARITY_ODD);
    domains *d = domains_new(f->lat);
    dirac_relax(&D, x, fixture_copy(f, x), d, (schwarz_effort){1, 2});
    domains_free(d);
    o->field(o, x);
}

static void polyakov_loops(fixture *f, observer *o)
{
    for (int axis = 0; axis < AXES; axis++) {
        const complex_factor loop = loops_polyakov(f->links, axis);
        o->number(o, loop.re);
        o->number(o, loop.im);
    }
}

static void the_flow(fixture *f, observer *o)
{
    int count;
    const flow_point *point = fixture_own(f, flow_measure(&count, f->links, 0.02, 0.02), free);
    o->number(o, count);
    o->number(o, point->plaquette);
    o->number(o, point->clover_energy);
    o->number(o, point->w);
    o->number(o, point->charge);
}

static void correlators_from_both_generators(fixture *f, observer *o)
{
    field *eta = fixture_spinor(f, PARITY_BOTH);
    for (int generator = RANDOM_PHILOX; generator <= RANDOM_RANLUX; generator++) {
        measurement_parameters m = {.quark = {0.04, 0.3, true, .csw = 1.3},
                                    .solver = {SOLVER_CG, 1e-5, true, .max_iterations = 100}};
        random_stream stream = random_start((random_parameters){generator, 123456, 1}, 5);
        for (m.axis = AXIS_T; m.axis < AXES; m.axis += AXES - 1) { /* t and z */
            const int extent = f->lat->extent.at[m.axis];
            slice_source source = {.axis = m.axis, .number = 5, .sample = 1};
            source.slice = source_choose_slice(&stream, extent, source);
            source_slice_noise(eta, generator, 123456, source);
            o->field(o, eta);
            double *correlator = fixture_memory(f, extent, CORRELATOR_CHANNELS * sizeof(double));
            o->failed |= !correlators_measure(correlator, f->H, &m, eta, source.slice).converged;
            for (int i = 0; i < CORRELATOR_CHANNELS * extent; i++)
                o->number(o, correlator[i]);
        }
    }
}

static void release_payload(void *p)
{
    payload_release(p);
}

typedef struct {
    const char *bytes;
    size_t length;
} file_contents;

static file_contents bytes_in(fixture *f, observer *o, const char *path)
{
    size_t length;
    failure why;
    char *bytes = fixture_own(f, file_read(f->on.ranks, path, 2 << 20, &length, &why), free);
    o->failed |= !bytes;
    return bytes ? (file_contents){bytes, length} : (file_contents){"", 0};
}

/* No record has a date. The box leaves some ranks with fewer sites than others, or with none. */
static file_contents write_and_read(fixture *f, observer *o, const char *path)
{
    const region box = {{{1, 0, 1, 2}}, {{1, 5, 2, 3}}};
    payload *part = fixture_own(f, fixture_memory(f, 1, sizeof *part), release_payload);
    *part = payload_new(f->lat, &box, 2, (number_format){.bits = 32});
    const size_t part_bytes = file_box_sites(part->box.local) * part->box.site_bytes;
    memset(part->bytes, 7, part_bytes);

    failure why;
    lime_file *file = lime_open(f->on.ranks, path, FILE_WRITE);
    lime_write_text(file, "empty", LIME_BEGIN, "%s", "");
    lime_write_box(file, "box", LIME_INSIDE, part->bytes, part->box);
    scidac_write(file, ILDG_DATA, LIME_INSIDE, payload_of_links(f->links, 64));
    lime_write_text(file, "padded", LIME_ALONE, "odd");
    o->failed |= !lime_close(file, &why);

    memset(part->bytes, 0, part_bytes);
    field_zero(f->links);
    file = lime_open(f->on.ranks, path, FILE_READ);
    const char *text = lime_text_of(file, "padded");
    o->failed |= !text || strcmp(text, "odd") != 0;
    lime_read_box(file, lime_find(file, "box", NULL), part->bytes, part->box);
    for (size_t i = 0; i < part_bytes; i++)
        o->failed |= part->bytes[i] != 7;
    o->failed |= !lime_close(file, &why);

    gauge_header header;
    o->failed |= !gauge_file_read(f->links, &header, path, &why) || !header.data.verified;
    gauge_header_release(&header);
    return bytes_in(f, o, path);
}

/* c-lime and LEMON are among them where configure has found them. */
static void a_file_through_each_record_layer(fixture *f, observer *o)
{
    const file_name path = file_name_of("%s/links", fixture_folder(f));
    const file_contents built_in = write_and_read(f, o, path.text);
    for (const record_layer *layer = record_layers + 1; layer->name; layer++) {
        setenv("MAXTWIST_LIME", layer->name, true);
        const file_contents other = write_and_read(f, o, path.text);
        o->failed |= other.length != built_in.length ||
                     memcmp(other.bytes, built_in.bytes, other.length) != 0;
        unsetenv("MAXTWIST_LIME");
    }
    o->bytes(o, built_in.bytes, built_in.length);
    o->field(o, f->links);
}

/* With an odd local extent in z, openQCD's file is written on another partition. */
static void nersc_and_openqcd_files(fixture *f, observer *o)
{
    const file_name path = file_name_of("%s/links", fixture_folder(f));
    field *links = f->links;
    failure why;
    for (gauge_format format = GAUGE_NERSC; format <= GAUGE_OPENQCD; format++) {
        const gauge_contents contents = {64, .format = format};
        fixture writer = {.on = f->on, .grid.at[AXIS_Z] = f->lat->local.at[AXIS_Z] % 2};
        writer.grid = writer.grid.at[AXIS_Z] ? writer.grid : f->grid;
        fixture_open(&writer, f->lat->extent);
        o->failed |= !gauge_file_write(writer.links, contents, path.text, &why);
        fixture_close(&writer);

        gauge_header header;
        field_zero(links);
        o->failed |= !gauge_file_read(links, &header, path.text, &why);
        gauge_header_release(&header);
        o->field(o, links);
    }
    const file_contents last = bytes_in(f, o, path.text);
    o->bytes(o, last.bytes, last.length);
}

// clang-format off
#define COMPUTATION(work, ...) {#work, work, __VA_ARGS__}
// clang-format on
const computation computations[COMPUTATIONS] = {
    COMPUTATION(hops, .accuracy = 0),
    COMPUTATION(sums, .accuracy = 0),
    COMPUTATION(both_generators, .accuracy = 0),
    COMPUTATION(a_mixed_precision_solve, .accuracy = 1e-6),
    COMPUTATION(loops_and_their_force, .accuracy = 0),
    COMPUTATION(a_trajectory_with_fermions, .accuracy = 3e-3),
    COMPUTATION(the_clover_operator_and_its_forces, .accuracy = 0),
    COMPUTATION(the_clover_doublet_and_its_forces, .accuracy = 0),
    COMPUTATION(the_multigrid, .accuracy = 3e-2, .most_ranks = 2),
    COMPUTATION(smoothing_by_domains, .accuracy = 0, .most_ranks = 2),
    COMPUTATION(polyakov_loops, .accuracy = 0),
    COMPUTATION(the_flow, .accuracy = 0),
    COMPUTATION(correlators_from_both_generators, .accuracy = 3e-3),
    COMPUTATION(a_file_through_each_record_layer, .accuracy = 0),
    COMPUTATION(nersc_and_openqcd_files, .accuracy = 0),
};
