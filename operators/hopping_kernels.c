#include "operators/hopping_kernels.h"

#include "arch/kernel.h"
#include "lattice/halo_lanes.h"
#include "lattice/spinor_lanes.h"
#include "lattice/su3_lanes.h"
#include "operators/clover_lanes.h"
#include "operators/gamma_lanes.h"

enum { STORED_ROW_LANES = COLOURS * STORED_NUMBER_LANES };

/* A projector 1 -+ gamma_mu has rank two. Spin s < 2 of its image is psi_s + i^turns psi_partner,
 * and spin `partner` is i^-turns times that. */
INLINE spin_pair pair_of(int direction, int s)
{
    spin_pair pair = gamma_row(direction / 2, s);
    pair.turns ^= direction == FORWARD(direction / 2) ? 2 : 0;
    return pair;
}

INLINE void project(lane *h, const strip *spinor, int direction)
{
    lane room[SPINOR_LANES];
    const lane *site = strips_view(room, spinor, SPINOR_LANES), *unit = site + LAST_WORD;
    UNROLL
    for (int k = 0; k < 2 * COLOURS; k++) {
        const spin_pair pair = pair_of(direction, k / COLOURS);
        const int j = pair.partner * COLOURS + k % COLOURS;
        const stored_lane re = stored_re(site, k), im = stored_im(site, k);
        const stored_lane to_re = pair.turns & 1 ? stored_im(site, j) : stored_re(site, j);
        const stored_lane to_im = pair.turns & 1 ? stored_re(site, j) : stored_im(site, j);
        h[2 * k] = spinor_value(unit, stored_value((pair.turns + 1) & 2 ? re - to_re : re + to_re));
        h[2 * k + 1] = spinor_value(unit, stored_value(pair.turns & 2 ? im - to_im : im + to_im));
    }
}

INLINE const strip *source_at(const hop_source *in, int64_t vector, int flavour)
{
    return spinor_at(in->data, (vector - in->first_vector) * in->flavours + flavour);
}

/* Knowing the bulk at compile time leaves no branch between the hops. */
INLINE void project_neighbour(lane *h, const hop_source *in, int64_t v, int flavour, int direction,
                              bool is_bulk)
{
    const stencil_step step = step_at(&in->tables, v, direction);
    const int route = is_bulk ? step.route & INT32_MAX : step.route;
    project(h, route_source(source_at(in, step.vector, flavour), &in->tables, route), direction);
    if (route != 0)
        follow_route(h, h, HALF_SPINOR_REALS, &in->tables, route, in->ghosts,
                     in->flavours * HALF_SPINOR_REALS, flavour * HALF_SPINOR_REALS);
}

INLINE strip *link_at(const hop_links *links, int rows, int64_t v, int direction)
{
    return strip_at(links->data, (v * DIRECTIONS + direction) * rows * STORED_ROW_LANES);
}

INLINE void row_load(lane *row, const strip *stored)
{
    lane words[STORED_ROW_LANES];
    UNROLL
    for (int i = 0; i < STORED_ROW_LANES; i++)
        words[i] = strip_get_once(stored, i);
    UNROLL
    for (int k = 0; k < COLOURS; k++)
        complex_put(row, k, stored_unpack(words, k));
}

/* chi[s] = colour `row` of the link times spin s of h. Rows come in order, and u keeps them; with
 * one at a time, they fit in the registers beside h. Colours 0 and 1 come out in LINK_UNITs, and
 * a rebuilt colour 2 in their square. */
INLINE void carry_row(complex_lane *chi, lane *u, const lane *h, const hop_links *links, int rows,
                      int64_t v, int direction, int row)
{
    if (row < 2 || rows == COLOURS)
        row_load(u + row * ROW_REALS, link_at(links, rows, v, direction) + row * STORED_ROW_LANES);
    else
        row_complete(u + row * ROW_REALS, u, u + ROW_REALS);
    UNROLL
    for (int s = 0; s < 2; s++) {
        chi[s] = complex_mul(matrix_get(u, row, 0, false), complex_get(h, s * COLOURS));
        UNROLL
        for (int k = 1; k < COLOURS; k++)
            chi[s] =
                complex_fma(matrix_get(u, row, k, false), complex_get(h, s * COLOURS + k), chi[s]);
    }
    if (row == 2 && rows == 2 && links->has_phase[direction / 2]) {
        const complex_lane determinant = complex_broadcast(links->determinant[direction]);
        chi[0] = complex_mul(determinant, chi[0]);
        chi[1] = complex_mul(determinant, chi[1]);
    }
}

