#include "io/measurement_files.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/checkpoint.h"
#include "io/history.h"
#include "io/text.h"
#include "lattice/loops.h"
#include "lattice/sources.h"
#include "measurements/correlators.h"
#include "measurements/flow.h"

enum { MAX_OLD_FILE_BYTES = 64 << 20 };

const char *measurement_name(measurement_type type)
{
    static const char *const names[] = {"CORRELATORS", "PIONNORM", "POLYAKOVLOOP",
                                        "ORIENTEDPLAQUETTES", "GRADIENTFLOW"};
    return names[type];
}

file_name measurement_history_file(const measurement_parameters *m)
{
    if (m->type == MEASURE_POLYAKOVLOOP)
        return file_name_of("polyakovloop_dir%d", m->axis);
    return file_name_of("%s", m->type == MEASURE_PIONNORM             ? "pion_norm.data"
                              : m->type == MEASURE_ORIENTEDPLAQUETTES ? "oriented_plaquettes.data"
                                                                      : "");
}

static const comm *ranks_of(const measurement_job *job)
{
    return field_lattice(job->links)->on.ranks;
}

static bool make_way(const measurement_job *job, const char *path, const char *text, failure *why)
{
    size_t length;
    char *old = file_read(ranks_of(job), path, MAX_OLD_FILE_BYTES, &length, why);
    const bool ok =
        old &&
        (strcmp(old, text) == 0 ||
         (job->online
              ? file_append(ranks_of(job), file_name_of("%s.dropped", path).text, old, why)
              : FAIL(why,
                     "%s exists with other contents; move it away, or measure in another folder",
                     path)));
    free(old);
    return ok;
}

/* A chain numbers its lines by trajectory, and so runs ahead of its configurations' numbers. */
static bool is_the_chains(const measurement_job *job, const char *path)
{
    return !job->online && file_exists(ranks_of(job), COUNTER_FILE) &&
           history_last(ranks_of(job), path) > job->number;
}

/* These two take over the text. */
static bool write_file(const measurement_job *job, file_name name, char *text, failure *why)
{
    const bool ok =
        (!file_exists(ranks_of(job), name.text) || make_way(job, name.text, text, why)) &&
        file_replace(ranks_of(job), name.text, text, why);
    free(text);
    return ok;
}

static bool append_line(const measurement_parameters *m, const measurement_job *job, char *line,
                        failure *why)
{
    const comm *ranks = ranks_of(job);
    const file_name name = measurement_history_file(m);
    const history_match match = job->online ? HISTORY_LACKS : history_find(ranks, name.text, line);
    bool ok = true;
    if (match == HISTORY_HAS_OTHER_LINE ||
        (match == HISTORY_LACKS && is_the_chains(job, name.text)))
        ok = FAIL(why, "%s holds other results; move it away, or measure in another folder",
                  name.text);
    else if (match == HISTORY_LACKS)
        ok = file_append(ranks, name.text, line, why);
    free(line);
    return ok;
}

/* The first `channels`, folded about the source. */
static char *correlator_text(const double *correlator, int extent, int channels)
{
    static const int tmlqcd_type[CORRELATOR_CHANNELS] = {1, 2, 6};
    char *text = NULL;
    for (int channel = 0; channel < channels; channel++)
        for (int n = 0; n <= extent / 2; n++)
            text_add(&text, "%d  1  %d  %e  %e\n", tmlqcd_type[channel], n,
                     correlator[CORRELATOR_CHANNELS * n + channel],
                     n % (extent / 2) == 0
                         ? 0
                         : correlator[CORRELATOR_CHANNELS * (extent - n) + channel]);
    return text;
}

static bool write_correlators(const measurement_parameters *m, const measurement_job *job,
                              int sample, const double *correlator, failure *why)
{
    const int extent = field_lattice(job->links)->extent.at[m->axis];
    if (m->type == MEASURE_CORRELATORS) {
        const file_name part = file_name_of(".%c%03d", m->all_slices ? 't' : 's', sample);
        return write_file(job,
                          file_name_of("onlinemeas%s.%06" PRId64,
                                       m->all_slices || m->samples > 1 ? part.text : "",
                                       job->number),
                          correlator_text(correlator, extent, CORRELATOR_CHANNELS), why);
    }
    if (!write_file(job, file_name_of("pionnormcorrelator_finiteT.%06" PRId64, job->number),
                    correlator_text(correlator, extent, 1), why))
        return false;
    double norm = 0;
    for (int n = 0; n < extent; n++)
        norm += correlator[CORRELATOR_CHANNELS * n + CHANNEL_PP] / extent;
    char *line = NULL;
    text_add(&line, "%" PRId64 "\t %.16e\n", job->number, norm);
    return append_line(m, job, line, why);
}

static bool all_finite(const double *value, int count)
{
    bool finite = true;
    for (int i = 0; i < count; i++)
        finite &= isfinite(value[i]) != 0;
    return finite;
}

