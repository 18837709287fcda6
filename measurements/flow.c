#include "measurements/flow.h"

#include <math.h>

#include "lattice/linear.h"
#include "lattice/links.h"
#include "lattice/loops.h"

/* The flow descends this action. */
static const gauge_action wilson = {.beta = 1.5};

/* Each stage moves along a combination of the forces so far, which one running sum provides. */
void flow_step(field *links, double step)
{
    static const struct {
        double force, move;
    } stage[] = {{1, 1.0 / 4}, {-32.0 / 17, -17.0 / 36}, {27.0 / 17, 17.0 / 36}};
    field *sum = field_new_momenta(field_lattice(links));
    field_zero(sum);
    for (int i = 0; i < 3; i++) {
        loops_add_force(sum, stage[i].force, wilson, links);
        links_move(links, -step * stage[i].move, sum);
    }
    field_release(sum);
}

flow_point *flow_measure(int *count, const field *links, double step, double max_time)
{
    flow_point *points = NEW(flow_point, ceil(max_time / (2 * step)) + 2);
    field *flowed = field_borrow(links);
    field_copy(flowed, links);
    double t = 0, energy_before = loops_measure_clover(flowed).energy;
    *count = 0;
    do {
        flow_step(flowed, step);
        t += step;
        const double plaquette = loops_measure(flowed, false).plaquette;
        const clover_averages clovers = loops_measure_clover(flowed);
        flow_step(flowed, step);
        const double energy_after = loops_measure_clover(flowed).energy;
        const double slope = (energy_after - energy_before) / (2 * step);
        points[(*count)++] = (flow_point){t,
                                          plaquette,
                                          36 * (1 - plaquette),
                                          clovers.energy,
                                          t * t * (2 * clovers.energy + t * slope),
                                          clovers.charge};
        t += step;
        energy_before = energy_after;
    } while (points[*count - 1].t < max_time);
    field_release(flowed);
    return points;
}
