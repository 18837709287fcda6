/* invert: quark propagators on stored configurations. */
#include <stdlib.h>

#include "input/ensemble.h"
#include "invert/propagator.h"
#include "io/files.h"
#include "io/text.h"
#include "solvers/solver.h"

typedef struct {
    progress so_far;
    int64_t solves_each; /* for a configuration */
} inversion;

static void invert_on(ensemble *e, void *context)
{
    inversion *run = context;
    const invert_description *invert = &e->p->run.invert;
    propagator_job job = {.configuration = e->number, .gauge = &e->header, .H = e->H};
    run->so_far.settled = e->index * run->solves_each;
    for (job.op = 0; job.op < invert->operators; job.op++)
        for (job.first_index = invert->first_index; job.first_index <= invert->last_index;
             job.first_index = job.last_index + 1) {
            failure why;
            job.last_index = invert->split ? job.first_index : invert->last_index;
            if (!propagator_make(e->p, &job, &run->so_far, &why))
                ensemble_add_failure(e, &why);
        }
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
    inversion run = {0};
    for (int i = 0; i < invert->operators; i++)
        run.solves_each +=
            (invert->last_index - invert->first_index + 1) * propagator_solves(&invert->op[i]);
    run.so_far.total = run.solves_each * p->run.measurements;

    propagator_show_heading(p);
    return ensemble_run(p, invert_on, &run, why);
}

int main(int argc, char **argv)
{
    static const program_definition invert = {PROGRAM_INVERT, "invert",
                                              "Compute quark propagators on stored configurations.",
                                              "invert.input", work};
    return program_main(argc, argv, &invert);
}
