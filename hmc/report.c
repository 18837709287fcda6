#include "hmc/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "input/changes.h"
#include "input/folder.h"
#include "input/theory.h"
#include "io/text.h"
#include "solvers/zolotarev.h"

/* Takes over the text. */
static bool append(const report *r, const char *path, char *text, failure *why)
{
    const bool ok = file_append(r->c->p->ranks, path, text, why);
    free(text);
    return ok;
}

static bool append_parameters(const report *r, char *text, failure *why)
{
    return append(r, program_output(r->c->p, "para").text, text, why);
}

static bool has_rectangles(const report *r)
{
    return chain_gauge_action(chain_action_of(r->c)).c1 != 0;
}

static int64_t latest_trajectory(const report *r)
{
    return r->c->state.stream.trajectory - 1;
}

/* The trajectories of this job, made and to be made. */
static int planned(const report *r)
{
    return r->done + run_trajectories_left(&r->c->p->run, r->c->state.stream.trajectory, r->done);
}

static void add_quark(char **text, const char *before, dirac_parameters quark)
{
    text_add(text, "%skappa = %.12g, 2 kappa mu = %.12g", before, quark.kappa, quark.twist);
    if (quark.doublet)
        text_add(text, ", 2 kappa epsilon = %.12g", quark.splitting);
    if (quark.csw != 0 || quark.rho != 0)
        text_add(text, ", csw = %.12g, rho = %.12g", quark.csw, quark.rho);
}

static void add_approximation(char **text, const monomial_parameters *m)
{
    const approximation_parameters *a = &m->approximation;
    const bool is_rational = monomial_is_rational(m);
    if (m->type == MONOMIAL_RAT)
        text_add(text, "; factors %d to %d of", a->first, a->last);
    else
        text_add(text, is_rational ? "; corrects" : "; polynomial of");
    text_add(text, " degree %d on [%.10g, %.10g], error %.1e", a->degree, a->interval.min,
             a->interval.max,
             is_rational ? zolotarev_of(a->interval, a->degree).error
                         : polynomial_error(monomial_polynomial_goal(m)));
}

static void add_action(char **text, const report *r, const char *prefix)
{
    const theory simulated = theory_of(chain_action_of(r->c));
    char *lines = theory_text(&simulated, prefix);
    text_add(text, "%s", lines);
    free(lines);
    for (int i = 0; i < r->c->md->monomials; i++) {
        const monomial_parameters *m = &r->c->md->monomial[i]->parameters;
        text_add(text, "%smonomial %d %s on timescale %d: ", prefix, i, m->name, m->timescale);
        if (m->type == MONOMIAL_GAUGE)
            text_add(text, "beta = %.12g, c0 = %.12g, c1 = %.12g", m->gauge.beta,
                     1 - 8 * m->gauge.c1, m->gauge.c1);
        else
            add_quark(text, "", m->quark);
        if (m->gauge.anisotropy != 0)
            text_add(text, ", lambda = %.12g", m->gauge.anisotropy);
        if (monomial_has_denominator(m))
            add_quark(text, " over ", m->denominator);
        if (m->approximation.degree > 0)
            add_approximation(text, m);
        text_add(text, "\n");
    }
    const chain_algorithm algorithm = algorithm_of(&r->c->p->run.hmc);
    text_add(text, "%sintegrator: %s\n%ssolvers: %s\n", prefix, algorithm.integrator, prefix,
             algorithm.solvers);
    const random_parameters random = r->c->p->run.random;
    text_add(text, "%srandom numbers: %s, seed %" PRIu32 "\n", prefix,
             random.generator == RANDOM_RANLUX ? "RANLUX" : "Philox", random.seed);
    if (has_rectangles(r))
        text_add(text, "# Computed rectangle value: %14.12f.\n", chain_loops(r->c).rectangle);
    text_add(text, "# Computed plaquette value: %14.12f.\n", chain_loops(r->c).plaquette);
}

