#include "input/folder.h"

#include <inttypes.h>
#include <stdlib.h>

#include "io/roots_file.h"
#include "monomials/monomial.h"

bool folder_read_counter(store_counter *counter, const comm *ranks, const run_description *run,
                         const char *data_file, failure *why)
{
    *counter = (store_counter){run->store_counter, 0, file_name_of(NO_CHECKPOINT)};
    const bool has_counter = file_exists(ranks, COUNTER_FILE);
    if (!has_counter && !file_exists(ranks, data_file))
        return true;

    if (!has_counter)
        failure_describe(why, "this folder has %s but no " COUNTER_FILE, data_file);
    if (has_counter && store_counter_read(ranks, counter, why)) {
        const char *latest = counter->gauge_file.text;
        if (!store_counter_names_links(counter) ||
            (run->hmc.start == START_FROM_FILE && file_is_same(ranks, run->gauge_file, latest)))
            return true;
        failure_describe(why, "this folder holds a chain, saved in %s before trajectory %" PRId64,
                         latest, counter->trajectory);
    } else {
        *counter = (store_counter){.trajectory = -1};
    }
    return run->hmc.read_counter ||
           FAIL(why,
                "%s. To resume the chain, set InitialStoreCounter = readin; to begin a new one, "
                "use another folder",
                why->text);
}

int run_trajectories_left(const run_description *run, int64_t next, int done)
{
    const int64_t of_chain = run->hmc.total - next;
    const int of_job = run->measurements - done;
    const int left = of_chain < of_job ? (int)of_chain : of_job;
    return left > 0 ? left : 0;
}

bool run_keeps(const run_description *run, int64_t trajectory)
{
    return run->nsave != 0 && trajectory != 0 && trajectory % run->nsave == 0;
}

bool folder_may_write(const comm *ranks, int store, bool has_counter, failure *why)
{
    const file_name name = checkpoint_numbered_name(store);
    return !file_exists(ranks, name.text) ||
           FAIL(why, "this run would overwrite %s; move that file away, or %s", name.text,
                has_counter ? "raise the first number in " COUNTER_FILE " past it"
                            : "set InitialStoreCounter past it");
}

bool folder_has_room(const comm *ranks, const run_description *run, const store_counter *counter,
                     int lasting, failure *why)
{
    const int64_t first = counter->trajectory, end = first + run_trajectories_left(run, first, 0);
    const int64_t kept = run->nsave == 0 || end == first
                             ? 0
                             : (end - 1) / run->nsave - (first > 0 ? first - 1 : 0) / run->nsave;
    if (end > INT32_MAX || counter->store + kept > INT32_MAX)
        return FAIL(why,
                    "trajectories and configurations are numbered below 2^31; lower Measurements");

    /* A file further on than this is still found in time, when its turn comes. */
    const int look_ahead = kept < 1000 ? (int)kept : 1000;
    for (int store = counter->store; store < counter->store + look_ahead; store++)
        if (store >= lasting &&
            !folder_may_write(ranks, store, store_counter_names_links(counter), why))
            return false;
    return true;
}

/* The second half of a file repeats the first, conjugated. */
complex_factor *folder_read_roots(const comm *ranks, const hmc_description *hmc, int place,
                                  failure *why)
{
    const monomial_parameters *m = &hmc->monomial[place];
    const char *path = hmc->approximation[place].roots_file;
    const polynomial_goal goal = monomial_polynomial_goal(m);
    complex_factor *roots = roots_file_read(ranks, path, 2 * polynomial_factors(goal), why);
    if (roots && factored_check(goal, roots, why))
        return roots;
    failure_describe(why, "monomial %s: %s%s%s; remove RootsFile to have the roots computed",
                     m->name, roots ? path : "", roots ? ": " : "", why->text);
    free(roots);
    return NULL;
}

static bool read_masses(operator_description *op, const comm *ranks, failure *why)
{
    size_t length;
    char *text = file_read(ranks, op->mass_file, INPUT_MAX_BYTES + 1, &length, why);
    if (!text)
        return FAIL(why, "ExtraMasses is neither a list of numbers nor a file: %s", why->text);
    const bool ok = (length <= INPUT_MAX_BYTES || FAIL(why, "it is over 1 MB")) &&
                    input_parse_masses(op, text, length, why);
    free(text);
    return ok || FAIL(why, "cannot take ExtraMasses from %s: %s", op->mass_file, why->text);
}

bool folder_read_masses(invert_description *invert, const comm *ranks, failure *why)
{
    for (operator_description *op = invert->op; op < invert->op + invert->operators; op++)
        if (*op->mass_file && !read_masses(op, ranks, why))
            return false;
    return true;
}
