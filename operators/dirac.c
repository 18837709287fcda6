#include "operators/dirac.h"

#include <assert.h>
#include <math.h>

#include "lattice/linear.h"
#include "lattice/loops.h"

dirac_parameters dirac_adjoint(dirac_parameters parameters)
{
    parameters.twist = -parameters.twist;
    parameters.rho = -parameters.rho;
    return parameters;
}

/* A^-1 of a doublet, or with a clover term its part in hop_terms. */
static flavour_factor doublet_mix(dirac_parameters p)
{
    if (p.csw != 0)
        return flavour_matrix(chiral_number(0.5, 0), chiral_number(p.twist / 2, 0),
                              chiral_twist(0, p.splitting / 2));
    const double scale = 1 / (1 + p.twist * p.twist - p.splitting * p.splitting);
    return flavour_matrix(chiral_number(scale, 0), chiral_twist(0, -scale * p.twist),
                          chiral_number(scale * p.splitting, 0));
}

/* The terms of A^-1 (on_hop H odd + on_self self), but for `self`. */
static hop_terms even_terms(hopping *H, dirac_parameters p, precision_type precision, double on_hop,
                            double on_self)
{
    /* The sign of a zero twist counts too: rounded to 16 bits, the inverse is not Hermitian. */
    hop_terms terms = {.inverse_adjoint = signbit(p.twist),
                       .doublet = p.doublet,
                       .mixes = p.doublet,
                       .mix = doublet_mix(p)};
    if (p.csw != 0)
        terms.inverse = clover_inverse(hopping_clover(H), p, precision);

    /* For one flavour without a clover term, A^-1 is a factor. */
    const double twist = p.doublet || p.csw != 0 ? 0 : p.twist, norm2 = 1 + twist * twist;
    terms.on_hop = chiral_twist(on_hop / norm2, -on_hop / norm2 * twist);
    terms.on_self = flavour_blind(chiral_twist(on_self / norm2, -on_self / norm2 * twist));
    return terms;
}

/* even = A^-1 (on_hop H odd + on_self self); self may be NULL. */
static void hop_to_even(hopping *H, dirac_parameters p, field *even, double on_hop,
                        const field *odd, double on_self, const field *self)
{
    hop_terms terms = even_terms(H, p, field_shape_of(even).precision, on_hop, on_self);
    terms.self = self;
    hopping_apply(H, even, odd, terms);
}

/* The terms of the pass that ends a product with `in`, given the parameters that it has. */
static hop_terms site_terms(const dirac *D, dirac_parameters p, double scale, const field *in)
{
    chiral_factor one = chiral_number(scale, 0), twist = chiral_twist(0, scale * (p.twist + p.rho));
    const chiral_factor shift = chiral_number(scale * creal(D->shift), scale * cimag(D->shift));
    if (D->form != DIRAC_D) {
        one = chiral_gamma5(one);
        twist = chiral_gamma5(twist);
    }
    hop_terms terms = {.on_hop = chiral_scale(-p.kappa, one),
                       .on_self = flavour_matrix(one, twist, chiral_scale(-p.splitting, one)),
                       .self = in,
                       .on_clover = chiral_scale(p.csw, chiral_scale(p.kappa, one)),
                       .doublet = p.doublet};
    chiral_factor *shifted = p.doublet ? &terms.on_self.partner : &terms.on_self.same[0];
    *shifted = chiral_add(*shifted, D->form == DIRAC_D ? chiral_gamma5(shift) : shift);
    if (p.csw != 0)
        terms.clover = clover_term(hopping_clover(D->H), field_shape_of(in).precision);
    return terms;
}

static void apply_forward(const dirac *D, field *out, const field *in, linop_terms with)
{
    /* Q tau1 = tau1 Q^+ */
    const bool swap = D->form == DIRAC_H && D->parameters.doublet;
    const dirac_parameters p = swap ? dirac_adjoint(D->parameters) : D->parameters;
    field_shape shape = field_shape_of(in);
    assert(shape.parity == dirac_parity(p));
    shape.parity = PARITY_EVEN;
    field *even = p.even_odd ? field_new(field_lattice(in), shape) : NULL;
    if (even)
        hop_to_even(D->H, p, even, p.kappa, in, 0, NULL);

    hop_terms terms = site_terms(D, p, with.scale, in);
    terms.swap = swap;
    terms.addend = with.addend;
    terms.norm2 = with.norm2;
    hopping_apply(D->H, out, even ? even : in, terms);
    field_release(even);
}

static void apply(const linop *A, field *out, const field *in, linop_terms with)
{
    dirac D = *(const dirac *)A;
    field *flipped = NULL;
    if (with.adjoint && D.form == DIRAC_D) { /* D^+ = Q^+ gamma5 */
        flipped = field_borrow(in);
        field_gamma5(flipped, in);
        D.form = DIRAC_Q;
    }
    if (with.adjoint && !(D.form == DIRAC_H && D.parameters.doublet))
        D.parameters = dirac_adjoint(D.parameters);
    if (with.adjoint)
        D.shift = conj(D.shift);
    apply_forward(&D, out, flipped ? flipped : in, with);
    field_release(flipped);
}

static dirac dirac_of(hopping *H, dirac_parameters p, dirac_form form, double complex shift)
{
    const double hops = 2 * AXES * p.kappa;
    const double site = hypot(1 + PLANES * fabs(p.kappa * p.csw), p.twist + p.rho);
    const double bound = site + (p.even_odd ? hops * hops / hypot(1, p.twist) : hops);
    return (dirac){{apply, bound + fabs(p.splitting) + cabs(shift)}, H, p, form, shift};
}