INLINE void accumulate(lane *sum, int k, complex_lane z, bool first)
{
    complex_put(sum, k, first ? z : complex_add(complex_get(sum, k), z));
}

/* Hardware prefetchers do not follow so many streams, so each hop asks for a share of what the next
 * vector needs, and of what this one needs last. In the order of memory, neighbours along z are in
 * cache already. */
INLINE void prefetch_next(const hop_args *a, int rows, int64_t v, int flavour, int direction)
{
    const int64_t next = !ON_DEVICE && a->successors ? a->successors[v] : v + 1;
    const int64_t element = (next - a->first_vector) * a->in.flavours + flavour;
    strips_prefetch(link_at(&a->links, rows, next, direction), rows * STORED_ROW_LANES);
    if (a->clover && direction < TERM_ELEMENTS)
        strips_prefetch(spinor_at(a->clover, v * TERM_ELEMENTS + direction), SPINOR_LANES);
    if (a->inverse && direction < INVERSE_ELEMENTS)
        strips_prefetch(spinor_at(a->inverse, v * INVERSE_ELEMENTS + direction), SPINOR_LANES);
    if (direction < FORWARD(AXIS_Z) || a->successors)
        strips_prefetch(source_at(&a->in, step_at(&a->in.tables, next, direction).vector, flavour),
                        SPINOR_LANES);
    const void *operand = a->self == a->out ? a->addend : a->self;
    if (direction == FORWARD(AXIS_Z))
        strips_prefetch(spinor_at(a->out, element), SPINOR_LANES);
    else if (direction == BACKWARD(AXIS_Z) && operand)
        strips_prefetch(spinor_at(operand, element), SPINOR_LANES);
}

INLINE void add_hop(lane *sum, const hop_args *a, int rows, int64_t v, int flavour, int direction,
                    bool first, bool is_bulk)
{
    lane h[HALF_SPINOR_REALS], u[MATRIX_REALS];
    project_neighbour(h, &a->in, v, flavour, direction, is_bulk);
    prefetch_next(a, rows, v, flavour, direction);
    UNROLL
    for (int row = 0; row < COLOURS; row++) {
        complex_lane chi[2];
        carry_row(chi, u, h, &a->links, rows, v, direction, row);
        UNROLL
        for (int s = 0; s < 2; s++) {
            const spin_pair pair = pair_of(direction, s);
            accumulate(sum, s * COLOURS + row, chi[s], first);
            accumulate(sum, pair.partner * COLOURS + row, complex_turn(chi[s], -pair.turns), first);
        }
        keep_in_memory(sum);
    }
}

INLINE void add_hops(lane *sum, const hop_args *a, int rows, int64_t v, int flavour, bool is_bulk)
{
    UNROLL
    for (int direction = 0; direction < DIRECTIONS; direction++)
        add_hop(sum, a, rows, v, flavour, direction, direction == 0, is_bulk);
}

INLINE void scale_hops(lane *psi, const hop_args *a, const lane *sum)
{
    UNROLL
    for (int k = 0; k < SPINOR_NUMBERS; k++) {
        const double unit = k % COLOURS == 2 ? LINK_UNIT * LINK_UNIT : LINK_UNIT;
        const complex_lane factor =
            complex_scale(lane_of(1 / unit), chiral_broadcast(a->on_hop, k));
        complex_put(psi, k, complex_mul(factor, complex_get(sum, k)));
    }
}

INLINE int64_t element_of(const hop_args *a, int64_t v, int flavour)
{
    return (v - a->first_vector) * a->in.flavours + flavour;
}

/* psi = on_hop H in + (on_self + on_clover clover) self */
INLINE void gather(lane *psi, const hop_args *a, int64_t v, int flavour, bool doublet)
{
    lane sum[SPINOR_REALS];
    if (BY_PRECISION(a->links.rows == COLOURS, false))
        add_hops(sum, a, COLOURS, v, flavour, false);
    else if (ON_DEVICE && a->is_bulk)
        add_hops(sum, a, 2, v, flavour, true);
    else
        add_hops(sum, a, 2, v, flavour, false);
    scale_hops(psi, a, sum);

    const int64_t element = element_of(a, v, flavour);
    if (a->self)
        spinor_add(psi, a->on_self.same[doublet ? flavour % 2 : 0], spinor_at(a->self, element));
    if (a->self && doublet)
        spinor_add(psi, a->on_self.partner, spinor_at(a->self, element ^ 1));
    if (a->clover)
        term_add(psi, a->on_clover, spinor_at(a->clover, v * TERM_ELEMENTS),
                 spinor_at(a->self, element));
}

