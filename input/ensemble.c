#include "input/ensemble.h"

#include <stdlib.h>

#include "io/text.h"
#include "lattice/loops.h"
#include "solvers/multigrid.h"

void ensemble_add_failure(ensemble *e, const failure *why)
{
    program_say(e->p, 0, "failed: %s\n", why->text);
    e->failures++;
    if (e->list)
        fprintf(e->list, "failed: %s\n", why->text);
}

void ensemble_describe_links(char **recipe, const ensemble *e)
{
    const scidac_checksum gauge = e->header.data.checksum;
    const stout_smearing smearing = e->p->run.smearing;
    text_add(recipe, "gauge checksum = %08x %08x\n", gauge.a, gauge.b);
    if (smearing.steps > 0)
        text_add(recipe, "StoutRho = %.17g\nStoutNoIterations = %d\n", smearing.rho,
                 smearing.steps);
}

void ensemble_describe_boundary(char **recipe, const ensemble *e)
{
    const double *theta = e->p->run.boundary.theta;
    text_add(recipe, "Theta t x y z = %.17g %.17g %.17g %.17g\n", theta[0], theta[1], theta[2],
             theta[3]);
}

void ensemble_describe_noise(char **recipe, const ensemble *e)
{
    const random_parameters random = e->p->run.random;
    text_add(recipe, "generator = %s\nSeed = %u\nconfiguration = %d\n",
             random.generator == RANDOM_RANLUX ? "RANLUX" : "Philox", random.seed, e->number);
}

static int measurement_choices(const measurement_parameters *m)
{
    return m->all_slices ? 0 : m->samples;
}

/* The random slices of one configuration. */
static int64_t choices_each(const run_description *run)
{
    const source_description *source = &run->invert.source;
    int64_t choices = source_draws_slices(source) ? run->invert.operators * source->samples : 0;
    for (int i = 0; i < run->observables; i++)
        choices += measurement_choices(&run->observable[i]);
    return choices;
}

file_name ensemble_file(const run_description *run, int number)
{
    return file_name_of("%s.%04d", run->gauge_file, number);
}

static bool read_links(ensemble *e, field *links, field *smeared)
{
    program *p = e->p;
    const file_name name = ensemble_file(&p->run, e->number);
    failure why;
    if (!program_read_links(p, links, &e->header, name.text, &why)) {
        ensemble_add_failure(e, &why);
        return false;
    }
    program_say(p, 1, "%s: plaquette %14.12f\n", name.text, e->header.plaquette);
    if (smeared) {
        const double start = clock_seconds();
        stout_smear(smeared, links, p->run.smearing);
        time_table_add(&p->times, start, "smearing");
        program_say(p, 1, "quarks see plaquette %14.12f, after %d stout steps with rho = %g\n",
                    loops_measure(smeared, false).plaquette, p->run.smearing.steps,
                    p->run.smearing.rho);
    }
    return true;
}

/* Each choice keeps its place in RANLUX's stream whatever fails before it, so that a second run
 * finds the slices of the first. */
static void measure(ensemble *e, const field *links)
{
    program *p = e->p;
    e->stream.choices = e->index * choices_each(&p->run);
    for (int i = 0; i < p->run.observables; i++) {
        random_stream stream = e->stream;
        measurement_job job = {links,          e->H, e->number, &stream, p->run.random.seed,
                               .online = false};
        failure why;
        if (!program_measure(p, &p->run.observable[i], &job, &why))
            ensemble_add_failure(e, &why);
        e->stream.choices += measurement_choices(&p->run.observable[i]);
    }
}

bool ensemble_run(program *p, configuration_visitor *visit, void *context, failure *why)
{
    field *links = field_new_links(p->lat);
    field *smeared = p->run.smearing.steps > 0 ? field_borrow(links) : NULL;
    ensemble e = {.p = p,
                  .H = hopping_new(smeared ? smeared : links, p->run.boundary),
                  .stream = random_start(p->run.random, p->run.store_counter)};
    char *listed = NULL;
    size_t length = 0;
    if (comm_rank(p->ranks) == 0)
        e.list = open_memstream(&listed, &length);
    e.multigrid = multigrid_new(e.H, p->run.multigrid);
    for (e.index = 0; e.index < p->run.measurements; e.index++) {
        e.number = p->run.store_counter + e.index * p->run.nsave;
        if (read_links(&e, links, smeared)) {
            measure(&e, links);
            if (visit)
                visit(&e, context);
        }
        multigrid_forget(e.multigrid);
        gauge_header_release(&e.header);
    }
    multigrid_free(e.multigrid);
    hopping_free(e.H);
    field_release(smeared);
    field_release(links);

    /* The list may be far longer than a failure can hold. */
    if (e.list && fclose(e.list) == 0) {
        fflush(stdout);
        fwrite(listed, 1, length, stderr);
    }
    free(listed);
    return e.failures == 0 || FAIL(why, "%lld part%s of the run failed, as listed above",
                                   (long long)e.failures, e.failures == 1 ? "" : "s");
}
