#include "lattice/halo_kernels.h"

#include "arch/kernel.h"
#include "lattice/halo_lanes.h"

KERNEL(pack_shifted, 0)
{
    const shifted_field *f = &a->source;
    const stencil_parcel parcel = parcel_at(&f->tables, v);
    void *send = a->send.of[parcel.direction];
    if (send)
        ghosts_copy(send, &f->tables, parcel,
                    shifted_here(f, parcel.vector, f->element[parcel.direction]), f->element_lanes);
}
