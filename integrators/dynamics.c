#include "integrators/dynamics.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "integrators/scheme.h"
#include "lattice/linear.h"
#include "lattice/links.h"
#include "solvers/multigrid.h"

double dynamics_forces_on(integrator_parameters integrator, int level)
{
    double steps = 1;
    for (int above = integrator.timescales - 1; above > level; above--) {
        const scheme coarser = scheme_of(integrator.timescale[above]);
        steps *= (double)integrator.timescale[above].steps * scheme_count(&coarser, STAGE_DRIFT);
    }
    steps *= integrator.timescale[level].steps;
    const scheme own = scheme_of(integrator.timescale[level]);
    const int merged = own.stage[0].kind == STAGE_KICK; /* with the last of the step before */
    return merged + steps * (scheme_count(&own, STAGE_KICK) - merged +
                             2 * scheme_count(&own, STAGE_GRADIENT_KICK));
}

/* In one trajectory, near enough. */
static int forces_on(integrator_parameters integrator, int level)
{
    double forces = 1;
    for (int above = level; above < integrator.timescales; above++) {
        const timescale_parameters timescale = integrator.timescale[above];
        const int drifts = scheme_of(timescale).stages / 2;
        forces *= (double)timescale.steps * drifts;
    }
    return (int)fmin(forces, 1e6);
}

/* All solves share one multigrid, which the first monomial's input describes. */
static monomial_parameters with_multigrid(dynamics *md, hopping *H, monomial_parameters m)
{
    if (m.type == MONOMIAL_GAUGE)
        return m;
    if (!md->multigrid)
        md->multigrid = multigrid_new(H, m.acceptance.wanted);
    m.heatbath.multigrid = m.force.multigrid = m.acceptance.multigrid = md->multigrid;
    m.heatbath.solves_ahead = m.force.solves_ahead = m.acceptance.solves_ahead =
        2 + (m.type == MONOMIAL_RATCOR ? 0 : forces_on(md->integrator, m.timescale));
    return m;
}

dynamics *dynamics_new(field *links, hopping *H, const monomial_parameters *monomials, int count,
                       integrator_parameters integrator, time_table *times, failure *why)
{
    dynamics *md = NEW(dynamics, 1);
    *md = (dynamics){.links = links, .times = times, .integrator = integrator};
    for (int level = 0; level < integrator.timescales; level++)
        for (int i = 0; i < count; i++) {
            if (monomials[i].timescale != level)
                continue;
            const monomial_parameters parameters = with_multigrid(md, H, monomials[i]);
            monomial *term = monomial_new(&parameters, H, why);
            if (!term) {
                dynamics_free(md);
                return NULL;
            }
            md->monomial[md->monomials++] = term;
        }
    return md;
}

void dynamics_free(dynamics *md)
{
    if (!md)
        return;
    for (int i = 0; i < md->monomials; i++)
        monomial_free(md->monomial[i]);
    multigrid_free(md->multigrid);
    free(md);
}

void dynamics_set_careful(dynamics *md, bool careful)
{
    md->careful = careful;
    for (int i = 0; i < md->monomials; i++) {
        monomial_parameters *m = &md->monomial[i]->parameters;
        m->heatbath.in_double = m->force.in_double = m->acceptance.in_double = careful;
    }
}

void dynamics_forget(dynamics *md)
{
    for (int i = 0; i < md->monomials; i++)
        if (md->monomial[i]->forget)
            md->monomial[i]->forget(md->monomial[i]);
    if (md->multigrid)
        multigrid_forget(md->multigrid);
}

/* Kicks commute with one another, as do drifts. Each is owed until one of the other kind comes,
 * which merges neighbours within a step, between steps and between timescales alike. */
typedef struct {
    dynamics *md;
    field *momenta;
    double owed_kick[MAX_TIMESCALES], owed_drift;
    failure *why;
} motion;

