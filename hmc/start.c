/* Where a run begins. */
#include "hmc/chain.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "hmc/intervals.h"
#include "input/position.h"
#include "io/history.h"
#include "lattice/links.h"
#include "operators/dirac.h"

static chain_state state_from_input(const run_description *run, int store, int64_t trajectory)
{
    return (chain_state){store, run->random.seed, random_start(run->random, trajectory)};
}

/* More than rounding to 32 bits leaves. Such links would offset dH until a trajectory is accepted,
 * which on a large lattice is never. */
static const double harmless_off_group = 1e-6;

static void project_start_links(chain *c)
{
    if (links_count_off_group(c->links, harmless_off_group) > 0) {
        program_say(c->p, 0, "note: the links of %s are projected onto SU(3)\n",
                    c->p->run.gauge_file);
        links_reunitarise(c->links);
    }
}

/* tmLQCD tests some polynomials at start-up, on noise from the chain's stream. */
static void skip_test_noise(chain *c)
{
    const hmc_description *hmc = &c->p->run.hmc;
    field *noise =
        dirac_new_field(c->p->lat, (dirac_parameters){.even_odd = true, .doublet = true});
    for (int i = 0; i < hmc->monomials; i++)
        if (hmc->monomial[i].written_as_doublet)
            random_spinor(noise, &c->state.stream, PURPOSE_FIRST_MONOMIAL);
    field_release(noise);
}

static void begin(chain *c)
{
    const start_condition start = c->p->run.hmc.start;
    if (start == START_COLD)
        links_set_unit(c->links);
    else if (start == START_HOT)
        random_links(c->links, &c->state.stream, PURPOSE_HOT_START);
    else
        project_start_links(c);
    skip_test_noise(c);
}

static void resume(chain *c, const chain_position *at)
{
    c->saved_before = at->counter.trajectory;
    if (!at->has_state) {
        skip_test_noise(c);
        return;
    }
    c->state.stream = random_restart(c->p->run.random, at->counter.trajectory);
    if (position_is_renumbered(at))
        return;
    c->saved_in = at->source;
    c->chosen = at->record.chosen;
    if (position_has_generator(at, c->p->run.random))
        c->state.stream = at->state.stream;
}

static bool drop(const chain *c, const char *path, failure *why)
{
    if (!file_exists(c->p->ranks, path))
        return true;
    file_name dropped = file_name_of("%s.dropped", path);
    for (int copy = 2; file_exists(c->p->ranks, dropped.text); copy++)
        dropped = file_name_of("%s.dropped.%d", path, copy);
    program_say(c->p, 0, "note: %s is moved to %s\n", path, dropped.text);
    return file_move(c->p->ranks, path, dropped.text, why);
}

/* Bring nstore_counter level with the position, and move away the files that will be made again. */
static bool settle(const chain *c, const chain_position *at, failure *why)
{
    const comm *ranks = c->p->ranks;
    for (int store = at->counter.store; position_went_back(at) && store < at->found.store; store++)
        if (!drop(c, checkpoint_numbered_name(store).text, why))
            return false;
    if (position_went_back(at) && strcmp(at->found.gauge_file.text, CHECKPOINT_FILE) == 0 &&
        !drop(c, CHECKPOINT_FILE, why))
        return false;
    if (position_is_renumbered(at) && !file_exists(ranks, HISTORY_FILE) &&
        !file_replace(ranks, HISTORY_FILE, position_renumbering(at).text, why))
        return false;
    if (!store_counter_write(ranks, &at->counter, why))
        return false;

    /* What a job left behind that ended while it saved. */
    const int64_t next = at->counter.trajectory, counted = at->found.trajectory;
    file_remove(ranks, file_draft_name(PREVIOUS_FILE).text);
    if (next > 0)
        file_remove(ranks, checkpoint_exact_name(counted < next ? counted : next - 1).text);
    return true;
}

static bool rewind_history(const chain *c, const char *path, int64_t next, failure *why)
{
    bool dropped;
    if (!history_rewind(c->p->ranks, path, next, &dropped, why))
        return false;
    if (dropped)
        program_say(c->p, 0,
                    "note: the lines of %s after the checkpoint were moved to %s.dropped\n", path,
                    path);
    return true;
}

static void warn_of_gap(const chain *c)
{
    const char *path = c->data_file.text;
    const int64_t next = c->state.stream.trajectory, last = history_last(c->p->ranks, path);
    if (last < next - 1 && file_exists(c->p->ranks, path))
        program_say(c->p, 0,
                    "warning: %s lacks trajectories %" PRId64 " to %" PRId64
                    ", which come before the checkpoint and are not made again\n",
                    path, last + 1, next - 1);
}

static bool rewind_histories(const chain *c, failure *why)
{
    const run_description *run = &c->p->run;
    const int64_t next = c->state.stream.trajectory;
    bool ok = rewind_history(c, c->data_file.text, next, why) &&
              rewind_history(c, REVERSIBILITY_FILE, next, why);
    for (int i = 0; ok && i < run->observables; i++)
        ok = rewind_history(c, measurement_history_file(&run->observable[i]).text, next, why);
    for (int i = 0; ok && i < run->hmc.monomials; i++)
        if (run->hmc.approximation[i].log_frequency > 0)
            ok = rewind_history(c, intervals_log_file(i).text, next - 1, why);
    return ok;
}

/* A new chain will replace a conf.save that it did not write, such as its own start. */
static bool keep_foreign_checkpoint(const chain *c, failure *why)
{
    file_name kept;
    if (!file_exists(c->p->ranks, CHECKPOINT_FILE))
        return true;
    if (!file_keep(c->p->ranks, CHECKPOINT_FILE, &kept, why))
        return FAIL(why, "%s; give it another name", why->text);
    program_say(c->p, 0, "note: the " CHECKPOINT_FILE " that was here is kept as %s\n", kept.text);
    return true;
}

bool chain_start(chain *c, program *p, failure *why)
{
    *c = (chain){.p = p,
                 .links = field_new_links(p->lat),
                 .data_file = program_output(p, "data"),
                 .saved_before = -1,
                 .writer = writer_new(p->lat)};
    chain_position at = {0};
    const bool may_start =
        lock_take(&c->lock, p->ranks, why) && position_find(&at, p, c->links, why);
    c->changes = at.changes;
    if (!may_start)
        return false;
    c->state = state_from_input(&p->run, at.counter.store, at.counter.trajectory);
    if (store_counter_names_links(&at.counter))
        resume(c, &at);
    else
        begin(c);
    if (!chain_set_action(c, &p->run, why))
        return false;

    warn_of_gap(c);
    const bool is_new = at.counter.trajectory == 0 || position_is_renumbered(&at);
    return (!is_new || keep_foreign_checkpoint(c, why)) && settle(c, &at, why) &&
           rewind_histories(c, why);
}

bool chain_end(chain *c, bool ok, failure *why)
{
    failure late;
    if (!writer_finish(c->writer, &late))
        ok = FAIL(why, "%s%s%s", ok ? "" : why->text, ok ? "" : ". Also, ", late.text);
    writer_free(c->writer);
    free(c->changes);
    lock_release(&c->lock);
    chain_release_action(c);
    field_release(c->links);
    return ok;
}
