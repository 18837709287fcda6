#include "input/position.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "input/changes.h"
#include "input/folder.h"
#include "io/history.h"

/* A recovery goes back over no more numbered configurations than this. */
enum { FURTHEST_BACK = 2 };

typedef struct {
    program *p;
    field *links; /* may be NULL */
    file_name data_file;
} search;

typedef enum { LOADED, UNREADABLE, TOO_NEW } load_outcome;

static load_outcome load_one(chain_position *at, const search *s, const char *path, failure *why)
{
    gauge_header header;
    if (!program_read_links(s->p, s->links, &header, path, why))
        return UNREADABLE;
    at->source = file_name_of("%s", path);
    at->data = header.data;
    at->plaquette = header.plaquette;
    load_outcome outcome = LOADED;
    if (!checkpoint_state(&at->state, &at->has_state, &header, why)) {
        failure_describe(why, "cannot resume from %s: %s", path, why->text);
        outcome = checkpoint_is_too_new(&header) ? TOO_NEW : UNREADABLE;
    } else if (at->has_state) {
        at->record = checkpoint_record_of(&header);
    }
    gauge_header_release(&header);
    return outcome;
}

static load_outcome load(chain_position *at, const search *s, const char *path, failure *why)
{
    const load_outcome outcome = load_one(at, s, path, why);
    const int64_t next = at->state.stream.trajectory;
    const file_name exact = checkpoint_exact_name(next);
    return outcome == LOADED && at->has_state && at->data.bits < 64 &&
                   file_exists(s->p->ranks, exact.text)
               ? load_one(at, s, exact.text, why)
               : outcome;
}

static store_counter counter_of(const chain_position *at, const char *path)
{
    return (store_counter){at->state.store, at->state.stream.trajectory, file_name_of("%s", path)};
}

/* Whether the loaded file is exactly what this chain had then, as the plaquette in its data shows.
 */
static bool is_of_this_chain(const chain_position *at, const search *s)
{
    const double recorded =
        history_value(s->p->ranks, s->data_file.text, at->state.stream.trajectory - 1);
    return at->has_state && at->data.bits == 64 && fabs(at->plaquette - recorded) < 1e-11;
}

bool position_is_renumbered(const chain_position *at)
{
    return at->has_state && at->state.stream.trajectory != at->counter.trajectory;
}

file_name position_renumbering(const chain_position *at)
{
    return file_name_of("# the chain begins at trajectory %" PRId64
                        ", from the links with the checksum %08x %08x\n",
                        at->found.trajectory, at->data.checksum.a, at->data.checksum.b);
}

static bool began_from(const chain_position *at, const search *s)
{
    const file_name line = position_renumbering(at);
    failure ignored;
    size_t length;
    char *first = file_read(s->p->ranks, HISTORY_FILE, strlen(line.text), &length, &ignored);
    const bool same = first && strcmp(first, line.text) == 0;
    free(first);
    return same;
}

/* A job that ends between saving the links and updating the counter leaves a file that is ahead of
 * the counter, and level with the data. If those are in another file, only the step of one
 * trajectory tells it from a counter that was edited. */
static bool is_ahead(const chain_position *at, const search *s)
{
    const int64_t next = at->state.stream.trajectory;
    const int64_t last = history_last(s->p->ranks, s->data_file.text);
    if (!at->has_state || next <= at->found.trajectory || began_from(at, s))
        return false;
    return last == next - 1 ||
           (last < 0 && next == at->found.trajectory + 1 && at->state.store == at->found.store &&
            strcmp(at->found.gauge_file.text, CHECKPOINT_FILE) == 0 &&
            file_exists(s->p->ranks, HISTORY_FILE));
}

static bool take_if_ahead(chain_position *at, const search *s, const char *path)
{
    failure ignored;
    chain_position ahead = *at;
    if (!file_exists(s->p->ranks, path) ||
        history_last(s->p->ranks, s->data_file.text) < at->found.trajectory ||
        load(&ahead, s, path, &ignored) != LOADED || !is_ahead(&ahead, s) ||
        !is_of_this_chain(&ahead, s))
        return false;
    *at = ahead;
    at->counter = counter_of(at, path);
    return true;
}

/* The trajectories in the data that follow the loaded file. */
static int64_t made_since(const chain_position *at, const search *s)
{
    return history_last(s->p->ranks, s->data_file.text) + 1 - at->state.stream.trajectory;
}

/* Without a counter, the data may be ahead by no more than a killed job leaves them. */
static bool is_within_reach(const chain_position *at, const search *s)
{
    const run_description *run = &s->p->run;
    if (at->found.trajectory < 0)
        return made_since(at, s) <=
               (run->hmc.write_checkpoints || run->nsave == 0 ? 1 : run->nsave);
    return at->state.stream.trajectory <= at->found.trajectory &&
           at->state.store >= at->found.store - FURTHEST_BACK;
}

