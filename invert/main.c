/* invert: quark propagators, eigenvalues and reweighting factors on stored configurations. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "input/folder.h"
#include "invert/propagator.h"
#include "invert/reweight.h"
#include "io/text.h"

typedef struct {
    progress so_far;
    reweighting_noise noise;
} run_state;

/* Of one operator on one configuration. */
static int64_t passes_of(const operator_description *op, const source_description *source)
{
    return (int64_t)inverter_passes(op, source->type) * source->samples *
           (source->last_index - source->first_index + 1);
}

/* Of all of them. */
static int64_t passes_each(const invert_description *invert)
{
    int64_t passes = 0;
    for (int i = 0; i < invert->operators; i++)
        passes += passes_of(&invert->op[i], &invert->source);
    return passes;
}

static void apply_operator(ensemble *e, int number, progress *so_far)
{
    const invert_description *invert = &e->p->run.invert;
    const source_description *source = &invert->source;
    const operator_description *op = &invert->op[number];
    const int together = invert->split ? 1 : source->last_index - source->first_index + 1;
    inverter *inv = inverter_new(op, e->H);
    inverter_use_multigrid(inv, e->multigrid, (int)fmin((double)passes_of(op, source), INT_MAX));
    batch kept = {.inv = inv, .size = op->batch};
    overlap_kernel kernel = {0};
    chroma_cache cache = {0};
    for (int sample = 0; sample < source->samples; sample++)
        for (int index = source->first_index; index <= source->last_index; index += together) {
            const int64_t settled = so_far->settled + together * inverter_passes(op, source->type);
            propagator_job job = {{.e = e,
                                   .sample = sample,
                                   .first_index = index,
                                   .last_index = index + together - 1,
                                   .doublet = op->kind == OPERATOR_DOUBLET,
                                   .overlap = op->kind == OPERATOR_OVERLAP,
                                   .number = propagator_source_number(invert, number),
                                   .cache = &cache},
                                  number,
                                  inv,
                                  &kept,
                                  &kernel,
                                  so_far};
            failure why;
            if (source_settle_slice(&job.sources, &why))
                propagator_make(&job);
            else
                ensemble_add_failure(e, &why);
            so_far->settled = settled;
        }
    payload_release(&cache.data);
    batch_release(&kept);
    inverter_free(inv);
    sign_free(kernel.S);
}

/* All that is done on a configuration after its measurements. */
static void work_on(ensemble *e, void *context)
{
    const invert_description *invert = &e->p->run.invert;
    run_state *state = context;
    failure why;
    if (invert->reweighting.samples > 0 && !reweight(e, &state->noise, &why))
        ensemble_add_failure(e, &why);
    if (invert->modes.handling != MODES_NONE && !modes_make(e, &why))
        ensemble_add_failure(e, &why);
    state->so_far.settled = e->index * passes_each(invert);
    for (int op = 0; op < invert->operators; op++)
        apply_operator(e, op, &state->so_far);
}

/* Print the line, add it to the text, and free it. */
static void log_line(char **text, const program *p, const char *subject, char *line)
{
    program_say(p, 1, "%s: %s\n", subject, line);
    text_add(text, "# %s: %s\n", subject, line);
    free(line);
}

/* The parameters are appended, since the file may be the log of an HMC run. */
static bool log_parameters(const program *p, failure *why)
{
    char *text = program_summary(p, "# ");
    text_add(&text, "# invert, %s\n", date_now().text);
    if (p->run.smearing.steps > 0)
        text_add(&text, "# %d stout steps with rho = %.12g\n", p->run.smearing.steps,
                 p->run.smearing.rho);
    const invert_description *invert = &p->run.invert;
    if (invert->modes.handling != MODES_NONE) {
        char *line = NULL;
        quark_summarise(&line, invert->modes.quark);
        log_line(&text, p, "eigenvalues of Q Q^+", line);
    }
    for (int i = 0; i < invert->operators; i++)
        log_line(&text, p, file_name_of("operator %d", i).text, inverter_summary(&invert->op[i]));
    const bool ok = file_append(p->ranks, program_output(p, "para").text, text, why);
    free(text);
    return ok;
}

static bool work(program *p, failure *why)
{
    invert_description *invert = &p->run.invert;
    if (!folder_read_masses(invert, p->ranks, why))
        return false;
    for (operator_description *op = invert->op; op < invert->op + invert->operators; op++)
        op->batch = batch_size_that_fits(p, op);
    if (!log_parameters(p, why))
        return false;
    run_state state = {.so_far.total = passes_each(invert) * p->run.measurements,
                       .noise.stream = random_start(p->run.random, p->run.store_counter)};
    if (invert->operators > 0)
        propagator_show_heading(p);
    return ensemble_run(p, work_on, &state, why);
}

int main(int argc, char **argv)
{
    static const program_definition invert = {PROGRAM_INVERT, "invert",
                                              "Compute quark propagators on stored configurations.",
                                              "invert.input", work};
    return program_main(argc, argv, &invert);
}
