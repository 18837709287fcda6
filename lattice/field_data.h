/* lattice/field_data.h: the storage of a field, for the code that launches kernels on it.
 *
 * Data are stored as [parity][vector][element][number][lane]. A 16-bit spinor has a word for each
 * complex number, and then the scale of its site. */
#ifndef LATTICE_FIELD_DATA_H
#define LATTICE_FIELD_DATA_H

#include "lattice/field.h"
#include "lattice/stencil.h"

enum { PACKED_SPINOR_LANES = SPINOR_REALS / 2 + 1 };

struct field {
    const lattice *lat;
    field_shape shape;
    const struct stencil *stencil;
    int64_t first_vector, vectors; /* in the stencil's numbering */
    int element_lanes;             /* the vectors that one element occupies */
    uint64_t version;
    void *data;
    field *parts;
};

static inline const void *field_read(const field *f)
{
    return f ? f->data : NULL;
}

static inline void *field_write(field *f)
{
    if (!f)
        return NULL;
    f->version++;
    return f->data;
}

/* The elements of a field, numbered from 0, for kernels that need no neighbours. */
static inline kernel_range field_elements(const field *f)
{
    return (kernel_range){.end = f->vectors * f->shape.count, .live_lanes = f->stencil->live_lanes};
}

/* Its vectors in the stencil's numbering. */
static inline kernel_range field_vectors(const field *f, stencil_region region)
{
    return f->stencil->range[f->shape.parity][region];
}

#define LAUNCH_ON_ELEMENTS(name, f, sums, ...) \
    LAUNCH(name, &(f)->lat->on, (f)->shape.precision, field_elements(f), sums, __VA_ARGS__)
#define LAUNCH_ON_VECTORS(name, f, sums, ...)                                             \
    LAUNCH(name, &(f)->lat->on, (f)->shape.precision, field_vectors(f, REGION_ALL), sums, \
           __VA_ARGS__)

#endif
