/* measurements/flow.h: the Wilson flow. Luescher, JHEP 08 (2010) 071. */
#ifndef MEASUREMENTS_FLOW_H
#define MEASUREMENTS_FLOW_H

#include "lattice/field.h"

typedef struct {
    double t, plaquette;
    double plaquette_energy, clover_energy;
    double w; /* t d(t^2 E)/dt, of the clover energy */
    double charge;
} flow_point;

/* One step of the third-order Runge-Kutta scheme. */
void flow_step(field *links, double step);

/* The flow of a copy of the links, at t = step, 3 step, 5 step... up to the first that is at least
 * max_time. The points are to be freed. */
flow_point *flow_measure(int *count, const field *links, double step, double max_time);

#endif
