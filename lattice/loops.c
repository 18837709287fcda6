#include "lattice/loops.h"

#include "lattice/loops_kernels.h"

DOUBLE_KERNEL_VARIANTS(cell_staples);
DOUBLE_KERNEL_VARIANTS(cell_loops);
DOUBLE_KERNEL_VARIANTS(cell_force);
DOUBLE_KERNEL_VARIANTS(collect_force);

typedef struct {
    plane_fields fields;
    field *staples;
    halo link_halo, staple_halo;
} open_plane;

static open_plane plane_open(const field *links, int mu, int nu, double rectangle_weight)
{
    open_plane plane = {.fields.axis = {mu, nu}};
    const neighbour_element far_links[] = {{FORWARD(mu), nu}, {FORWARD(nu), mu}};
    plane.fields.links = halo_shift(&plane.link_halo, links, far_links, 2);
    if (rectangle_weight == 0)
        return plane;

    plane.staples = field_new(
        links->lat, (field_shape){FIELD_MATRIX, PRECISION_DOUBLE, PARITY_BOTH, CELL_LINKS});
    LAUNCH_ON_VECTORS(cell_staples, links, NULL, plane.fields, field_write(plane.staples),
                      rectangle_weight);
    /* A link that two cells share is first on a path of one, and second on one of the other. */
    const neighbour_element outer_staples[] = {{FORWARD(mu), FIRST_STAPLE(1)},
                                               {FORWARD(nu), FIRST_STAPLE(0)},
                                               {BACKWARD(mu), SECOND_STAPLE(0)},
                                               {BACKWARD(nu), SECOND_STAPLE(1)}};
    plane.fields.staples = halo_shift(&plane.staple_halo, plane.staples, outer_staples, 4);
    return plane;
}

static void plane_close(const open_plane *plane)
{
    halo_close(&plane->staple_halo);
    halo_close(&plane->link_halo);
    field_release(plane->staples);
}

loop_averages loops_measure(const field *links, bool with_rectangles)
{
    enum { TEMPORAL, SPATIAL };
    exact_sum sums[2][KERNEL_MAX_SUMS] = {0};
    for (int mu = 0; mu < AXES; mu++)
        for (int nu = mu + 1; nu < AXES; nu++) {
            const open_plane plane = plane_open(links, mu, nu, with_rectangles);
            LAUNCH_ON_VECTORS(cell_loops, links, sums[mu == AXIS_T ? TEMPORAL : SPATIAL],
                              plane.fields);
            plane_close(&plane);
        }

    const machine *on = &links->lat->on;
    const double per_plane = 1 / (3.0 * (double)links->lat->volume);
    const double temporal = launch_total(on, &sums[TEMPORAL][0]) * per_plane;
    const double spatial = launch_total(on, &sums[SPATIAL][0]) * per_plane;
    exact_sum_merge(&sums[TEMPORAL][1], &sums[SPATIAL][1]);
    return (loop_averages){.plaquette = (temporal + spatial) / 6,
                           .temporal_plaquette = temporal / 3,
                           .rectangle = launch_total(on, &sums[TEMPORAL][1]) * per_plane / 12};
}

double loops_action(gauge_action action, loop_averages loops, int64_t volume)
{
    const double plaquette =
        loops.plaquette + action.anisotropy * (loops.temporal_plaquette - loops.plaquette);
    return -action.beta * (double)volume *
           (6 * (1 - 8 * action.c1) * plaquette + 12 * action.c1 * loops.rectangle);
}

void loops_add_force(field *force, double scale, gauge_action action, const field *links)
{
    field *second =
        field_new(links->lat, (field_shape){FIELD_ALGEBRA, PRECISION_DOUBLE, PARITY_BOTH, 2});
    for (int mu = 0; mu < AXES; mu++)
        for (int nu = mu + 1; nu < AXES; nu++) {
            const double weight =
                (1 - 8 * action.c1) * (1 + (mu == AXIS_T ? 1 : -1) * action.anisotropy);
            const open_plane plane = plane_open(links, mu, nu, action.c1);
            LAUNCH_ON_VECTORS(cell_force, links, NULL, plane.fields, weight,
                              -scale * action.beta / 3, field_write(force), field_write(second));
            plane_close(&plane);

            halo h;
            const neighbour_element from_behind[] = {{BACKWARD(mu), 0}, {BACKWARD(nu), 1}};
            const shifted_field shifted = halo_shift(&h, second, from_behind, 2);
            LAUNCH_ON_VECTORS(collect_force, links, NULL, {mu, nu}, shifted, field_write(force));
            halo_close(&h);
        }
    field_release(second);
}