static char *history_header(const report *r)
{
    const gauge_action gauge = chain_gauge_action(chain_action_of(r->c));
    const dirac_parameters quark = chain_lightest_quark(chain_action_of(r->c), false);
    char *line = NULL;
    text_add(&line,
             "!!! Timestamp %ld, Nsave = %d, g_mu = %.12f, beta = %.12f, kappa = %.12f, C1 = %f",
             (long)time(NULL), r->c->p->run.nsave, quark.twist, gauge.beta, quark.kappa, gauge.c1);
    for (int level = 0; level < r->c->md->integrator.timescales; level++) {
        int monomials = 0;
        for (int i = 0; i < r->c->md->monomials; i++)
            monomials += r->c->md->monomial[i]->parameters.timescale == level;
        text_add(&line, ", n_int[%d] = %d", level, monomials);
    }
    text_add(&line, "\n");
    if (r->c->p->output_stem)
        text_add(&line, STEM_NOTE "%s\n", r->c->p->output_stem);
    return line;
}

/* On the screen and in both logs. */
static bool report_changes(const report *r, failure *why)
{
    char *log = NULL;
    for (char *rest = r->c->changes; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        program_say(r->c->p, 0, "note: %s\n", line);
        text_add(&log, "# before trajectory %" PRId64 " %s\n", r->c->state.stream.trajectory, line);
    }
    free(r->c->changes);
    r->c->changes = NULL;
    if (!log)
        return true;
    const bool logged = append_parameters(r, text_copy(log), why);
    return append(r, HISTORY_FILE, log, why) && logged;
}

bool report_begin(report *r, chain *c, failure *why)
{
    *r = (report){.c = c};
    if (!report_changes(r, why))
        return false;
    char *screen = NULL, *parameters = program_summary(c->p, "# ");
    add_action(&screen, r, "");
    program_say(c->p, 1, "%s\n%10s %15s %11s %9s %10s %10s %10s\n", screen, "trajectory",
                "plaquette", "dH", "", "acceptance", "time", "time left");
    free(screen);
    text_add(&parameters, "# hmc_tm, %s: Measurements = %d, NSave = %d, Tau = %.12g\n",
             date_now().text, planned(r), c->p->run.nsave, c->md->integrator.tau);
    add_action(&parameters, r, "# ");
    r->start = clock_seconds();
    return append_parameters(r, parameters, why) && append(r, HISTORY_FILE, history_header(r), why);
}

bool report_change(const report *r, const char *cause, failure *why)
{
    if (!report_changes(r, why))
        return false;
    const run_description *run = &r->c->p->run;
    char *heading = NULL, *screen = NULL, *parameters = NULL;
    text_add(&heading,
             "# %s before trajectory %" PRId64 ": Measurements = %d, NSave = %d, Tau = %.12g\n",
             cause, r->c->state.stream.trajectory,
             run->measurements < planned(r) ? run->measurements : planned(r), run->nsave,
             run->hmc.integrator.tau);
    add_action(&screen, r, "");
    program_say(r->c->p, 1, "%s%s", heading, screen);
    free(screen);
    text_add(&parameters, "%s", heading);
    add_action(&parameters, r, "# ");
    const bool logged = append_parameters(r, parameters, why);
    return append(r, HISTORY_FILE, heading, why) && logged;
}

static char *data_line(const report *r, const trajectory_result *result, double seconds)
{
    const loop_averages loops = chain_loops(r->c);
    char *line = NULL;
    text_add(&line, "%08" PRId64 " %14.12f %14.12f %e", latest_trajectory(r), loops.plaquette,
             result->dH, exp(-result->dH));
    for (int i = 0; i < r->c->md->monomials; i++) {
        const monomial *m = r->c->md->monomial[i];
        if (m->parameters.type != MONOMIAL_GAUGE && !m->parameters.written_as_doublet)
            text_add(&line, " %d %d", m->tally.action_iterations, m->tally.force_iterations);
    }
    text_add(&line, " %d %e", result->accepted, seconds);
    if (has_rectangles(r))
        text_add(&line, " %e", loops.rectangle);
    text_add(&line, "\n");
    return line;
}