/* out = psi + addend; returns |out|^2. */
INLINE lane deliver(lane *psi, const hop_args *a, int64_t element)
{
    if (a->addend) {
        UNROLL
        for (int k = 0; k < SPINOR_NUMBERS; k++)
            accumulate(psi, k, spinor_get(spinor_at(a->addend, element), k), false);
    }
    spinor_store(spinor_at(a->out, element), psi);
    return complex_dot_re(psi, psi, SPINOR_NUMBERS);
}

/* Inlined into the loop over flavours, these would spill every address they use. */
OUT_OF_LINE lane hop_flavour(const hop_args *a, int64_t v, int flavour)
{
    lane psi[SPINOR_REALS];
    gather(psi, a, v, flavour, false);
    if (a->inverse && a->inverse_adjoint)
        inverse_multiply(psi, spinor_at(a->inverse, v * INVERSE_ELEMENTS), NULL, psi);
    else if (a->inverse)
        inverse_multiply(psi, spinor_at(a->inverse, v * INVERSE_ELEMENTS), psi, NULL);
    return deliver(psi, a, element_of(a, v, flavour));
}

OUT_OF_LINE void gather_half_of_doublet(strip *parked, const hop_args *a, int64_t v, int flavour)
{
    lane room[SPINOR_REALS], *psi = strips_open(room, parked, SPINOR_REALS);
    gather(psi, a, v, flavour, true);
    strips_close(parked, psi, SPINOR_REALS);
}

OUT_OF_LINE lane deliver_half_of_doublet(const hop_args *a, int64_t v, int flavour,
                                         const strip *own, const strip *partner)
{
    lane psi[SPINOR_REALS];
    if (a->mixes) {
        UNROLL
        for (int k = 0; k < SPINOR_NUMBERS; k++)
            complex_put(psi, k,
                        complex_fma(chiral_broadcast(a->mix.partner, k), complex_load(partner, k),
                                    complex_mul(chiral_broadcast(a->mix.same[flavour % 2], k),
                                                complex_load(own, k))));
    } else {
        strips_load(psi, a->swap ? partner : own, SPINOR_REALS);
    }
    if (a->inverse) {
        lane rest[SPINOR_REALS];
        UNROLL
        for (int i = 0; i < SPINOR_REALS; i++)
            rest[i] = strip_get(own, i) - psi[i];
        inverse_multiply(psi, spinor_at(a->inverse, v * INVERSE_ELEMENTS), psi, rest);
    }
    return deliver(psi, a, element_of(a, v, flavour));
}

KERNEL(hop, 1)
{
    for (int flavour = 0; flavour < a->in.flavours; flavour++)
        term[0] += hop_flavour(a, v, flavour);
}

KERNEL(hop_doublet, 1)
{
    PARKING(first, 2 * SPINOR_REALS);
    for (int upper = 0; upper < a->in.flavours; upper += 2) {
        ROLLED
        for (int i = 0; i < 2; i++)
            gather_half_of_doublet(first + i * SPINOR_REALS, a, v, upper + i);
        ROLLED
        for (int i = 0; i < 2; i++)
            term[0] += deliver_half_of_doublet(a, v, upper + i, first + i * SPINOR_REALS,
                                               first + (1 - i) * SPINOR_REALS);
    }
}

INLINE void pack_towards(void *send, const hop_source *in, stencil_parcel parcel, int direction)
{
    for (int flavour = 0; flavour < in->flavours; flavour++) {
        lane h[HALF_SPINOR_REALS];
        project(h, parcel_source(source_at(in, parcel.vector, flavour), &in->tables, parcel),
                direction);
        UNROLL
        for (int i = 0; i < HALF_SPINOR_REALS; i++)
            ghosts_store(send, &in->tables, parcel, in->flavours * HALF_SPINOR_REALS,
                         flavour * HALF_SPINOR_REALS + i, h[i]);
    }
}

KERNEL(pack_projected, 0)
{
    const stencil_parcel parcel = parcel_at(&a->in.tables, v);
    strips_prefetch(source_at(&a->in, parcel_at(&a->in.tables, v + 1).vector, 0), SPINOR_LANES);
    UNROLL
    for (int direction = 0; direction < DIRECTIONS; direction++)
        if (direction == parcel.direction && a->send.of[direction])
            pack_towards(a->send.of[direction], &a->in, parcel, direction);
}