/* Make this file the best, if the same chain follows from it and it is the latest so far. */
static void consider(chain_position *best, const search *s, const char *path, bool is_numbered)
{
    failure ignored;
    chain_position at = *best;
    if (!file_exists(s->p->ranks, path) || load(&at, s, path, &ignored) != LOADED ||
        !is_of_this_chain(&at, s))
        return;
    const int64_t next = at.state.stream.trajectory;
    /* A copy of a numbered file must not hide the loss of that file. */
    const bool is_complete =
        is_numbered || next < at.found.trajectory || !run_keeps(&s->p->run, next - 1);
    if (is_within_reach(&at, s) && is_complete && next > best->counter.trajectory) {
        *best = at;
        best->counter = counter_of(&at, path);
    }
    if (best->found.trajectory < 0 && at.state.store > best->found.store)
        best->found.store = at.state.store;
}

bool position_has_generator(const chain_position *at, random_parameters wanted)
{
    const random_parameters had = at->state.stream.parameters;
    return had.generator == wanted.generator && at->state.input_seed == wanted.seed &&
           (had.generator != RANDOM_RANLUX || had.luxury == wanted.luxury);
}

static bool holds_another_lattice(const search *s, const char *path)
{
    failure ignored;
    const coordinates wanted = s->p->run.lattice.extent;
    coordinates extent = wanted;
    return gauge_file_extents(&extent, s->p->ranks, path, &ignored) &&
           memcmp(&extent, &wanted, sizeof extent) != 0;
}

static bool refuse_without_candidate(const chain_position *at, const search *s, failure *why)
{
    if (at->found.trajectory >= 0 && holds_another_lattice(s, at->found.gauge_file.text))
        return FAIL(why, "%s. Give the input the chain's extents; a new chain needs another folder",
                    why->text);
    return FAIL(
        why,
        "%s. No other checkpoint here is recent and known to be of this chain. To resume from "
        "one, write the numbers of the next configuration and trajectory and its name "
        "into " COUNTER_FILE ", such as '3 31 conf.0002'; to begin a new chain, use another folder",
        why->text);
}

/* What is made again must come out as it was: the first copy may be in an archive. */
static bool can_repeat(const chain_position *at, const search *s, failure *why)
{
    const store_counter *from = &at->counter;
    const file_name later = checkpoint_numbered_name(from->store);
    if (at->found.trajectory < 0 && file_exists(s->p->ranks, later.text))
        return FAIL(why,
                    "%s, and %s is damaged or not known to be of this chain. Move it away, and the "
                    "chain goes on from %s",
                    why->text, later.text, from->gauge_file.text);
    if (made_since(at, s) == 0 && from->trajectory >= at->found.trajectory)
        return true;
    failure ignored;
    char *changes = NULL;
    const bool is_same = changes_since_checkpoint(&changes, &at->record, &s->p->run, &ignored) &&
                         !changes && position_has_generator(at, s->p->run.random);
    free(changes);
    return is_same || FAIL(why,
                           "%s. The chain cannot be made again from %s, which was saved with "
                           "another action, integrator, solver or seed than the input's. Put back "
                           "the file, or the input of that time; or write '%d %" PRId64
                           " %s' into " COUNTER_FILE " to let another chain branch off there",
                           why->text, from->gauge_file.text, from->store, from->trajectory,
                           from->gauge_file.text);
}

/* `why` says what is wrong with the ordinary way. */
static bool recover(chain_position *at, const search *s, failure *why)
{
    at->recovered = true;
    at->counter.trajectory = 0;
    consider(at, s, CHECKPOINT_FILE, false);
    consider(at, s, PREVIOUS_FILE, false);
    while (at->found.trajectory < 0 &&
           file_exists(s->p->ranks, checkpoint_numbered_name(at->found.store).text))
        at->found.store++;
    for (int back = 1; back <= FURTHEST_BACK && back <= at->found.store; back++)
        consider(at, s, checkpoint_numbered_name(at->found.store - back).text, true);

    if (at->counter.trajectory == 0)
        return refuse_without_candidate(at, s, why);
    at->fault = *why;
    return can_repeat(at, s, why) && load(at, s, at->counter.gauge_file.text, why) == LOADED;
}

/* Rounded links would fork the chain, so they are the last resort. */
static bool prefer_exact_links(chain_position *at, const search *s, failure *why)
{
    chain_position exact = *at;
    failure cause;
    failure_describe(&cause, "%s is missing", checkpoint_exact_name(at->found.trajectory).text);
    if (!recover(&exact, s, &cause))
        return load(at, s, at->found.gauge_file.text, why) == LOADED;
    *at = exact;
    return true;
}

static bool follow_counter(chain_position *at, const search *s, failure *why)
{
    if (take_if_ahead(at, s, checkpoint_numbered_name(at->found.store).text))
        return true;
    if (!store_counter_names_links(&at->found)) {
        take_if_ahead(at, s, CHECKPOINT_FILE);
        return true;
    }
    const load_outcome outcome = load(at, s, at->found.gauge_file.text, why);
    if (outcome == LOADED && at->has_state && at->data.bits < 64 &&
        at->state.stream.trajectory == at->found.trajectory)
        return prefer_exact_links(at, s, why);
    if (outcome == LOADED && is_ahead(at, s))
        at->counter = counter_of(at, at->found.gauge_file.text);
    return outcome == LOADED || (outcome == UNREADABLE && recover(at, s, why));
}

