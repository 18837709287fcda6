/* lattice/halo_kernels.h: the arguments of the kernel behind halo_shift. */
#ifndef LATTICE_HALO_KERNELS_H
#define LATTICE_HALO_KERNELS_H

#include "lattice/halo.h"

typedef struct {
    shifted_field source;
    halo_targets send;
} pack_shifted_args;

#endif
