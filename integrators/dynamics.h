/* integrators/dynamics.h: molecular dynamics of the links, nested over timescales. */
#ifndef INTEGRATORS_DYNAMICS_H
#define INTEGRATORS_DYNAMICS_H

#include "arch/timing.h"
#include "integrators/parameters.h"
#include "monomials/monomial.h"

/* A question that is asked, on all ranks, before the forces of a timescale. */
typedef struct {
    bool (*is_due)(void *context); /* may be NULL */
    void *context;
} interruption;

typedef struct {
    field *links;      /* borrowed */
    time_table *times; /* borrowed */
    integrator_parameters integrator;
    struct multigrid *multigrid; /* NULL without quarks */
    int monomials;
    monomial *monomial[MAX_MONOMIALS]; /* by timescale, then in the order given */
    interruption interruption;         /* makes an integration fail */
    bool careful;
} dynamics;

/* Borrows the hopping term on the links too. NULL if a monomial cannot be made. */
dynamics *dynamics_new(field *links, hopping *H, const monomial_parameters *monomials, int count,
                       integrator_parameters integrator, time_table *times, failure *why);
void dynamics_free(dynamics *md); /* NULL is ignored */

/* Careful dynamics solve in double precision alone, and test that each force is finite. */
void dynamics_set_careful(dynamics *md, bool careful);

/* The evaluations of each force on this timescale in one trajectory. */
double dynamics_forces_on(integrator_parameters integrator, int level);

/* Drop what the solvers have learnt, so that what follows depends on the fields alone. */
void dynamics_forget(dynamics *md);

/* Fails unless this count of links outside SU(3) is 0. */
bool dynamics_kept_group(int64_t off_group, failure *why);

/* Whether all are finite, and as near to SU(3) as those of any gauge file that can be read. */
bool dynamics_links_are_sound(const field *links, failure *why);

/* Move the links and momenta through a time tau, of either sign. The pseudofermions must have been
 * drawn. It fails if a solve does, and leaves the links of that moment; or if a link leaves SU(3).
 */
bool dynamics_integrate(dynamics *md, field *momenta, double tau, failure *why);

#endif
