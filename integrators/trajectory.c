#include "integrators/trajectory.h"

#include <math.h>

#include "lattice/linear.h"
#include "lattice/links.h"

static bool is_finite(const monomial *term, double action, failure *why)
{
    return isfinite(action) ||
           FAIL(why, "the action of monomial %s is not finite; check the couplings and step sizes",
                term->parameters.name);
}

/* The order of the draws is tmLQCD's. */
static bool refresh(dynamics *md, field *momenta, random_stream *stream, energy *e, failure *why)
{
    for (int i = 0; i < md->monomials; i++) {
        monomial *term = md->monomial[i];
        const double start = clock_seconds();
        term->tally = (monomial_tally){0};
        if (!term->heatbath(term, stream, PURPOSE_FIRST_MONOMIAL + i, &e->action[i], why) ||
            !is_finite(term, e->action[i], why))
            return false;
        time_table_add(md->times, start, "%d %s: heatbath and action", i, term->parameters.name);
    }
    const double start = clock_seconds();
    random_momenta(momenta, stream, PURPOSE_MOMENTA);
    e->kinetic = field_norm2(momenta) / 2;
    time_table_add(md->times, start, "drawing momenta");
    return true;
}

static bool measure(dynamics *md, const field *momenta, energy *e, failure *why)
{
    for (int i = 0; i < md->monomials; i++) {
        monomial *term = md->monomial[i];
        const double start = clock_seconds();
        if (!term->action(term, &e->action[i], why) || !is_finite(term, e->action[i], why))
            return false;
        time_table_add(md->times, start, "%d %s: heatbath and action", i, term->parameters.name);
    }
    e->kinetic = field_norm2(momenta) / 2;
    return true;
}

/* It makes heatbaths of its own, with the same noise, so as to leave no trace in the solvers. */
static bool monitor_forces(dynamics *md, random_stream stream, trajectory_result *result,
                           failure *why)
{
    const lattice *lat = field_lattice(md->links);
    field *force = field_new_momenta(lat);
    bool ok = refresh(md, force, &stream, &result->start, why);
    const double start = clock_seconds();
    for (int i = 0; ok && i < md->monomials; i++) {
        field_zero(force);
        ok = md->monomial[i]->add_force(md->monomial[i], force, 1, why);
        result->force[i] = (force_size){field_norm2(force) / AXES / (double)lat->volume,
                                        field_largest_norm2(force)};
    }
    field_release(force);
    dynamics_forget(md);
    time_table_add(md->times, start, "monitoring forces");
    return ok;
}

static double change(const dynamics *md, const energy *from, const energy *to)
{
    double dH = to->kinetic - from->kinetic;
    for (int i = 0; i < md->monomials; i++)
        dH += to->action[i] - from->action[i];
    return dH;
}

/* Leaves the links at the end of the trajectory again. */
static bool go_back(dynamics *md, field *momenta, const field *first_links,
                    trajectory_result *result, failure *why)
{
    field *last_links = field_borrow(md->links);
    field_copy(last_links, md->links);
    energy returned;
    const bool ok = dynamics_integrate(md, momenta, -md->integrator.tau, why) &&
                    measure(md, momenta, &returned, why);
    if (ok) {
        result->reversed_dH = change(md, &result->start, &returned);
        result->reversed_distance = links_mean_distance(md->links, first_links);
        field_copy(md->links, last_links);
    }
    field_release(last_links);
    return ok;
}

static bool propose(dynamics *md, field *momenta, trajectory_result *result, failure *why)
{
    if (!dynamics_integrate(md, momenta, md->integrator.tau, why) ||
        !dynamics_kept_group(links_reunitarise(md->links), why) ||
        !measure(md, momenta, &result->end, why))
        return false;
    result->dH = change(md, &result->start, &result->end);
    return isfinite(result->dH) ||
           FAIL(why, "dH is not finite; check the couplings and step sizes");
}

bool trajectory_run(dynamics *md, random_stream *stream, trajectory_options options,
                    trajectory_result *result, failure *why)
{
    *result = (trajectory_result){0};
    random_stream drawn = *stream;
    field *momenta = field_new_momenta(field_lattice(md->links));
    field *first_links = options.first_links ? options.first_links : field_borrow(md->links);
    field_copy(first_links, md->links);
    bool ok = dynamics_links_are_sound(md->links, why) &&
              (!options.monitor_forces || monitor_forces(md, drawn, result, why)) &&
              refresh(md, momenta, &drawn, &result->start, why) &&
              propose(md, momenta, result, why) &&
              (!options.check_reversibility || go_back(md, momenta, first_links, result, why)) &&
              dynamics_links_are_sound(md->links, why); /* or damage would pass for a rejection */
    if (ok) {
        const double u = random_uniform(&drawn, PURPOSE_ACCEPTANCE);
        result->accepted = options.always_accept || exp(-result->dH) > u;
    }
    if (ok && !result->accepted) {
        field_copy(md->links, first_links);
        ok = dynamics_links_are_sound(md->links, why);
    }
    if (ok) {
        *stream = drawn;
        stream->trajectory++;
    }
    dynamics_forget(md);
    if (!options.first_links)
        field_release(first_links);
    field_release(momenta);
    return ok;
}
