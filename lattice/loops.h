/* lattice/loops.h: plaquettes, rectangles and clovers, and their forces. */
#ifndef LATTICE_LOOPS_H
#define LATTICE_LOOPS_H

#include "lattice/factor.h"
#include "lattice/field.h"
#include "lattice/parameters.h"

/* Means of Re tr / 3, which are 1 on unit links. */
typedef struct {
    double plaquette;
    double temporal_plaquette; /* over the three planes that contain t */
    double rectangle;          /* 0 unless asked for */
    double oriented[PLANES];
} loop_averages;

loop_averages loops_measure(const field *links, bool with_rectangles);

/* Without the constant, so not zero on unit links. */
double loops_action(gauge_action action, loop_averages loops, int64_t volume);

/* force += scale dS/d omega_a, where U -> exp(i omega_a lambda_a) U. */
void loops_add_force(field *force, double scale, gauge_action action, const field *links);

/* For each plane, C - C^+, where the clover C is the sum of the four plaquettes that begin and end
 * at the site, each turning from the lower axis to the higher. */
void loops_field_strength(field *strength, const field *links);

/* With G the traceless part of (C - C^+) / 8. */
typedef struct {
    double energy; /* the mean over sites of -tr G^2, summed over the planes */
    double charge; /* topological, with epsilon_txyz = 1 */
} clover_averages;

clover_averages loops_measure_clover(const field *links);

/* The mean of tr / 3 of the loop that winds once along an axis. */
complex_factor loops_polyakov(const field *links, int axis);

/* force += scale d/d omega_a of the sum of Re tr(weights C), for anti-Hermitian weights. */
void loops_add_clover_force(field *force, double scale, const field *weights, const field *links);

#endif