#ifdef KERNEL_DOUBLE
/* The forward hops of Re(left^+ gamma5 H right); gamma5 turns one projector into the other. */
KERNEL(hop_derivative, 0)
{
    UNROLL
    for (int mu = 0; mu < AXES; mu++) {
        lane u[MATRIX_REALS], outer[MATRIX_REALS] = {0};
        strips_prefetch(link_at(&a->links, a->links.rows, v + 1, FORWARD(mu)), 2 * ROW_REALS);
        for (int flavour = 0; flavour < a->right.flavours; flavour++) {
            lane h[HALF_SPINOR_REALS], left[HALF_SPINOR_REALS];
            project_neighbour(h, &a->right, v, flavour, FORWARD(mu), false);
            project(left, spinor_at(a->left, v * a->right.flavours + flavour), BACKWARD(mu));
            UNROLL
            for (int row = 0; row < COLOURS; row++) {
                complex_lane chi[2];
                carry_row(chi, u, h, &a->links, a->links.rows, v, FORWARD(mu), row);
                UNROLL
                for (int k = 0; k < 2 * COLOURS; k++) {
                    const int n = row * COLOURS + k % COLOURS;
                    complex_put(outer, n,
                                complex_conj_fma(complex_get(left, k), chi[k / COLOURS],
                                                 complex_get(outer, n)));
                }
            }
        }
        force_add_derivative(strip_at(a->force, (v * AXES + mu) * ALGEBRA_REALS), lane_of(a->scale),
                             outer);
    }
}

KERNEL(arrange_links, 0)
{
    UNROLL_ON_DEVICE
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const int mu = direction / 2;
        const bool back = direction == BACKWARD(mu);
        lane scratch[MATRIX_REALS];
        strips_prefetch(back ? shifted_next(&a->links, v, direction)
                             : shifted_here(&a->links, v + 1, mu),
                        MATRIX_REALS);
        strips_prefetch(link_at(&a->out, a->out.rows, v + 1, direction), 2 * ROW_REALS);
        const lane *u = back ? shifted_neighbour(&a->links, v, direction, scratch, MATRIX_REALS)
                             : strips_view(scratch, shifted_here(&a->links, v, mu), MATRIX_REALS);
        const complex_lane forward_phase = complex_broadcast(a->phase[mu]);
        const complex_lane phase = back ? complex_conj(forward_phase) : forward_phase;
        strip *out = link_at(&a->out, a->out.rows, v, direction);
        UNROLL_ON_DEVICE
        for (int row = 0; row < COLOURS && row < a->out.rows; row++) {
            UNROLL
            for (int c = 0; c < COLOURS; c++)
                complex_store(out, row * COLOURS + c,
                              complex_mul(phase, matrix_get(u, row, c, back)));
        }
    }
}

#else
KERNEL(hop_one_way, 0)
{
    for (int flavour = 0; flavour < a->hop.in.flavours; flavour++) {
        lane sum[SPINOR_REALS] = {0}, psi[SPINOR_REALS];
        UNROLL
        for (int direction = 0; direction < DIRECTIONS; direction++)
            if (a->directions >> direction & 1)
                add_hop(sum, &a->hop, 2, v, flavour, direction, false, false);
        scale_hops(psi, &a->hop, sum);
        deliver(psi, &a->hop, element_of(&a->hop, v, flavour));
    }
}

KERNEL(narrow_links, 0)
{
    const int wide_reals = a->wide.rows * ROW_REALS;
    for (int64_t link = v * DIRECTIONS; link < (v + 1) * DIRECTIONS; link++) {
        const double *wide = (const double *)a->wide.data;
        const double *low = wide + wide_offset(link, DIRECTIONS, a->ratio, 0, wide_reals);
        const double *high = wide + wide_offset(link, DIRECTIONS, a->ratio, 1, wide_reals);
        lane u[2 * ROW_REALS];
        strip *out = strip_at(a->out.data, link * 2 * STORED_ROW_LANES);
        UNROLL
        for (int i = 0; i < 2 * ROW_REALS; i++)
            u[i] = lane_narrow(low + i * (LANES / 2), high + i * (LANES / 2), LINK_UNIT);
        UNROLL
        for (int k = 0; k < 2 * COLOURS; k++)
            stored_put(out, k, complex_get(u, k));
    }
}
#endif
