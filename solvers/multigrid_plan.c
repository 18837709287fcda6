#include "solvers/multigrid_plan.h"

#include <math.h>

#include "lattice/blocks.h"

enum { NO_SUCH_SIDE = -1 };
enum { LONGEST_SIDE = 12, SMALLEST_BLOCK = 16, SMALL_BLOCK = 81, WORTH_A_THIRD_LEVEL = 256 };

/* From these twisted masses on there are few low modes. A third level then saves nothing, and fewer
 * vectors save more in the set-up than a dozen solves lose. */
static const double heavy_mass = 0.03, very_heavy_mass = 0.1;

/* How far a size is from the ideal, and much further if it is not the one wanted. */
static double penalty_of(coordinates size, int ideal, coordinates wanted)
{
    double penalty = 0;
    for (int mu = 0; mu < AXES; mu++)
        penalty += pow(log((double)size.at[mu] / ideal), 2) +
                   (wanted.at[mu] != 0 && wanted.at[mu] != size.at[mu] ? 100 : 0);
    return penalty;
}

static bool choose_block(coordinates *best, coordinates extent, coordinates grid, int ideal,
                         coordinates wanted, int least_volume)
{
    const coordinates sides = {{LONGEST_SIDE, LONGEST_SIDE, LONGEST_SIDE, LONGEST_SIDE}};
    double least = INFINITY;
    for (int64_t n = 0; n < coordinates_volume(sides); n++) {
        const coordinates size =
            coordinates_add(coordinates_of(n, sides), (coordinates){{1, 1, 1, 1}});
        if (coordinates_volume(size) >= least_volume && blocks_fit(extent, grid, size) &&
            penalty_of(size, ideal, wanted) < least - 1e-9) {
            least = penalty_of(size, ideal, wanted);
            *best = size;
        }
    }
    return isfinite(least);
}

/* A chirality has six components on a site, of which the vectors may take half. */
static int vectors_for(coordinates block, multigrid_parameters wanted)
{
    const int64_t volume = coordinates_volume(block);
    const double most = fmin(BLOCKS_MAX_VECTORS, 3.0 * (double)volume);
    const int chosen = volume < SMALL_BLOCK || wanted.least_mass >= very_heavy_mass ? 12
                       : wanted.least_mass >= heavy_mass                            ? 18
                                                                                    : 24;
    const double vectors = wanted.vectors > 0 ? fmin(wanted.vectors, most) : chosen;
    return (int)ceil(vectors / VECTORS_IN_AN_ELEMENT) * VECTORS_IN_AN_ELEMENT;
}

multigrid_plan multigrid_plan_for(const lattice *lat, multigrid_parameters wanted)
{
    multigrid_plan plan = {.levels = 1,
                           .setup_rounds = wanted.setup_rounds > 0 ? wanted.setup_rounds : 2};
    for (int mu = 0; mu < AXES; mu++)
        if (wanted.block.at[mu] == 0 && wanted.blocks_in_a_box.at[mu] > 0)
            wanted.block.at[mu] = lat->local.at[mu] % wanted.blocks_in_a_box.at[mu] == 0
                                      ? lat->local.at[mu] / wanted.blocks_in_a_box.at[mu]
                                      : NO_SUCH_SIDE;
    if (!choose_block(&plan.block[0], lat->extent, lat->grid, 4, wanted.block, SMALLEST_BLOCK))
        return plan;
    plan.vectors = vectors_for(plan.block[0], wanted);

    coordinates coarse = lat->extent;
    plan.as_wanted = plan.vectors >= wanted.vectors;
    for (int mu = 0; mu < AXES; mu++) {
        coarse.at[mu] /= plan.block[0].at[mu];
        plan.as_wanted &= wanted.block.at[mu] == 0 || wanted.block.at[mu] == plan.block[0].at[mu];
    }
    const bool three = wanted.levels == 0 ? coordinates_volume(coarse) >= WORTH_A_THIRD_LEVEL &&
                                                wanted.least_mass < heavy_mass
                                          : wanted.levels > 2;
    plan.levels =
        2 + (three && choose_block(&plan.block[1], coarse, lat->grid, 2, (coordinates){{0}}, 4));
    plan.as_wanted &= wanted.levels == 0 || wanted.levels == plan.levels;
    return plan;
}

/* Work fields; each vector and its part of P; the coarse matrices, and room to invert one. */
double multigrid_bytes_a_site(multigrid_plan plan)
{
    const double coarse_entries = pow(2.0 * plan.vectors, 2);
    return 6000 + 104 * plan.vectors +
           110 * coarse_entries / (double)coordinates_volume(plan.block[0]);
}
