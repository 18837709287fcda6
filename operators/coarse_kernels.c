#include "operators/coarse_kernels.h"

#include "arch/kernel.h"
#include "lattice/halo_lanes.h"
#include "lattice/tile_lanes.h"

#ifndef KERNEL_DOUBLE
/* Ghosts are the stored words, so they lose nothing. */
KERNEL(pack_coarse, 0)
{
    const stencil_parcel parcel = parcel_at(&a->in.tables, v);
    ghosts_copy(a->send.of[parcel.direction], &a->in.tables, parcel,
                spinor_at(a->in.data, (parcel.vector - a->in.first_vector) * a->in.count),
                a->in.count * SPINOR_LANES);
}

/* The element that a term reads: where it is stored, or else in `scratch`. */
INLINE const lane *operand(const coarse_hop_args *a, int64_t vector, int d, int element,
                           lane *scratch)
{
    const coarse_source *in = &a->in;
    if (d == ON_SITE)
        return strips_view(scratch,
                           spinor_at(a->self, (vector - a->first_vector) * in->count + element),
                           SPINOR_LANES);
    const stencil_step step = step_at(&in->tables, vector, d);
    const strip *x = spinor_at(in->data, (step.vector - in->first_vector) * in->count + element);
    return route_view(scratch, x, SPINOR_LANES, &in->tables, step.route, in->ghosts,
                      in->count * SPINOR_LANES, element * SPINOR_LANES);
}

INLINE void add_term(lane (*sum)[SPINOR_REALS], const coarse_hop_args *a, int64_t vector, int row,
                     int d, int first, int columns)
{
    const strip *rows =
        spinor_at(a->matrix[d], (vector * a->width + row) * a->width * SPINOR_NUMBERS);
    for (int element = 0; element < a->width; element++) {
        lane scratch[COLUMNS_AT_ONCE][SPINOR_LANES], tile[TILE_REALS];
        const lane *x[COLUMNS_AT_ONCE];
        for (int c = 0; c < columns; c++)
            x[c] = operand(a, vector, d, (first + c) * a->width + element, scratch[c]);
        UNROLL_ON_DEVICE
        for (int k = 0; k < SPINOR_NUMBERS; k += TILE) {
            tile_load(tile, rows + (element * SPINOR_NUMBERS + k) * SPINOR_LANES, 1, TILE);
            for (int c = 0; c < columns; c++)
                tile_add(sum[c], tile, x[c], k, k);
        }
    }
}

INLINE lane deliver(lane *psi, const coarse_hop_args *a, int64_t vector, int row, int column)
{
    const int64_t site = (vector - a->first_vector) * a->in.count;
    const int64_t element = site + column * a->width + row;
    for (int i = 0; i < SPINOR_REALS; i++)
        psi[i] *= lane_of(a->scale);
    if (a->adds_self)
        spinor_add(psi, a->on_self.same[a->doublet ? column % 2 : 0], spinor_at(a->self, element));
    if (a->adds_self && a->doublet)
        spinor_add(psi, a->on_self.partner,
                   spinor_at(a->self, site + (column ^ 1) * a->width + row));
    if (a->addend)
        spinor_add(psi, chiral_number(1, 0), spinor_at(a->addend, element));
    spinor_store(spinor_at(a->out, element), psi);
    return complex_dot_re(psi, psi, SPINOR_NUMBERS);
}

/* v counts the elements of a column, over the vectors of `out`. */
KERNEL(coarse_hop, 1)
{
    const int64_t vector = a->first_vector + v / a->width;
    const int row = (int)(v % a->width), all_columns = a->in.count / a->width;
    for (int first = 0; first < all_columns; first += COLUMNS_AT_ONCE) {
        const int columns = columns_from(first, all_columns);
        lane sum[COLUMNS_AT_ONCE][SPINOR_REALS];
        memset(sum, 0, columns * sizeof *sum);
        for (int d = 0; d < COARSE_TERMS; d++)
            if (a->matrix[d])
                add_term(sum, a, vector, row, d, first, columns);
        for (int c = 0; c < columns; c++)
            term[0] += deliver(sum[c], a, vector, row, first + c);
    }
}

#else
/* In a site's matrix of n columns. */
INLINE int entry_at(int n, int row, int column)
{
    return (row / SPINOR_NUMBERS * n + column) * SPINOR_NUMBERS + row % SPINOR_NUMBERS;
}

INLINE void assemble(strip *A, const coarse_invert_args *a, const strip *X)
{
    const int m = a->elements * SPINOR_NUMBERS, n = a->flavours * m;
    for (int column = 0; column < n; column++)
        for (int row = 0; row < n; row++) {
            const bool same = row / m == column / m;
            complex_lane z = complex_scale(lane_of(same ? a->scale : 0),
                                           complex_load(X, entry_at(m, row % m, column % m)));
            if (row % m == column % m)
                z = complex_add(z, chiral_broadcast(same ? a->site.same[row / m] : a->site.partner,
                                                    row % SPINOR_NUMBERS));
            complex_store(A, entry_at(n, row, column), z);
        }
}

/* Gauss and Jordan's method, in place and by columns. The Hermitian part of a block's operator is
 * positive, so it needs no pivoting, which lanes could not share. */
KERNEL(coarse_invert, 0)
{
    const int m = a->elements * SPINOR_NUMBERS, n = a->flavours * m;
    strip *A = strip_at(a->inverse, v * 2 * n * n);
    assemble(A, a, strip_at(a->X, v * 2 * m * m));
    for (int k = 0; k < n; k++) {
        const complex_lane pivot = complex_load(A, entry_at(n, k, k));
        const complex_lane reciprocal = complex_scale(
            lane_of(1) / lane_fma(pivot.re, pivot.re, pivot.im * pivot.im), complex_conj(pivot));
        complex_store(A, entry_at(n, k, k), complex_of(lane_of(0), lane_of(0)));
        for (int j = 0; j < n; j++) {
            if (j == k)
                continue;
            const complex_lane factor = complex_mul(reciprocal, complex_load(A, entry_at(n, k, j)));
            for (int first = 0; first < n; first += SPINOR_NUMBERS)
                for (int i = 0; i < SPINOR_NUMBERS; i++)
                    complex_store(A, entry_at(n, first, j) + i,
                                  complex_fma(complex_turn(factor, 2),
                                              complex_load(A, entry_at(n, first, k) + i),
                                              complex_load(A, entry_at(n, first, j) + i)));
            complex_store(A, entry_at(n, k, j), factor);
        }
        for (int i = 0; i < n; i++)
            complex_store(A, entry_at(n, i, k),
                          i == k ? reciprocal
                                 : complex_mul(complex_turn(reciprocal, 2),
                                               complex_load(A, entry_at(n, i, k))));
    }
}
#endif
