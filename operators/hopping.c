#include "operators/hopping.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "lattice/linear.h"
#include "lattice/links.h"
#include "operators/clover_kernels.h"
#include "operators/hopping_kernels.h"

KERNEL_VARIANTS(hop);
KERNEL_VARIANTS(hop_doublet);
KERNEL_VARIANTS(pack_projected);
FLOAT_KERNEL_VARIANTS(hop_one_way);
DOUBLE_KERNEL_VARIANTS(hop_derivative);
DOUBLE_KERNEL_VARIANTS(arrange_links);
FLOAT_KERNEL_VARIANTS(narrow_links);

/* tmLQCD's digits. */
static const double pi = 3.14159265358979;

/* Links this close to SU(3) differ from the rebuilt ones by rounding alone. Those from a 32-bit
 * file are not, and double precision then uses all three rows. */
static const double unitary_to_rounding = 1e-14;

struct hopping {
    const field *links;
    clover *clover;
    double angle[AXES];
    hop_links arranged[PRECISIONS];
    uint64_t version[PRECISIONS]; /* of the links when they were arranged */
    halo_mode mode;
    field *zeros; /* the ghosts of HALOS_OFF; may be NULL */
};

static complex_factor phase_of(double angle)
{
    return (complex_factor){cos(angle), sin(angle)};
}

hopping *hopping_new(const field *links, boundary_phases boundary)
{
    hopping *H = NEW(hopping, 1);
    H->links = links;
    H->clover = clover_new(links);
    for (int mu = 0; mu < AXES; mu++) {
        H->angle[mu] = pi * boundary.theta[mu] / links->lat->extent.at[mu];
        for (hop_links *V = H->arranged; V < H->arranged + PRECISIONS; V++) {
            V->has_phase[mu] = H->angle[mu] != 0;
            V->determinant[FORWARD(mu)] = phase_of(3 * H->angle[mu]);
            V->determinant[BACKWARD(mu)] = phase_of(-3 * H->angle[mu]);
        }
    }
    return H;
}

void hopping_free(hopping *H)
{
    for (hop_links *V = H->arranged; V < H->arranged + PRECISIONS; V++)
        if (V->data)
            pool_give(H->links->lat->kernel_pool, V->data);
    field_release(H->zeros);
    clover_free(H->clover);
    free(H);
}

const field *hopping_links(const hopping *H)
{
    return H->links;
}

clover *hopping_clover(const hopping *H)
{
    return H->clover;
}

void hopping_set_halo_mode(hopping *H, halo_mode mode)
{
    H->mode = mode;
}

static int link_lanes(precision_type precision, int rows)
{
    return rows * (precision == PRECISION_HALF ? 3 : 6);
}

static void reserve(hopping *H, precision_type precision, int rows)
{
    const lattice *lat = H->links->lat;
    hop_links *V = &H->arranged[precision];
    if (V->rows == rows)
        return;
    if (V->data)
        pool_give(lat->kernel_pool, V->data);
    V->rows = rows;
    V->data = pool_take(lat->kernel_pool, (size_t)lat->stencil[precision]->vectors * 2 *
                                              DIRECTIONS * link_lanes(precision, rows) *
                                              isa_vector_bytes(lat->on.isa));
}

static void arrange_double(hopping *H)
{
    reserve(H, PRECISION_DOUBLE, links_count_off_group(H->links, unitary_to_rounding) ? 3 : 2);
    arrange_links_args args = {.out = H->arranged[PRECISION_DOUBLE]};
    neighbour_element from_behind[AXES];
    for (int mu = 0; mu < AXES; mu++) {
        from_behind[mu] = (neighbour_element){BACKWARD(mu), mu};
        args.phase[mu] = phase_of(H->angle[mu]);
    }
    halo h;
    args.links = halo_shift(&h, H->links, from_behind, AXES);
    LAUNCH_WITH(arrange_links, &h.lat->on, PRECISION_DOUBLE, field_vectors(H->links, REGION_ALL),
                NULL, &args);
    halo_close(&h);
}

