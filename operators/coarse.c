#include "operators/coarse.h"

#include <assert.h>
#include <stdlib.h>

#include "lattice/linear.h"
#include "operators/coarse_kernels.h"

FLOAT_KERNEL_VARIANTS(pack_coarse);
FLOAT_KERNEL_VARIANTS(coarse_hop);
DOUBLE_KERNEL_VARIANTS(coarse_invert);

enum { ALL_TERMS = (1 << COARSE_TERMS) - 1, SPINOR_NUMBERS = SPINOR_REALS / 2 };

struct coarse_matrices {
    const blocks *blocks;
    int elements; /* of a column */
    field *term[COARSE_TERMS];
    field *inverse; /* of A, for the mass last used; may be NULL */
    coarse_mass inverted;
};

coarse_matrices *coarse_new(const blocks *b)
{
    coarse_matrices *c = NEW(coarse_matrices, 1);
    field *column = blocks_new_field(b, 1);
    *c = (coarse_matrices){b, .elements = column->shape.count};
    field_release(column);
    for (int d = 0; d < COARSE_TERMS; d++)
        c->term[d] = blocks_new_field(b, c->elements * SPINOR_NUMBERS);
    return c;
}

void coarse_free(coarse_matrices *c)
{
    field_release(c->inverse);
    for (int d = 0; d < COARSE_TERMS; d++)
        field_release(c->term[d]);
    free(c);
}

/* Completes the arguments. `in` is NULL if no matrix reads a neighbour. */
static void hop(field *out, const field *in, coarse_hop_args args, double *norm2)
{
    const machine *on = &out->lat->on;
    args.in = (coarse_source){out->stencil->tables, field_read(in), NULL, in ? in->first_vector : 0,
                              out->shape.count};
    args.out = field_write(out);
    args.first_vector = out->first_vector;
    halo h = {0};
    if (in) {
        h = halo_open(in, out->shape.parity, in->shape.count * in->element_lanes, ALL_DIRECTIONS);
        args.in.ghosts = h.ghosts;
        LAUNCH(pack_coarse, on, in->shape.precision, h.parcels, NULL, args.in, h.send);
        halo_start(&h);
        halo_wait(&h);
    }
    exact_sum sums[KERNEL_MAX_SUMS] = {0};
    const kernel_range rows = field_tasks(out, args.width, true);
    LAUNCH_WITH(coarse_hop, on, out->shape.precision, rows, norm2 ? sums : NULL, &args);
    halo_close(&h);
    if (norm2)
        *norm2 = launch_total(on, sums);
}

/* The terms whose bits are set. */
static coarse_hop_args terms_of(const coarse_matrices *c, unsigned terms, double scale)
{
    coarse_hop_args args = {.width = c->elements, .scale = scale};
    for (int d = 0; d < COARSE_TERMS; d++)
        args.matrix[d] = terms >> d & 1 ? field_read(c->term[d]) : NULL;
    return args;
}

static coarse_hop_args with_mass(const coarse_matrices *c, unsigned terms, coarse_mass mass,
                                 const field *self)
{
    coarse_hop_args args = terms_of(c, terms, mass.scale);
    args.self = field_read(self);
    args.on_self = mass.site;
    args.doublet = mass.doublet;
    args.adds_self = true;
    return args;
}

void coarse_apply(coarse_matrices *c, coarse_mass mass, field *out, const field *in)
{
    hop(out, in, with_mass(c, ALL_TERMS, mass, in), NULL);
}

/* out = the finer operator times `in`, or on the faces of the blocks only its hop from one
 * direction. */
typedef void finer_operator(void *context, const blocks *b, field *out, const field *in,
                            int direction);

/* A column of P is set on all blocks at once, so the whole operator gives X plus all of Y. */
static void make(coarse_matrices *c, finer_operator *finer, void *context)
{
    for (int element = 0; element < c->elements; element++) {
        field *columns = blocks_columns(c->blocks, element), *image = field_borrow(columns);
        for (int d = 0; d < COARSE_TERMS; d++) {
            const int direction = d == ON_SITE ? WHOLE_BLOCK : d;
            finer(context, c->blocks, image, columns, direction);
            blocks_restrict_columns(c->blocks, c->term[d], element, image, direction);
        }
        field_release(image);
        field_release(columns);
    }
    field *X = field_borrow_as(c->term[ON_SITE], PRECISION_DOUBLE);
    field_zero(X);
    for (int d = 0; d < COARSE_TERMS; d++)
        field_add_widened(X, d == ON_SITE ? 1 : -1, c->term[d]);
    field_narrow(c->term[ON_SITE], 1, X);
    field_release(X);
    field_release(c->inverse);
    c->inverse = NULL;
}

static void apply_quark(void *context, const blocks *b, field *out, const field *in, int direction)
{
    const dirac *D = context;
    if (direction == WHOLE_BLOCK)
        linop_apply(&D->op, out, in);
    else
        hopping_one_way(D->H, out, -D->parameters.kappa, in, direction, blocks_face(b, direction));
}

void coarse_make_from_quark(coarse_matrices *c, hopping *H, dirac_parameters quark)
{
    dirac D = dirac_d(H, (dirac_parameters){.kappa = quark.kappa, .csw = quark.csw});
    make(c, apply_quark, &D);
}

static void apply_coarse(void *context, const blocks *b, field *out, const field *in, int direction)
{
    (void)b;
    coarse_hop_args args =
        terms_of(context, direction == WHOLE_BLOCK ? ALL_TERMS : 1U << direction, 1);
    args.self = field_read(in);
    hop(out, in, args, NULL);
}

