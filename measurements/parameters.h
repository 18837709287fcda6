/* measurements/parameters.h: what a run chooses about an observable. */
#ifndef MEASUREMENTS_PARAMETERS_H
#define MEASUREMENTS_PARAMETERS_H

#include "operators/parameters.h"
#include "solvers/parameters.h"

/* One of each type, and a second Polyakov loop. */
enum { MAX_MEASUREMENTS = 6, MAX_SAMPLES = 1000 };

typedef enum {
    MEASURE_CORRELATORS,
    MEASURE_PIONNORM,
    MEASURE_POLYAKOVLOOP,
    MEASURE_ORIENTEDPLAQUETTES,
    MEASURE_GRADIENTFLOW
} measurement_type;

typedef struct {
    measurement_type type;
    int frequency; /* in trajectories */
    int axis;      /* of a correlator or a Polyakov loop */

    dirac_parameters quark;
    solver_parameters solver;
    int samples;
    bool all_slices;

    double flow_step, flow_time;
} measurement_parameters;

#endif