static void arrange_narrow(hopping *H, precision_type precision)
{
    const lattice *lat = H->links->lat;
    const stencil *s = lat->stencil[precision];
    reserve(H, precision, 2);
    LAUNCH(narrow_links, &lat->on, precision, s->range[PARITY_BOTH][REGION_ALL], NULL,
           H->arranged[precision], H->arranged[PRECISION_DOUBLE],
           (int)(H->links->stencil->vectors / s->vectors));
}

static bool is_stale(const hopping *H, precision_type precision)
{
    return !H->arranged[precision].data || H->version[precision] != field_version(H->links);
}

static hop_links current_links(hopping *H, precision_type precision)
{
    if (is_stale(H, PRECISION_DOUBLE))
        arrange_double(H);
    if (precision != PRECISION_DOUBLE && is_stale(H, precision))
        arrange_narrow(H, precision);
    H->version[PRECISION_DOUBLE] = H->version[precision] = field_version(H->links);
    return H->arranged[precision];
}

static hop_source source_of(const field *in, const void *ghosts)
{
    return (hop_source){in->stencil->tables, field_read(in), ghosts, in->first_vector,
                        in->shape.count};
}

/* Project the surface of `in` and send it off, for hops from the sites of `parity`. */
static hop_source start_ghosts(halo *h, const field *in, parity_type parity, unsigned directions)
{
    *h = halo_open(in, parity, in->shape.count * HALF_SPINOR_REALS, directions);
    const hop_source source = source_of(in, h->ghosts);
    LAUNCH(pack_projected, &in->lat->on, in->shape.precision, h->parcels, NULL, source, h->send);
    halo_start(h);
    return source;
}

static const void *zero_ghosts(hopping *H, const field *in)
{
    const int64_t reals = in->stencil->first_ghost[FACES] * in->shape.count * HALF_SPINOR_REALS;
    const int count = 1 + (int)(reals / (in->lat->local_volume * SPINOR_REALS));
    if (!H->zeros || H->zeros->shape.count < count) {
        field_release(H->zeros);
        H->zeros =
            field_new(in->lat, (field_shape){FIELD_SPINOR, PRECISION_DOUBLE, PARITY_BOTH, count});
        field_zero(H->zeros);
    }
    return field_read(H->zeros);
}

/* All but the source. */
static hop_args arguments_for(hopping *H, field *out, hop_terms with)
{
    assert(!with.doublet || out->shape.count % 2 == 0);
    return (hop_args){.links = current_links(H, out->shape.precision),
                      .out = field_write(out),
                      .self = field_read(with.self),
                      .addend = field_read(with.addend),
                      .first_vector = out->first_vector,
                      .on_hop = with.on_hop,
                      .on_self = with.on_self,
                      .on_clover = with.on_clover,
                      .clover = field_read(with.clover),
                      .inverse = field_read(with.inverse),
                      .inverse_adjoint = with.inverse_adjoint,
                      .mixes = with.mixes,
                      .mix = with.mix,
                      .swap = with.swap};
}

static void hop_region(const field *out, stencil_region region, hop_args *args, bool doublet,
                       exact_sum *norm2)
{
    args->is_bulk = region == REGION_BULK;
    launch_during(args->is_bulk ? out->lat->transport : NULL, &out->lat->on,
                  doublet ? hop_doublet_variants : hop_variants, out->shape.precision,
                  field_vectors(out, region), args, sizeof *args, norm2);
}

static void hop_all(hopping *H, const field *out, const field *in, hop_args *args, bool doublet,
                    exact_sum *norm2)
{
    const bool overlapped = H->mode == HALOS_OVERLAPPED;
    halo h = {0};
    args->in = H->mode == HALOS_OFF ? source_of(in, zero_ghosts(H, in))
                                    : start_ghosts(&h, in, out->shape.parity, ALL_DIRECTIONS);
    if (overlapped)
        hop_region(out, REGION_BULK, args, doublet, norm2);
    halo_wait(&h);
    hop_region(out, overlapped ? REGION_SURFACE : REGION_ALL, args, doublet, norm2);
    halo_close(&h);
}

