#include "hmc/writer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "io/text.h"

struct writer {
    field *links; /* the thread's, on a lattice of its own; NULL if there is to be no thread */
    lattice *lat;
    double *sites; /* on their way from the device to those links */

    save_order order;
    monomial_parameters monomial[MAX_MONOMIALS];
    char *logical_name, *history_line;

    pthread_t thread;
    bool busy, ok;
    failure why;
};

static bool write_files(const field *links, const save_order *order, failure *why)
{
    checkpoint_contents exact = order->contents;
    exact.bits = 64;
    exact.logical_name = NULL;
    const file_name exact_name = checkpoint_exact_name(exact.state.stream.trajectory);
    return (order->contents.bits == 64 || checkpoint_write(links, exact, exact_name.text, why)) &&
           checkpoint_write(links, order->contents, order->name.text, why);
}

/* Whenever the job ends, nstore_counter names a complete file. */
static bool carry_out(const field *links, const save_order *order, failure *why)
{
    const comm *ranks = field_lattice(links)->on.ranks;
    const chain_state *state = &order->contents.state;
    const store_counter counter = {state->store, state->stream.trajectory, order->name};
    const bool has_previous =
        *order->replaced.text && file_draft_as_link(ranks, PREVIOUS_FILE, order->replaced.text);
    bool ok = write_files(links, order, why) && store_counter_write(ranks, &counter, why);
    const file_name draft = file_draft_name(PREVIOUS_FILE);
    if (has_previous && ok)
        ok = file_move(ranks, draft.text, PREVIOUS_FILE, why);
    if (has_previous && !ok)
        file_remove(ranks, draft.text);
    if (ok && *order->replaced.text)
        file_remove(ranks, checkpoint_exact_name(order->replaced_before).text);
    return ok &&
           (!order->history_line || file_append(ranks, HISTORY_FILE, order->history_line, why));
}

enum { SITE_REALS = AXES * MATRIX_REALS };

static double *site_at(const writer *w, coordinates x)
{
    return w->sites + SITE_REALS * coordinates_index(x, w->lat->local);
}

static void take_site(void *w, coordinates x, const double *values)
{
    memcpy(site_at(w, x), values, SITE_REALS * sizeof *values);
}

static void give_site(const void *w, coordinates x, double *values)
{
    memcpy(values, site_at(w, x), SITE_REALS * sizeof *values);
}

static void *work(void *context)
{
    writer *w = context;
    field_set_sites(w->links, give_site, w);
    w->ok = carry_out(w->links, &w->order, &w->why);
    return NULL;
}

writer *writer_new(const lattice *lat)
{
    writer *w = NEW(writer, 1);
    w->ok = true;
    if (!lat->on.device || !comm_allows_threads(lat->on.ranks))
        return w;
    failure impossible; /* the same grid has just been used */
    comm *ranks = comm_subset(lat->on.ranks, comm_size(lat->on.ranks));
    const machine processor = {
        .isa = ISA_generic, .threads = lat->on.threads, .ranks = ranks, .puts = lat->on.puts};
    w->lat = lattice_new(processor, lat->extent, lat->grid, &impossible);
    w->links = field_new_links(w->lat);
    w->sites = NEW(double, SITE_REALS * lat->local_volume);
    return w;
}

void writer_free(writer *w)
{
    if (w->links) {
        comm *ranks = w->lat->on.ranks;
        field_release(w->links);
        lattice_free(w->lat);
        comm_close(ranks);
    }
    free(w->sites);
    free(w->logical_name);
    free(w->history_line);
    free(w);
}

static void copy_order(writer *w, const save_order *order)
{
    const chain_action action = order->contents.action;
    free(w->logical_name);
    free(w->history_line);
    w->order = *order;
    w->order.contents.action.monomial =
        memcpy(w->monomial, action.monomial, action.monomials * sizeof *action.monomial);
    w->order.contents.logical_name = w->logical_name = text_copy(order->contents.logical_name);
    w->order.history_line = w->history_line = text_copy(order->history_line);
}

bool writer_start(writer *w, const field *links, const save_order *order, failure *why)
{
    if (!w->links)
        return carry_out(links, order, why);
    if (!writer_finish(w, why))
        return false;
    copy_order(w, order);
    field_get_sites(links, take_site, w);
    w->busy = pthread_create(&w->thread, NULL, work, w) == 0;
    if (!w->busy)
        work(w);
    return true;
}

bool writer_finish(writer *w, failure *why)
{
    if (w->busy)
        pthread_join(w->thread, NULL);
    const bool ok = w->ok || FAIL(why, "%s", w->why.text);
    w->busy = false;
    w->ok = true;
    return ok;
}
