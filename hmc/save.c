/* How a chain is saved. */
#include "hmc/chain.h"

#include <inttypes.h>

#include "input/changes.h"
#include "input/folder.h"

bool chain_save(chain *c, const char *history_line, failure *why)
{
    const double start = clock_seconds();
    const run_description *run = &c->p->run;
    const int64_t next = c->state.stream.trajectory;
    const bool kept = run_keeps(run, next - 1);
    /* A later read would find a fault in conf.save, and fall back. A kept file may lie for years.
     */
    if (!chain_await_save(c, why) ||
        (kept && !(folder_may_write(c->p->ranks, c->state.store, c->saved_before >= 0, why) &&
                   dynamics_links_are_sound(c->links, why))))
        return false;
    const file_name name =
        kept ? checkpoint_numbered_name(c->state.store++) : file_name_of(CHECKPOINT_FILE);
    const char *stem = run->hmc.logical_stem;
    const file_name logical_name = file_name_of("%s%s", stem, name.text);
    const save_order order = {name,
                              {c->state, chain_action_of(c), chain_loops(c).plaquette,
                               run->hmc.write_bits, run->io_checks, c->chosen,
                               kept && *stem ? logical_name.text : NULL, algorithm_of(&run->hmc)},
                              c->saved_in,
                              c->saved_before,
                              kept ? history_line : NULL};
    if (!writer_start(c->writer, c->links, &order, why))
        return false;
    c->saved_before = next;
    c->saved_in = run->hmc.write_bits < 64 ? checkpoint_exact_name(next) : name;
    time_table_add(&c->p->times, start, "saving configurations");
    return true;
}

bool chain_await_save(chain *c, failure *why)
{
    const double start = clock_seconds();
    const bool ok = writer_finish(c->writer, why);
    if (c->p->lat->on.device)
        time_table_add(&c->p->times, start, "waiting for the disk");
    return ok && lock_is_held(&c->lock, c->p->ranks, why);
}

void chain_keep_failed_links(const chain *c, int64_t trajectory, failure *why)
{
    const file_name name =
        file_name_of("conf_monomial_solve_fail.%08" PRId64 ".%04d", trajectory, c->state.store);
    const gauge_contents contents = {.bits = 64,
                                     .xlf_info = "from the middle of a trajectory that failed\n",
                                     .record_xml = "<failedTrajectory/>"};
    failure also;
    const bool kept = gauge_file_write(c->links, contents, name.text, &also);
    failure_describe(why, "trajectory %" PRId64 ": %s. %s%s", trajectory, why->text,
                     kept ? "The links of that moment are in " : "", kept ? name.text : also.text);
}