void hopping_apply(hopping *H, field *out, const field *in, hop_terms with)
{
    const field_shape shape = out->shape;
    assert(out != in && in->shape.precision == shape.precision && in->shape.count == shape.count);
    assert(in->shape.parity + shape.parity == 1 ||
           in->shape.parity + shape.parity == 2 * PARITY_BOTH);

    hop_args args = arguments_for(H, out, with);
    exact_sum sums[KERNEL_MAX_SUMS] = {0};
    hop_all(H, out, in, &args, with.doublet, with.norm2 ? sums : NULL);
    if (with.norm2)
        *with.norm2 = launch_total(&out->lat->on, sums);
}

/* The ghosts belong to domains of the other colour, so one exchange serves all the hops. */
void hopping_alternate(hopping *H, field *psi, const hop_terms with[2], const domains *d,
                       int colour, int times)
{
    hop_args args[2];
    for (int parity = PARITY_EVEN; parity <= PARITY_ODD; parity++) {
        args[parity] = arguments_for(H, field_part(psi, parity), with[parity]);
        args[parity].successors = domains_successors(d);
    }
    halo h;
    args[PARITY_EVEN].in = args[PARITY_ODD].in = start_ghosts(&h, psi, PARITY_BOTH, ALL_DIRECTIONS);
    halo_wait(&h);
    for (int turn = 0; turn < domains_turns(d); turn++)
        for (int pass = 0; pass < 2 * times; pass++)
            launch(&psi->lat->on, with->doublet ? hop_doublet_variants : hop_variants,
                   psi->shape.precision, domains_vectors(d, colour, turn, pass % 2),
                   &args[pass % 2], sizeof *args, NULL);
    halo_close(&h);
}

void hopping_one_way(hopping *H, field *out, double scale, const field *in, int direction,
                     kernel_range vectors)
{
    assert(out != in && out->shape.parity == PARITY_BOTH && in->shape.count == out->shape.count);
    hop_one_way_args args = {.hop = {.links = current_links(H, out->shape.precision),
                                     .out = field_write(out),
                                     .on_hop = chiral_number(scale, 0)},
                             .directions = 1U << direction};
    halo h;
    args.hop.in = start_ghosts(&h, in, PARITY_BOTH, args.directions);
    halo_wait(&h);
    LAUNCH_WITH(hop_one_way, &out->lat->on, out->shape.precision, vectors, NULL, &args);
    halo_close(&h);
}

static void add_forward_derivative(hopping *H, field *force, double scale, const field *left,
                                   const field *right)
{
    assert(left->shape.parity == PARITY_BOTH && left->shape.precision == PRECISION_DOUBLE);
    const hop_links links = current_links(H, PRECISION_DOUBLE);
    halo h;
    const hop_source source = start_ghosts(&h, right, PARITY_BOTH, FORWARD_DIRECTIONS);
    halo_wait(&h);
    LAUNCH_ON_VECTORS(hop_derivative, force, NULL, links, source, field_read(left),
                      field_write(force), scale);
    halo_close(&h);
}

void hopping_add_derivative(hopping *H, field *force, double scale, const field *left,
                            const field *right)
{
    /* gamma5 H is Hermitian, so its backward hops are the forward ones with the fields swapped. */
    add_forward_derivative(H, force, scale, left, right);
    add_forward_derivative(H, force, scale, right, left);
}

int hopping_bytes_per_site(hopping *H, precision_type precision, bool with_clover)
{
    const int spinor_lanes = precision == PRECISION_HALF ? PACKED_SPINOR_LANES : SPINOR_REALS;
    const int links = DIRECTIONS * link_lanes(precision, current_links(H, precision).rows);
    const int clover_lanes =
        with_clover ? (TERM_ELEMENTS + INVERSE_ELEMENTS) * spinor_lanes / 2 : 0;
    return (links + 2 * spinor_lanes + clover_lanes) * precision_real_bytes(precision);
}
