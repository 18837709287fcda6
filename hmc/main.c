/* hmc_tm: gauge configurations by Hybrid Monte Carlo. */
#include <math.h>
#include <stdlib.h>

#include "hmc/attempt.h"
#include "hmc/intervals.h"
#include "hmc/report.h"
#include "hmc/reread.h"
#include "input/folder.h"

typedef struct {
    chain *c;
    report r;
    stop_watch *watch;
} job;

/* They come before the checkpoint, so that a job killed during one makes it again. */
static bool measure(chain *c, int64_t number, failure *why)
{
    const run_description *run = &c->p->run;
    measurement_job task = {c->links,      c->H, number, &c->state.stream, c->state.input_seed,
                            .online = true};
    for (const measurement_parameters *m = run->observable; m < run->observable + run->observables;
         m++)
        if (number % m->frequency == 0 && !program_measure(c->p, m, &task, why)) {
            if (task.unsound)
                chain_keep_failed_links(c, number, why);
            return false;
        }
    return true;
}

static bool save(job *j, failure *why)
{
    const double start = clock_seconds();
    char *line = report_kept_line(&j->r);
    const bool ok = chain_save(j->c, line, why);
    free(line);
    j->watch->longest_save = fmax(j->watch->longest_save, clock_seconds() - start);
    return ok;
}

/* Whatever WriteCheckpoints says, a run leaves a checkpoint when it ends or is stopped. */
static bool save_at_end(job *j, failure *why)
{
    const bool is_saved = j->r.done == 0 || j->c->saved_before == j->c->state.stream.trajectory;
    return (is_saved || save(j, why)) && chain_await_save(j->c, why);
}

static bool guard(job *j, failure *why)
{
    chain *c = j->c;
    failure excess;
    const bool ok = (!intervals_forget_outgrown(c) ||
                     (chain_set_action(c, &c->p->run, &excess) &&
                      report_change(&j->r, "the intervals are chosen anew", &excess))) &&
                    intervals_guard(c, &excess);
    return ok || (save_at_end(j, why) && FAIL(why, "%s", excess.text));
}

static trajectory_options options_for(const hmc_description *hmc, int64_t number)
{
    const int interval = hmc->reversibility_interval;
    return (trajectory_options){.always_accept = number < hmc->thermalisation,
                                .check_reversibility = interval && number % interval == 0,
                                .monitor_forces = hmc->monitor_forces};
}

/* A trajectory and all that follows it. */
static bool advance(job *j, reread_history *changes, failure *why)
{
    chain *c = j->c;
    const int64_t number = c->state.stream.trajectory;
    const trajectory_options options = options_for(&c->p->run.hmc, number);
    const double start = clock_seconds();
    trajectory_result result;
    const trajectory_outcome outcome = attempt_trajectory(c, j->watch, options, &result, why);
    if (outcome != TRAJECTORY_MADE)
        return outcome == TRAJECTORY_ABANDONED;

    const double seconds = clock_seconds() - start;
    if (!chain_await_save(c, why) || !report_trajectory(&j->r, &result, options, seconds, why) ||
        !measure(c, number, why) ||
        ((run_keeps(&c->p->run, number) || c->p->run.hmc.write_checkpoints) && !save(j, why)))
        return false;

    const bool changed = reread_apply(changes, c, j->r.done);
    return (!changed || report_change(&j->r, REREAD_FILE " is applied", why)) &&
           (!(result.accepted || changed) || guard(j, why));
}

static bool generate(chain *c, stop_watch *watch, failure *why)
{
    job j = {c, .watch = watch};
    reread_history changes = {0};
    bool ok = report_begin(&j.r, c, why) && guard(&j, why);
    while (ok && run_trajectories_left(&c->p->run, c->state.stream.trajectory, j.r.done) > 0 &&
           !stop_before_trajectory(watch)) {
        const double start = clock_seconds();
        ok = intervals_log(c, why) && advance(&j, &changes, why);
        watch->longest_step = fmax(watch->longest_step, clock_seconds() - start);
    }
    reread_release(&changes);
    return ok && save_at_end(&j, why) && report_end(&j.r, stop_reason_text(watch->reason), why);
}

static bool work(program *p, failure *why)
{
    stop_watch watch = stop_watch_begin(p);
    chain c;
    const bool ok = chain_start(&c, p, why) && generate(&c, &watch, why);
    return chain_end(&c, ok, why);
}

int main(int argc, char **argv)
{
    static const program_definition hmc_tm = {
        PROGRAM_HMC, "hmc_tm", "Generate gauge configurations by Hybrid Monte Carlo.", "hmc.input",
        work};
    return program_main(argc, argv, &hmc_tm);
}
