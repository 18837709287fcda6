#include "input/ensemble.h"

#include <stdlib.h>

#include "io/text.h"
#include "lattice/loops.h"

enum { MAX_LISTED_FAILURES = 8 };

void ensemble_add_failure(ensemble *e, const failure *why)
{
    program_say(e->p, 0, "failed: %s\n", why->text);
    if (e->failures++ < MAX_LISTED_FAILURES)
        text_add(&e->listed, "\n  %s", why->text);
}

static bool read_and_measure(ensemble *e, field *links, random_stream *stream)
{
    program *p = e->p;
    const file_name name = file_name_of("%s.%04d", p->run.gauge_file, e->number);
    failure why;
    if (!program_read_links(p, links, &e->header, name.text, &why)) {
        ensemble_add_failure(e, &why);
        return false;
    }
    program_say(p, 1, "%s: plaquette %14.12f\n", name.text, loops_measure(links, false).plaquette);
    const measurement_job job = {links,          e->H, e->number, stream, p->run.random.seed,
                                 .online = false};
    for (int i = 0; i < p->run.observables; i++)
        if (!program_measure(p, &p->run.observable[i], job, &why))
            ensemble_add_failure(e, &why);
    return true;
}

bool ensemble_run(program *p, configuration_visitor *visit, void *context, failure *why)
{
    field *links = field_new_links(p->lat);
    random_stream stream = random_start(p->run.random, p->run.store_counter);
    ensemble e = {.p = p, .H = hopping_new(links, p->run.boundary)};
    for (e.index = 0; e.index < p->run.measurements; e.index++) {
        e.number = p->run.store_counter + e.index * p->run.nsave;
        if (read_and_measure(&e, links, &stream) && visit)
            visit(&e, context);
        gauge_header_release(&e.header);
    }
    hopping_free(e.H);
    field_release(links);

    if (e.failures > 0)
        failure_describe(why, "%lld part%s of the run failed:%s%s", (long long)e.failures,
                         e.failures == 1 ? "" : "s", e.listed,
                         e.failures > MAX_LISTED_FAILURES ? "\n  and more, shown above" : "");
    free(e.listed);
    return e.failures == 0;
}
