/* invert: quark propagators on stored configurations. */
#include <stdlib.h>

#include "invert/propagator.h"
#include "io/files.h"
#include "io/text.h"
#include "lattice/loops.h"
#include "solvers/solver.h"

/* What fails is listed at the end, and the rest of the run goes on. */
typedef struct {
    program *p;
    progress so_far;
    int64_t solves_each; /* for a configuration */
    int64_t failures;
    char *listed;
} inversion;

enum { MAX_LISTED_FAILURES = 8 };

static void add_failure(inversion *run, const failure *why)
{
    program_say(run->p, 0, "failed: %s\n", why->text);
    if (run->failures++ < MAX_LISTED_FAILURES)
        text_add(&run->listed, "\n  %s", why->text);
}

static void invert_on(inversion *run, propagator_job job)
{
    const invert_description *invert = &run->p->run.invert;
    for (job.op = 0; job.op < invert->operators; job.op++)
        for (job.first_index = invert->first_index; job.first_index <= invert->last_index;
             job.first_index = job.last_index + 1) {
            failure why;
            job.last_index = invert->split ? job.first_index : invert->last_index;
            if (!propagator_make(run->p, &job, &run->so_far, &why))
                add_failure(run, &why);
        }
}

static void invert_configuration(inversion *run, field *links, hopping *H, int number)
{
    program *p = run->p;
    const file_name name = file_name_of("%s.%04d", p->run.gauge_file, number);
    failure why;
    gauge_header header;
    if (!program_read_links(p, links, &header, name.text, &why)) {
        add_failure(run, &why);
        run->so_far.settled += run->solves_each;
        return;
    }
    program_say(p, 1, "%s: plaquette %14.12f\n", name.text, loops_measure(links, false).plaquette);
    invert_on(run, (propagator_job){.configuration = number, .gauge = &header, .H = H});
    gauge_header_release(&header);
}

/* The parameters are appended, since the file may be the log of an HMC run. */
static bool log_parameters(const program *p, failure *why)
{
    char *text = program_summary(p, "# ");
    text_add(&text, "# invert, %s\n", date_now().text);
    for (int i = 0; i < p->run.invert.operators; i++) {
        const operator_description *op = &p->run.invert.op[i];
        char *line = NULL;
        text_add(&line,
                 "operator %d: kappa = %.12g, 2 kappa mu = %.12g, csw = %.12g, %s %s even/odd to "
                 "|r|^2 = %g\n",
                 i, op->quark.kappa, op->quark.twist, op->quark.csw, solver_name(op->solver.method),
                 op->quark.even_odd ? "with" : "without", op->solver.squared_tolerance);
        program_say(p, 1, "%s", line);
        text_add(&text, "# %s", line);
        free(line);
    }
    const bool ok = file_append(p->ranks, file_name_of("%s.para", p->output_stem).text, text, why);
    free(text);
    return ok;
}

static bool work(program *p, failure *why)
{
    if (!log_parameters(p, why))
        return false;
    const invert_description *invert = &p->run.invert;
    inversion run = {.p = p};
    for (int i = 0; i < invert->operators; i++)
        run.solves_each +=
            (invert->last_index - invert->first_index + 1) * propagator_solves(&invert->op[i]);
    run.so_far.total = run.solves_each * p->run.measurements;

    field *links = field_new_links(p->lat);
    hopping *H = hopping_new(links, p->run.boundary);
    propagator_show_heading(p);
    for (int i = 0; i < p->run.measurements; i++)
        invert_configuration(&run, links, H, p->run.store_counter + i * p->run.nsave);
    hopping_free(H);
    field_release(links);

    if (run.failures > 0)
        failure_describe(why, "%lld part%s of the run failed:%s%s", (long long)run.failures,
                         run.failures == 1 ? "" : "s", run.listed,
                         run.failures > MAX_LISTED_FAILURES ? "\n  and more, shown above" : "");
    free(run.listed);
    return run.failures == 0;
}

int main(int argc, char **argv)
{
    static const program_definition invert = {PROGRAM_INVERT, "invert",
                                              "Compute quark propagators on stored configurations.",
                                              "invert.input", work};
    return program_main(argc, argv, &invert);
}