static bool solve_once(double *correlator, const measurement_parameters *m, measurement_job *job,
                       slice_source source, failure *why)
{
    const lattice *lat = field_lattice(job->links);
    field *eta = field_new_spinor(lat, PARITY_BOTH);
    source_slice_noise(eta, job->stream->parameters.generator, job->input_seed, source);
    const solve_result result = correlators_measure(correlator, job->H, m, eta, source.slice);
    field_release(eta);
    job->at_floor |= result.at_floor;
    job->fell_back |= result.fell_back && result.converged;
    if (result.converged && all_finite(correlator, CORRELATOR_CHANNELS * lat->extent.at[m->axis]))
        return true;
    return FAIL(
        why, "the solve for %s number %" PRId64 " stopped at |r|^2 = %.2e after %d iterations; %s",
        measurement_name(m->type), job->number, result.residual2, result.iterations,
        isfinite(result.residual2) && !result.converged
            ? "raise MaxSolverIterations, in the first operator's block if there is one"
            : "the solution is not finite, so check the masses");
}

static bool solve(double *correlator, measurement_parameters m, measurement_job *job,
                  slice_source source, failure *why)
{
    if (solve_once(correlator, &m, job, source, why))
        return true;
    job->repeated = m.solver.in_double = true;
    job->unsound = !solve_once(correlator, &m, job, source, why);
    return !job->unsound;
}

static bool record_correlators(const measurement_parameters *m, measurement_job *job, failure *why)
{
    const lattice *lat = field_lattice(job->links);
    const int extent = lat->extent.at[m->axis];
    double *correlator = NEW(double, CORRELATOR_CHANNELS *extent);
    bool ok = true;
    measurement_parameters shared = *m;
    shared.solver.multigrid = multigrid_new(job->H, m->solver.wanted);
    shared.solver.solves_ahead = m->all_slices ? extent : m->samples;
    for (int i = 0; ok && shared.solver.solves_ahead > 0; i++, shared.solver.solves_ahead--) {
        slice_source source = {
            .axis = m->axis, .number = job->number, .sample = m->all_slices ? 0 : i};
        source.slice = m->all_slices ? i : source_choose_slice(job->stream, extent, source);
        ok = solve(correlator, shared, job, source, why) &&
             write_correlators(m, job, i, correlator, why);
    }
    multigrid_free(shared.solver.multigrid);
    free(correlator);
    return ok;
}

/* NULL if a number is not finite. */
static char *flow_text(const measurement_parameters *m, const measurement_job *job)
{
    int count;
    flow_point *points = flow_measure(&count, job->links, m->flow_step, m->flow_time);
    char *text = NULL;
    text_add(&text, "traj t P Eplaq Esym tsqEplaq tsqEsym Wsym Qsym\n");
    bool finite = true;
    for (const flow_point *p = points; p < points + count; p++) {
        finite &=
            isfinite(p->plaquette + p->plaquette_energy + p->clover_energy + p->w + p->charge) != 0;
        text_add(&text, "%06" PRId64 " %f %.12f %.12f %.12f %.12f %.12f %.12f %.12f \n",
                 job->number, p->t, p->plaquette, p->plaquette_energy, p->clover_energy,
                 p->t * p->t * p->plaquette_energy, p->t * p->t * p->clover_energy, p->w,
                 p->charge);
    }
    free(points);
    if (finite)
        return text;
    free(text);
    return NULL;
}

static bool record_flow(const measurement_parameters *m, measurement_job *job, failure *why)
{
    char *text = flow_text(m, job);
    job->repeated = !text;
    text = text ? text : flow_text(m, job);
    job->unsound = !text;
    return text ? write_file(job, file_name_of("gradflow.%06" PRId64, job->number), text, why)
                : FAIL(why, "%s number %" PRId64 " is not finite; lower its StepSize",
                       measurement_name(m->type), job->number);
}

bool measurement_record(const measurement_parameters *m, measurement_job *job, failure *why)
{
    char *line = NULL;
    switch (m->type) {
    case MEASURE_POLYAKOVLOOP: {
        const complex_factor loop = loops_polyakov(job->links, m->axis);
        text_add(&line, "%4" PRId64 "\t%2d\t%25.16e\t%25.16e\n", job->number, m->axis, loop.re,
                 loop.im);
        return append_line(m, job, line, why);
    }
    case MEASURE_ORIENTEDPLAQUETTES: {
        const loop_averages loops = loops_measure(job->links, false);
        text_add(&line, "%08" PRId64, job->number);
        for (int n = 0; n < PLANES; n++)
            text_add(&line, " %14.12f%s", loops.oriented[n], n + 1 < PLANES ? "" : "\n");
        return append_line(m, job, line, why);
    }
    case MEASURE_GRADIENTFLOW:
        return record_flow(m, job, why);
    default:
        return record_correlators(m, job, why);
    }
}