dirac dirac_d(hopping *H, dirac_parameters parameters)
{
    return dirac_of(H, parameters, DIRAC_D, 0);
}

dirac dirac_q(hopping *H, dirac_parameters parameters)
{
    return dirac_of(H, parameters, DIRAC_Q, 0);
}

dirac dirac_h(hopping *H, dirac_parameters parameters, double complex shift)
{
    return dirac_of(H, parameters, DIRAC_H, shift);
}

dirac dirac_q_shifted(hopping *H, dirac_parameters parameters, double mu)
{
    return dirac_of(H, parameters, DIRAC_Q, I * mu);
}

field *dirac_new_field(const lattice *lat, dirac_parameters parameters)
{
    return field_new(lat, (field_shape){FIELD_SPINOR, PRECISION_DOUBLE, dirac_parity(parameters),
                                        parameters.doublet ? 2 : 1});
}

parity_type dirac_parity(dirac_parameters parameters)
{
    return parameters.even_odd ? PARITY_ODD : PARITY_BOTH;
}

void dirac_extend(const dirac *D, field *whole)
{
    hop_to_even(D->H, D->parameters, field_part(whole, PARITY_EVEN), D->parameters.kappa,
                field_part(whole, PARITY_ODD), 0, NULL);
}

static field *extended(hopping *H, dirac_parameters p, const field *odd)
{
    field_shape shape = field_shape_of(odd);
    shape.parity = PARITY_BOTH;
    field *whole = field_new(field_lattice(odd), shape);
    field_copy(field_part(whole, PARITY_ODD), odd);
    const dirac D = dirac_d(H, p);
    dirac_extend(&D, whole);
    return whole;
}

/* A step is odd += omega (b - D odd). The spectrum fills a disc around 1 + i twist, which omega
 * keeps within the unit circle. */
void dirac_relax(const dirac *D, field *x, const field *b, const domains *d, schwarz_effort effort)
{
    const dirac_parameters p = D->parameters;
    assert(D->form == DIRAC_D && p.even_odd);
    const double omega = 1 / (1 + pow(fabs(p.twist + p.rho) + cabs(D->shift), 2));
    field *psi = extended(D->H, p, x), *odd = field_part(psi, PARITY_ODD);
    hop_terms step = site_terms(D, p, -omega, odd);
    for (int flavour = 0; flavour < 2; flavour++)
        step.on_self.same[flavour] = chiral_add(step.on_self.same[flavour], chiral_number(1, 0));
    field_scale(x, omega, b); /* x is free until the end */
    step.addend = x;

    const hop_terms terms[2] = {even_terms(D->H, p, field_shape_of(x).precision, p.kappa, 0), step};
    for (int visit = 0; visit < DOMAIN_COLOURS * effort.cycles; visit++)
        hopping_alternate(D->H, psi, terms, d, visit % DOMAIN_COLOURS, effort.steps);
    field_copy(x, odd);
    field_release(psi);
}

static bool has_even_log_det(dirac_parameters p)
{
    return p.even_odd && p.csw != 0;
}

double dirac_even_log_det(const dirac *Q)
{
    return has_even_log_det(Q->parameters) ? clover_log_det(hopping_clover(Q->H), Q->parameters)
                                           : 0;
}

static field *clover_weights_of(dirac_force *sum)
{
    if (!sum->clover_weights) {
        sum->clover_weights = field_new_planes(field_lattice(sum->force));
        field_zero(sum->clover_weights);
    }
    return sum->clover_weights;
}

void dirac_force_add(dirac_force *sum, dirac_parameters quark, double scale, const field *left,
                     const field *right)
{
    /* A Schur complement varies as the full operator does between the extended fields. */
    field *whole_left = quark.even_odd ? extended(sum->H, dirac_adjoint(quark), left) : NULL;
    field *whole_right = quark.even_odd ? extended(sum->H, quark, right) : NULL;
    left = quark.even_odd ? whole_left : left;
    right = quark.even_odd ? whole_right : right;
    hopping_add_derivative(sum->H, sum->force, -scale * quark.kappa, left, right);
    if (quark.csw != 0)
        clover_add_weights(clover_weights_of(sum), scale * quark.kappa * quark.csw, left, right);
    field_release(whole_right);
    field_release(whole_left);
}

void dirac_force_add_even_log_det(dirac_force *sum, dirac_parameters quark, double scale)
{
    if (has_even_log_det(quark))
        clover_add_log_det_weights(hopping_clover(sum->H), clover_weights_of(sum), scale, quark);
}

void dirac_force_finish(dirac_force *sum)
{
    if (sum->clover_weights)
        loops_add_clover_force(sum->force, 1, sum->clover_weights, hopping_links(sum->H));
    field_release(sum->clover_weights);
    sum->clover_weights = NULL;
}

void dirac_reduce_source(const dirac *D, field *odd, const field *eta)
{
    const field *eta_even = field_part(eta, PARITY_EVEN), *eta_odd = field_part(eta, PARITY_ODD);
    field *even = field_borrow(eta_even);
    hop_to_even(D->H, D->parameters, even, 0, eta_odd, D->parameters.kappa, eta_even);
    hopping_apply(D->H, odd, even, (hop_terms){.on_hop = chiral_number(1, 0), .addend = eta_odd});
    field_release(even);
}

void dirac_complete_solution(const dirac *D, field *psi, const field *eta)
{
    hop_to_even(D->H, D->parameters, field_part(psi, PARITY_EVEN), D->parameters.kappa,
                field_part(psi, PARITY_ODD), 1, field_part(eta, PARITY_EVEN));
}
