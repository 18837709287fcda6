/* measurements/correlators.h: pion correlators from noise on one slice, by the one-end trick.
 * McNeile and Michael, Phys. Rev. D73 (2006) 074506. */
#ifndef MEASUREMENTS_CORRELATORS_H
#define MEASUREMENTS_CORRELATORS_H

#include "measurements/parameters.h"
#include "solvers/solver.h"

/* With chi = D^-1 eta: chi^+ chi, chi^+ gamma0 chi and Im chi^+ gamma5 gamma0 chi. */
enum { CHANNEL_PP, CHANNEL_PA, CHANNEL_PV, CORRELATOR_CHANNELS };

/* correlator[CORRELATOR_CHANNELS n + channel] is twice the channel's mean over the slice n steps
 * past the source's, along m->axis. It is set only if the solve converges. */
solve_result correlators_measure(double *correlator, hopping *H, const measurement_parameters *m,
                                 const field *eta, int source_slice);

#endif
