#include "lattice/layout.h"

#include <stdlib.h>
#include <string.h>

#include "arch/memory.h"

/* Anchors are visited in columns of this width in x and y, which keeps the time slices that a hop
 * reads in cache. */
enum { COLUMN_WIDTH = 8 };

/* The axis, other than `skipped`, whose extent in the box is a multiple of `factor` and whose
 * halving shuffles fewest lanes; -1 if there is none. Across a split axis, lanes also make the halo
 * come in part vectors. */
static int axis_to_halve(coordinates box, coordinates grid, int factor, int skipped)
{
    int best = -1;
    double least = 0;
    for (int mu = 0; mu < AXES; mu++) {
        const double cost = (grid.at[mu] > 1 ? 4.0 : 1.0) / box.at[mu];
        if (mu != skipped && box.at[mu] % factor == 0 && (best < 0 || cost <= least)) {
            best = mu;
            least = cost;
        }
    }
    return best;
}

/* Double the group until it fills the lanes, by translations that are even in steps of `unit`. The
 * box of the anchors keeps an even extent. */
static void choose_images(site_layout *layout, coordinates grid, int lanes, int unit)
{
    coordinates box = layout->extent;
    int partner = -1;
    for (layout->images = 1; layout->images < lanes; layout->images *= 2) {
        coordinates shift = {{0}};
        int mu = axis_to_halve(box, grid, 4 * unit, -1);
        if (mu < 0) {
            /* Every half extent is odd: pair each with that of one axis, which stays whole. */
            partner = partner < 0 ? axis_to_halve(box, grid, 2 * unit, -1) : partner;
            mu = axis_to_halve(box, grid, 2 * unit, partner);
            if (mu < 0)
                break;
            shift.at[partner] = box.at[partner] / 2;
        }
        shift.at[mu] = box.at[mu] /= 2;
        for (int i = 0; i < layout->images; i++)
            layout->image[layout->images + i] =
                coordinates_add_periodic(layout->image[i], shift, layout->extent);
    }
    layout->box = box;
}

/* Smaller lattices stay in cache as they are. The volume is global, so that the grid has no say. */
enum { LEAST_VOLUME_FOR_DOMAINS = 16 * 16 * 16 * 16 };

static bool holds_domains(coordinates extent, coordinates grid)
{
    for (int mu = 0; mu < AXES; mu++)
        if (extent.at[mu] % DOMAIN_SIDE != 0 ||
            extent.at[mu] * grid.at[mu] % (2 * DOMAIN_SIDE) != 0)
            return false;
    return coordinates_volume(extent) * coordinates_volume(grid) >= LEAST_VOLUME_FOR_DOMAINS;
}

static int column_width(int extent, int corner)
{
    return extent - corner < COLUMN_WIDTH ? extent - corner : COLUMN_WIDTH;
}

static size_t bytes_in(const site_layout *layout)
{
    return sizeof *layout +
           coordinates_volume(layout->extent) / layout->images * sizeof *layout->anchor;
}

site_layout *layout_new(coordinates extent, coordinates grid, int origin_parity, int lanes)
{
    site_layout group = {.extent = extent, .images = 1};
    if (holds_domains(extent, grid))
        choose_images(&group, grid, lanes, DOMAIN_SIDE);
    group.moves_domains = group.images == lanes;
    if (!group.moves_domains)
        choose_images(&group, grid, lanes, 1);
    const coordinates box = group.box;
    group.image_bits = __builtin_ctz(group.images);
    site_layout *layout = memory_zeroed(1, bytes_in(&group));
    *layout = group;

    int64_t next[2] = {0, coordinates_volume(box) / 2};
    for (int x = 0; x < box.at[AXIS_X]; x += COLUMN_WIDTH)
        for (int y = 0; y < box.at[AXIS_Y]; y += COLUMN_WIDTH) {
            const coordinates corner = {{0, x, y, 0}};
            coordinates column = box;
            column.at[AXIS_X] = column_width(box.at[AXIS_X], x);
            column.at[AXIS_Y] = column_width(box.at[AXIS_Y], y);
            for (int64_t i = 0; i < coordinates_volume(column); i++) {
                const coordinates site = coordinates_add(corner, coordinates_of(i, column));
                layout->anchor[next[coordinates_parity(site) ^ origin_parity]++] = site;
            }
        }
    return layout;
}

void layout_free(site_layout *layout)
{
    free(layout);
}

const site_layout *layout_for_kernels(const site_layout *layout, const machine *on)
{
    const size_t bytes = bytes_in(layout);
    return launch_table(on, memcpy(memory_zeroed(1, bytes), layout, bytes), bytes);
}
