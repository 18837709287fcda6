#include "measurements/correlators.h"

#include <stdlib.h>

#include "lattice/slices.h"

solve_result correlators_measure(double *correlator, hopping *H, const measurement_parameters *m,
                                 const field *eta, int source_slice)
{
    field *chi = field_borrow(eta);
    const solve_result result = solver_propagate(H, m->quark, chi, eta, m->solver);
    if (result.converged) {
        const lattice *lat = field_lattice(eta);
        const int slices = lat->extent.at[m->axis];
        const double scale = 2 * slices / (double)lat->volume;
        slice_sums *sums = NEW(slice_sums, slices);
        slices_sum(sums, chi, m->axis);
        for (int n = 0; n < slices; n++) {
            /* gamma0 swaps the upper and lower spins, with a minus sign. */
            const slice_sums s = sums[(n + source_slice) % slices];
            correlator[CORRELATOR_CHANNELS * n + CHANNEL_PP] = scale * s.norm2;
            correlator[CORRELATOR_CHANNELS * n + CHANNEL_PA] = -2 * scale * s.overlap.re;
            correlator[CORRELATOR_CHANNELS * n + CHANNEL_PV] = -2 * scale * s.overlap.im;
        }
        free(sums);
    }
    field_release(chi);
    return result;
}