/* With another -o in each job, a lost counter would look like an empty folder. */
static bool sees_any_data(const search *s, failure *why)
{
    const comm *ranks = s->p->ranks;
    if (!s->p->run.hmc.read_counter || file_exists(ranks, COUNTER_FILE) ||
        file_exists(ranks, s->data_file.text) || !file_exists(ranks, HISTORY_FILE))
        return true;
    const file_name noted = history_last_note(ranks, HISTORY_FILE, STEM_NOTE);
    const char *stem = *noted.text ? noted.text : DEFAULT_STEM;
    return history_last(ranks, file_name_of("%s.data", stem).text) < 0 ||
           FAIL(why,
                "this folder has %s.data but no " COUNTER_FILE ". To recover the chain, run once "
                "with -o %s; to begin a new one, use another folder",
                stem, stem);
}

static bool locate(chain_position *at, const search *s, failure *why)
{
    if (!sees_any_data(s, why) ||
        !folder_read_counter(&at->found, s->p->ranks, &s->p->run, s->data_file.text, why))
        return false;
    at->counter = at->found;
    return at->found.trajectory < 0 ? recover(at, s, why) : follow_counter(at, s, why);
}

static bool may_begin(chain_position *at, const search *s, failure *why)
{
    const run_description *run = &s->p->run;
    gauge_header header = {0};
    at->counter = (store_counter){run->store_counter, 0, file_name_of(NO_CHECKPOINT)};
    const bool ok = run->hmc.start != START_FROM_FILE ||
                    program_read_links(s->p, s->links, &header, run->gauge_file, why);
    gauge_header_release(&header);
    return ok;
}

/* Links from another point of the chain would break it unseen. In a folder where no job has run,
 * they can only be the start of a chain that is numbered afresh. */
static bool may_renumber(const chain_position *at, const search *s, failure *why)
{
    const char *name = at->counter.gauge_file.text;
    const int64_t next = at->state.stream.trajectory;
    const bool has_run =
        history_last(s->p->ranks, s->data_file.text) >= 0 || file_exists(s->p->ranks, HISTORY_FILE);
    return !has_run || began_from(at, s) ||
           FAIL(why,
                COUNTER_FILE
                " resumes at trajectory %" PRId64 ", but %s was saved before trajectory %" PRId64
                ". Name the right file there, or write '%d %" PRId64
                " %s' to go on from this one; to number a chain afresh, use another folder",
                at->counter.trajectory, name, next, at->state.store, next, name);
}

static bool may_resume(chain_position *at, const search *s, failure *why)
{
    return !at->has_state ||
           (changes_since_checkpoint(&at->changes, &at->record, &s->p->run, why) &&
            (!position_is_renumbered(at) || may_renumber(at, s, why)));
}

bool position_went_back(const chain_position *at)
{
    return at->recovered && at->found.trajectory >= 0;
}

static void announce(const chain_position *at, const program *p)
{
    const char *name = at->counter.gauge_file.text;
    const int64_t next = at->counter.trajectory;
    if (at->recovered)
        program_say(
            p, 0,
            "warning: %s. The chain falls back on %s, and is the same from trajectory %" PRId64
            " on\n",
            at->fault.text, name, next);
    if (store_counter_names_links(&at->counter))
        program_say(p, 1, "the chain resumes from %s at trajectory %" PRId64 "\n", name, next);
    else
        program_say(p, 1, "a new chain begins from %s\n",
                    p->run.hmc.start == START_FROM_FILE ? p->run.gauge_file
                    : p->run.hmc.start == START_HOT     ? "random links"
                                                        : "unit links");
    if (!at->has_state)
        return;
    if (position_is_renumbered(at)) {
        program_say(p, 0,
                    "note: %s was saved before trajectory %" PRId64 ", and gives only its links\n",
                    name, at->state.stream.trajectory);
        return;
    }
    if (!position_has_generator(at, p->run.random))
        program_say(p, 0, "note: the input changes the chain's seed or generator, from here on\n");
    if (at->data.bits < 64)
        program_say(p, 0, "note: without %s, the chain goes on from links rounded to 32 bits\n",
                    checkpoint_exact_name(next).text);
}

bool position_find(chain_position *at, program *p, field *links, failure *why)
{
    const search s = {p, links, program_output(p, "data")};
    *at = (chain_position){0};
    const bool ok = file_may_write(p->ranks, s.data_file.text, why) &&
                    file_may_write(p->ranks, program_output(p, "para").text, why) &&
                    locate(at, &s, why) &&
                    (store_counter_names_links(&at->counter) ? may_resume(at, &s, why)
                                                             : may_begin(at, &s, why)) &&
                    folder_has_room(p->ranks, &p->run, &at->counter,
                                    position_went_back(at) ? at->found.store : 0, why);
    if (ok)
        announce(at, p);
    return ok;
}
