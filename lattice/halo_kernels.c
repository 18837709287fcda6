#include "lattice/halo_kernels.h"

#include "arch/kernel.h"
#include "lattice/halo_lanes.h"

KERNEL(pack_shifted, 0)
{
    const shifted_field *f = &a->source;
    const stencil_parcel *parcel = &f->tables.parcels[v];
    if (a->directions >> parcel->direction & 1)
        ghosts_store(a->send, &f->tables, parcel, f->element_lanes, 0,
                     shifted_here(f, parcel->vector, f->element[parcel->direction]),
                     f->element_lanes);
}
