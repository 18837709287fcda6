/* hmc_tm: gauge configurations by Hybrid Monte Carlo. */
#include "hmc/report.h"

/* They come before the checkpoint, so that a job killed during one makes it again. */
static bool measure(chain *c, const dynamics *md, int64_t number, failure *why)
{
    const run_description *run = &c->p->run;
    const measurement_job job = {
        c->links, md->H, number, &c->state.stream, c->state.input_seed, .online = true};
    for (const measurement_parameters *m = run->observable; m < run->observable + run->observables;
         m++)
        if (number % m->frequency == 0 && !program_measure(c->p, m, job, why))
            return false;
    return true;
}

static bool advance(chain *c, dynamics *md, report *r, failure *why)
{
    const run_description *run = &c->p->run;
    const int64_t number = c->state.stream.trajectory;
    const int interval = run->hmc.reversibility_interval;
    const trajectory_options options = {.always_accept = number < run->hmc.thermalisation,
                                        .check_reversibility = interval && number % interval == 0};
    const double start = clock_seconds();
    trajectory_result result;
    if (!trajectory_run(md, &c->state.stream, options, &result, why)) {
        chain_keep_failed_links(c, why);
        return false;
    }
    if (!report_trajectory(r, &result, options.check_reversibility, clock_seconds() - start, why) ||
        !measure(c, md, number, why))
        return false;

    const bool kept = chain_keeps(c, number);
    if (!kept && !run->hmc.write_checkpoints && r->done < run->measurements)
        return true;
    return chain_save(c, gauge_monomial_loops(r->gauge).plaquette, why) &&
           (!kept || report_kept(r, why));
}

static bool generate(chain *c, failure *why)
{
    const run_description *run = &c->p->run;
    dynamics *md = dynamics_new(c->links, run->boundary, run->hmc.monomial, run->hmc.monomials,
                                run->hmc.integrator, &c->p->times);
    report r;
    bool ok = report_begin(&r, c, md, why);
    while (ok && r.done < run->measurements)
        ok = advance(c, md, &r, why);
    ok = ok && report_end(&r, why);
    dynamics_free(md);
    return ok;
}

static bool work(program *p, failure *why)
{
    chain c;
    const bool ok = chain_start(&c, p, why) && generate(&c, why);
    field_release(c.links);
    return ok;
}

int main(int argc, char **argv)
{
    static const program_definition hmc_tm = {
        PROGRAM_HMC, "hmc_tm", "Generate gauge configurations by Hybrid Monte Carlo.", "hmc.input",
        work};
    return program_main(argc, argv, &hmc_tm);
}
