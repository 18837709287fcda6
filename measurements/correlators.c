#include "measurements/correlators.h"

#include <stdlib.h>

#include "lattice/slices.h"

/* gamma0 swaps the upper and lower spins, with a minus sign. */
static void bilinears(double *term, const double *chi)
{
    const double *upper = chi, *lower = chi + SPINOR_REALS / 2;
    term[CHANNEL_PP] = term[CHANNEL_PA] = term[CHANNEL_PV] = 0;
    for (int i = 0; i < SPINOR_REALS; i++)
        term[CHANNEL_PP] += chi[i] * chi[i];
    for (int re = 0, im = 1; re < SPINOR_REALS / 2; re += 2, im += 2) {
        term[CHANNEL_PA] -= 2 * (upper[re] * lower[re] + upper[im] * lower[im]);
        term[CHANNEL_PV] -= 2 * (upper[re] * lower[im] - upper[im] * lower[re]);
    }
}

solve_result correlators_measure(double *correlator, hopping *H, const measurement_parameters *m,
                                 const field *eta, int source_slice)
{
    field *chi = field_borrow(eta);
    const solve_result result = solver_propagate(H, m->quark, chi, eta, m->solver);
    if (result.converged) {
        const lattice *lat = field_lattice(eta);
        const int count = CHANNELS * lat->extent.at[m->axis];
        double *sums = NEW(double, count);
        slices_sum(sums, chi, m->axis, bilinears, CHANNELS);
        for (int i = 0; i < count; i++)
            correlator[i] = 2 * sums[(i + CHANNELS * source_slice) % count] *
                            lat->extent.at[m->axis] / (double)lat->volume;
        free(sums);
    }
    field_release(chi);
    return result;
}