void coarse_make_from_coarse(coarse_matrices *c, coarse_matrices *finer)
{
    make(c, apply_coarse, finer);
}

coarse_mass coarse_mass_of(const dirac *D, double kappa)
{
    const dirac_parameters p = D->parameters;
    const double scale = p.kappa / kappa, share = p.even_odd ? 0.5 : 1;
    const chiral_factor one = chiral_number(1 - scale, 0);
    const chiral_factor shift =
        chiral_gamma5(chiral_number(share * creal(D->shift), share * cimag(D->shift)));
    return (coarse_mass){scale,
                         flavour_matrix(p.doublet ? one : chiral_add(one, shift),
                                        chiral_twist(0, p.twist + share * p.rho),
                                        chiral_add(shift, chiral_number(-p.splitting, 0))),
                         p.doublet};
}

static bool is_same_factor(chiral_factor a, chiral_factor b)
{
    return a.upper.re == b.upper.re && a.upper.im == b.upper.im && a.lower.re == b.lower.re &&
           a.lower.im == b.lower.im;
}

static bool is_same_mass(const coarse_mass *a, const coarse_mass *b)
{
    return a->scale == b->scale && a->doublet == b->doublet &&
           is_same_factor(a->site.same[0], b->site.same[0]) &&
           is_same_factor(a->site.same[1], b->site.same[1]) &&
           is_same_factor(a->site.partner, b->site.partner);
}

static const field *inverse_for(coarse_matrices *c, coarse_mass mass)
{
    if (c->inverse && is_same_mass(&c->inverted, &mass))
        return c->inverse;
    const field *narrow = c->term[ON_SITE];
    const int flavours = mass.doublet ? 2 : 1;
    field *X = field_borrow_as(narrow, PRECISION_DOUBLE);
    field_zero(X);
    field_add_widened(X, 1, narrow);
    field_shape shape = X->shape;
    shape.count *= flavours * flavours;
    field *inverse = field_new(X->lat, shape);
    LAUNCH(coarse_invert, &X->lat->on, PRECISION_DOUBLE, field_tasks(X, 1, true), NULL,
           field_write(inverse), field_read(X), c->elements, flavours, mass.scale, mass.site);

    field_release(c->inverse);
    c->inverse = field_borrow_as(inverse, narrow->shape.precision);
    c->inverted = mass;
    field_narrow(c->inverse, 1, inverse);
    field_release(inverse);
    field_release(X);
    return c->inverse;
}

/* out = A^-1 in */
static void divide(const coarse_schur *S, field *out, const field *in)
{
    coarse_matrices *c = S->matrices;
    hop(out, NULL,
        (coarse_hop_args){.matrix[ON_SITE] = field_read(inverse_for(c, S->mass)),
                          .width = c->elements * (S->mass.doublet ? 2 : 1),
                          .self = field_read(in),
                          .scale = 1},
        NULL);
}

/* out = addend - scale Y in; the addend may be NULL. */
static void subtract_hops(const coarse_schur *S, field *out, const field *addend, const field *in)
{
    coarse_hop_args args = terms_of(S->matrices, ALL_DIRECTIONS, -S->mass.scale);
    args.addend = field_read(addend);
    hop(out, in, args, NULL);
}

static void apply_schur(const linop *A, field *out, const field *in, linop_terms with)
{
    const coarse_schur *S = (const coarse_schur *)A;
    assert(!with.adjoint);
    field_shape shape = in->shape;
    shape.parity = PARITY_BOTH;
    field *x = field_new(in->lat, shape), *hopped = field_borrow(field_part(x, PARITY_EVEN));
    divide(S, field_part(x, PARITY_ODD), in);
    subtract_hops(S, hopped, NULL, field_part(x, PARITY_ODD));
    divide(S, field_part(x, PARITY_EVEN), hopped);

    coarse_hop_args args = terms_of(S->matrices, ALL_DIRECTIONS, with.scale * S->mass.scale);
    args.self = field_read(in);
    args.on_self = flavour_blind(chiral_number(with.scale, 0));
    args.adds_self = true;
    args.addend = field_read(with.addend);
    hop(out, field_part(x, PARITY_EVEN), args, with.norm2);
    field_release(hopped);
    field_release(x);
}

coarse_schur coarse_schur_of(coarse_matrices *c, coarse_mass mass)
{
    return (coarse_schur){{apply_schur, 2}, c, mass};
}

void coarse_unknown(const coarse_schur *S, field *unknown, const field *x)
{
    hop(unknown, NULL, with_mass(S->matrices, 1U << ON_SITE, S->mass, x), NULL);
}

void coarse_reduce_source(const coarse_schur *S, field *odd, const field *eta)
{
    field *even = field_borrow(field_part(eta, PARITY_EVEN));
    divide(S, even, field_part(eta, PARITY_EVEN));
    subtract_hops(S, odd, field_part(eta, PARITY_ODD), even);
    field_release(even);
}

void coarse_complete_solution(const coarse_schur *S, field *psi, const field *unknown,
                              const field *eta)
{
    field *even = field_borrow(field_part(eta, PARITY_EVEN));
    divide(S, field_part(psi, PARITY_ODD), unknown);
    subtract_hops(S, even, field_part(eta, PARITY_EVEN), field_part(psi, PARITY_ODD));
    divide(S, field_part(psi, PARITY_EVEN), even);
    field_release(even);
}