static char *reversibility_line(const report *r, const trajectory_result *result)
{
    /* tmLQCD's measure of H, in which the gauge action has the other sign. */
    double H = result->start.kinetic;
    for (int i = 0; i < r->c->md->monomials; i++)
        H += (r->c->md->monomial[i]->parameters.type == MONOMIAL_GAUGE ? -1 : 1) *
             result->start.action[i];
    char *line = NULL;
    text_add(&line, "%08" PRId64 " ddh = %1.4e ddh/dh = %1.4e ddh/H = %1.4e ddU= %1.4e\n",
             latest_trajectory(r), result->reversed_dH, result->reversed_dH / result->dH,
             result->reversed_dH / H, result->reversed_distance / 3);
    return line;
}

static void show_forces(const report *r, const trajectory_result *result)
{
    for (int i = 0; i < r->c->md->monomials; i++) {
        const monomial_parameters *m = &r->c->md->monomial[i]->parameters;
        if (m->type != MONOMIAL_RATCOR)
            program_say(
                r->c->p, 0,
                "# squared force for monomial %s on timescale %d: aver: %1.2e, max: %1.2e\n",
                m->name, m->timescale, result->force[i].mean, result->force[i].largest);
    }
}

static void show(const report *r, const trajectory_result *result, double seconds)
{
    program *p = r->c->p;
    const double left = (clock_seconds() - r->start) / r->done * (planned(r) - r->done);
    program_say(p, 1, "%10" PRId64 " %15.12f %11.4g %9s %9.1f%% %10s %10s\n", latest_trajectory(r),
                chain_loops(r->c).plaquette, result->dH, result->accepted ? "accepted" : "rejected",
                100.0 * r->accepted / r->done, duration_format(seconds).text,
                duration_format(left).text);
    for (int i = 0; i < r->c->md->monomials; i++) {
        const monomial *m = r->c->md->monomial[i];
        program_say(p, 2, "%12d %s: dS = %.8g; iterations: %d for the action, %d for the force%s\n",
                    i, m->parameters.name, result->end.action[i] - result->start.action[i],
                    m->tally.action_iterations, m->tally.force_iterations,
                    m->tally.solves_by_multigrid ? ", with the multigrid" : "");
        program_note_solves(p, m->parameters.name, m->tally.solves_at_floor,
                            m->tally.solves_fallen_back);
    }
}

bool report_trajectory(report *r, const trajectory_result *result, trajectory_options options,
                       double seconds, failure *why)
{
    r->done++;
    r->accepted += result->accepted;
    if (options.monitor_forces)
        show_forces(r, result);
    show(r, result, seconds);
    return (!options.check_reversibility ||
            append(r, REVERSIBILITY_FILE, reversibility_line(r, result), why)) &&
           append(r, r->c->data_file.text, data_line(r, result, seconds), why);
}

char *report_kept_line(const report *r)
{
    const run_description *run = &r->c->p->run;
    char *line = NULL;
    text_add(&line,
             "%04d, measurement %d of %d, Nsave = %d, Plaquette = %e, trajectory nr = %" PRId64
             "\n",
             r->c->state.store, r->done - 1, planned(r), run->nsave, chain_loops(r->c).plaquette,
             latest_trajectory(r));
    return line;
}

bool report_end(const report *r, const char *early_because, failure *why)
{
    const program *p = r->c->p;
    const int64_t next = r->c->state.stream.trajectory;
    char *line = NULL;
    if (early_because) {
        text_add(&line, "# The job stops before trajectory %" PRId64 ", since %s.\n", next,
                 early_because);
        program_say(p, 0, "note: the job stops before trajectory %" PRId64 ", since %s%s\n", next,
                    early_because, r->done ? "" : "; it has made none");
    } else if (next >= p->run.hmc.total) {
        program_say(p, r->done > 0,
                    "the chain is complete with %" PRId64
                    " trajectories; raise TotalTrajectories to go on\n",
                    next);
    }
    text_add(&line, "# Acceptance rate was %3.2f percent, %d out of %d trajectories accepted.\n",
             r->done ? 100.0 * r->accepted / r->done : 0, r->accepted, r->done);
    return append_parameters(r, line, why);
}