static bool add_force(const motion *m, int level, field *force, double scale)
{
    const interruption question = m->md->interruption;
    if (question.is_due && question.is_due(question.context))
        return FAIL(m->why, "the trajectory was interrupted");
    for (int i = 0; i < m->md->monomials; i++) {
        monomial *term = m->md->monomial[i];
        if (term->parameters.timescale != level)
            continue;
        const double start = clock_seconds();
        if (!term->add_force(term, force, scale, m->why))
            return false;
        if (m->md->careful && !isfinite(field_norm2(force)))
            return FAIL(
                m->why,
                "the force of monomial %s is not finite; check the couplings and step sizes",
                term->parameters.name);
        time_table_add(m->md->times, start, "%d %s: force", i, term->parameters.name);
    }
    return true;
}

bool dynamics_kept_group(int64_t off_group, failure *why)
{
    return off_group == 0 ||
           FAIL(why, "%" PRId64 " links are no longer in SU(3), or not finite", off_group);
}

bool dynamics_links_are_sound(const field *links, failure *why)
{
    return dynamics_kept_group(links_count_off_group(links, LINKS_LOOSEST_TOLERANCE), why);
}

static bool move_links(const motion *m, double step, const field *along)
{
    const double start = clock_seconds();
    const int64_t off_group = links_move(m->md->links, step, along);
    time_table_add(m->md->times, start, "link updates");
    return dynamics_kept_group(off_group, m->why) ||
           FAIL(m->why, "%s; if that recurs, check the couplings and step sizes", m->why->text);
}

static bool settle_kicks(motion *m)
{
    for (int level = 0; level < m->md->integrator.timescales; level++) {
        if (m->owed_kick[level] != 0 && !add_force(m, level, m->momenta, -m->owed_kick[level]))
            return false;
        m->owed_kick[level] = 0;
    }
    return true;
}

static bool settle_drift(motion *m)
{
    const double step = m->owed_drift;
    m->owed_drift = 0;
    return step == 0 || move_links(m, step, m->momenta);
}

/* Yin and Mawhinney, PoS LATTICE2011 051: a displaced force stands in for its gradient. */
static bool gradient_kick(const motion *m, int level, double length, double step)
{
    field *force = field_borrow(m->momenta), *undisplaced = field_borrow(m->md->links);
    field_zero(force);
    field_copy(undisplaced, m->md->links);
    bool ok = add_force(m, level, force, 1) && move_links(m, -step * step / 24, force);
    field_release(force);
    ok = ok && add_force(m, level, m->momenta, -length) &&
         dynamics_links_are_sound(m->md->links, m->why); /* no later update will see them */
    if (ok)
        field_copy(m->md->links, undisplaced);
    field_release(undisplaced);
    return ok;
}

static bool run_level(motion *m, int level, double time)
{
    if (level < 0) {
        m->owed_drift += time;
        return settle_kicks(m);
    }

    const timescale_parameters timescale = m->md->integrator.timescale[level];
    const scheme one_step = scheme_of(timescale);
    const double step = time / timescale.steps;
    bool ok = true;
    for (int64_t n = 0; ok && n < (int64_t)timescale.steps * one_step.stages; n++) {
        const stage now = one_step.stage[n % one_step.stages];
        if (now.kind == STAGE_DRIFT) {
            ok = run_level(m, level - 1, now.length * step);
            continue;
        }
        if (!settle_drift(m))
            return false;
        if (now.kind == STAGE_KICK)
            m->owed_kick[level] += now.length * step;
        else
            ok = gradient_kick(m, level, now.length * step, step);
    }
    return ok;
}

bool dynamics_integrate(dynamics *md, field *momenta, double tau, failure *why)
{
    motion m = {.md = md, .momenta = momenta, .why = why};
    return run_level(&m, md->integrator.timescales - 1, tau) && settle_drift(&m) &&
           settle_kicks(&m);
}
