#include "invert/propagator.h"

#include <stdlib.h>

#include "io/propagator_file.h"
#include "io/text.h"
#include "lattice/linear.h"
#include "lattice/sources.h"
#include "solvers/solver.h"

int propagator_solves(const operator_description *op)
{
    return op->add_down ? 2 : 1;
}

/* tmLQCD's name. Where operators would share it, their number follows the stem. */
static file_name name_of(const program *p, const propagator_job *job)
{
    const invert_description *invert = &p->run.invert;
    int writers = 0;
    for (int i = 0; i < invert->operators; i++)
        writers += invert->op[i].write;
    return file_name_of("%s%s.%04d.%0*d%s.inverted", invert->propagator_stem,
                        writers > 1 ? file_name_of(".%02d", job->op).text : "", job->configuration,
                        p->lat->extent.at[AXIS_T] > 99 ? 3 : 2, invert->name_slice,
                        invert->split ? file_name_of(".%02d", job->first_index).text : "");
}

/* The solver is left out: it changes the solution only within the precision. */
static char *recipe_of(const program *p, const propagator_job *job)
{
    const operator_description *op = &p->run.invert.op[job->op];
    const double *theta = p->run.boundary.theta;
    const int *source = p->run.invert.source.at;
    char *text = NULL;
    text_add(&text,
             "gauge checksum = %08x %08x\nKappa = %.17g\n2KappaMu = %.17g\nCSW = %.17g\n"
             "AddDownPropagator = %s\nTheta t x y z = %.17g %.17g %.17g %.17g\n"
             "point source t x y z = %d %d %d %d\nIndices = %d-%d\n"
             "SolverPrecision = %.17g %s\nPropagatorPrecision = %d\n",
             job->gauge->data.checksum.a, job->gauge->data.checksum.b, op->quark.kappa,
             op->quark.twist, op->quark.csw, op->add_down ? "yes" : "no", theta[0], theta[1],
             theta[2], theta[3], source[0], source[1], source[2], source[3], job->first_index,
             job->last_index, op->solver.squared_tolerance,
             op->solver.relative ? "relative" : "absolute", op->write_bits);
    return text;
}

void propagator_show_heading(const program *p)
{
    program_say(p, 1, "\n%13s %8s %5s %11s %10s %10s %10s %10s\n", "configuration", "operator",
                "index", "2 kappa mu", "iterations", "|r|^2", "time", "time left");
}

/* psi = 2 kappa D^-1 eta, the normalisation of the files. */
static bool solve_column(program *p, const propagator_job *job, int index, bool down, field *psi,
                         inverter_info *info, progress *so_far, failure *why)
{
    const operator_description *op = &p->run.invert.op[job->op];
    dirac_parameters quark = op->quark;
    quark.twist *= down ? -1 : 1;

    const double start = clock_seconds();
    field *eta = field_borrow(psi);
    source_point(eta, p->run.invert.source, index);
    const solve_result result = solver_propagate(job->H, quark, psi, eta, op->solver);
    field_release(eta);
    field_scale(psi, 2 * quark.kappa, psi);
    *info = (inverter_info){solver_name(result.fell_back ? SOLVER_CG : op->solver.method),
                            result.residual2, quark.kappa, quark.twist / (2 * quark.kappa),
                            result.iterations};

    const double seconds = clock_seconds() - start;
    time_table_add(&p->times, start, "operator %d: solves", job->op);
    so_far->seconds += seconds;
    const double left =
        so_far->seconds / (double)++so_far->timed * (double)(so_far->total - ++so_far->settled);
    program_say(p, 1, "%13d %8d %5d %11.6g %10d %10.2e %10s %10s\n", job->configuration, job->op,
                index, quark.twist, result.iterations, result.residual2,
                duration_format(seconds).text, duration_format(left).text);
    program_note_solves(p, file_name_of("operator %d", job->op).text, result.at_floor,
                        result.fell_back && result.converged);
    return result.converged ||
           FAIL(why,
                "%s is not written: index %d stopped at |r|^2 = %.2e after %d iterations; raise "
                "MaxSolverIterations, or check the masses",
                name_of(p, job).text, index, result.residual2, result.iterations);
}

/* The writer may be NULL. */
static bool solve_columns(program *p, const propagator_job *job, field *psi,
                          propagator_writer *writer, progress *so_far, failure *why)
{
    for (int index = job->first_index; index <= job->last_index; index++)
        for (int down = 0; down < propagator_solves(&p->run.invert.op[job->op]); down++) {
            inverter_info info;
            if (writer && !lime_ok(writer->file))
                return true; /* closing the file reports why */
            if (!solve_column(p, job, index, down, psi, &info, so_far, why))
                return false;
            if (!writer)
                continue;
            const double start = clock_seconds();
            propagator_add(writer, psi, index == job->first_index ? &info : NULL);
            time_table_add(&p->times, start, "writing propagators");
        }
    return true;
}

static bool make_file(program *p, const propagator_job *job, field *psi, const char *recipe,
                      progress *so_far, failure *why)
{
    const file_name name = name_of(p, job);
    if (file_exists(p->ranks, name.text)) {
        if (!propagator_matches(psi, name.text, recipe, why))
            return FAIL(why, "%s; move it away, or change PropagatorFilename", why->text);
        program_say(p, 1, "%s is there already\n", name.text);
        return true;
    }

    propagator_writer writer =
        propagator_begin(p->lat, name.text, job->gauge, p->run.invert.op[job->op].write_bits);
    if (solve_columns(p, job, psi, &writer, so_far, why))
        return propagator_finish(&writer, recipe, why);
    propagator_abandon(&writer);
    return false;
}

bool propagator_make(program *p, const propagator_job *job, progress *so_far, failure *why)
{
    const operator_description *op = &p->run.invert.op[job->op];
    const int64_t settled =
        so_far->settled + (job->last_index - job->first_index + 1) * propagator_solves(op);
    field *psi = field_new_spinor(p->lat, PARITY_BOTH);
    char *recipe = recipe_of(p, job);
    const bool ok = op->write ? make_file(p, job, psi, recipe, so_far, why)
                              : solve_columns(p, job, psi, NULL, so_far, why);
    free(recipe);
    field_release(psi);
    so_far->settled = settled;
    return ok;
}
