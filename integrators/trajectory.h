/* integrators/trajectory.h: one step of the Hybrid Monte Carlo chain.
 * Duane, Kennedy, Pendleton and Roweth, Phys. Lett. B195 (1987) 216. */
#ifndef INTEGRATORS_TRAJECTORY_H
#define INTEGRATORS_TRAJECTORY_H

#include "integrators/dynamics.h"

typedef struct {
    bool always_accept; /* thermalisation */
    bool check_reversibility;
    bool monitor_forces;
    field *first_links; /* gets those that the trajectory starts from; may be NULL */
} trajectory_options;

typedef struct {
    double kinetic;
    double action[MAX_MONOMIALS]; /* in the order of the dynamics */
} energy;

/* Of the sum of F_a^2 on a link. */
typedef struct {
    double mean, largest;
} force_size;

typedef struct {
    bool accepted;
    double dH;
    energy start, end;
    force_size force[MAX_MONOMIALS]; /* at the start, if monitored */

    /* After integrating back again: the change of H, and the mean distance of the links. */
    double reversed_dH, reversed_distance;
} trajectory_result;

/* Draw, integrate, accept or reject, and advance the stream to the next trajectory. The monomials'
 * tallies start from zero. It fails if a solve does, if an action is not finite or a link not in
 * SU(3), or on an interruption. The links are then as at that moment, and the stream as before. */
bool trajectory_run(dynamics *md, random_stream *stream, trajectory_options options,
                    trajectory_result *result, failure *why);

#endif
