#include "operators/dirac.h"

#include <assert.h>
#include <math.h>

#include "lattice/linear.h"

dirac_parameters dirac_adjoint(dirac_parameters parameters)
{
    parameters.twist = -parameters.twist;
    parameters.rho = -parameters.rho;
    return parameters;
}

/* even = A^-1 (on_hop H odd + on_self self); self may be NULL. */
static void hop_to_even(hopping *H, dirac_parameters p, field *even, double on_hop,
                        const field *odd, double on_self, const field *self)
{
    /* The sign of a zero twist counts too: rounded to 16 bits, the inverse is not Hermitian. */
    hop_terms terms = {.self = self, .inverse_adjoint = signbit(p.twist)};
    double twist = p.twist;
    if (p.csw != 0) {
        terms.inverse = clover_inverse(hopping_clover(H), p.kappa * p.csw, twist,
                                       field_shape_of(even).precision);
        twist = 0;
    }
    const double norm2 = 1 + twist * twist;
    terms.on_hop = chiral_twist(on_hop / norm2, -on_hop / norm2 * twist);
    terms.on_self = chiral_twist(on_self / norm2, -on_self / norm2 * twist);
    hopping_apply(H, even, odd, terms);
}

static void apply_with(hopping *H, dirac_parameters p, bool gamma5, field *out, const field *in,
                       linop_terms with)
{
    field_shape shape = field_shape_of(in);
    assert(shape.parity == dirac_parity(p));
    shape.parity = PARITY_EVEN;
    field *even = p.even_odd ? field_new(field_lattice(in), shape) : NULL;
    if (even)
        hop_to_even(H, p, even, p.kappa, in, 0, NULL);

    hop_terms terms = {.on_hop = chiral_number(-with.scale * p.kappa, 0),
                       .on_self = chiral_twist(with.scale, with.scale * (p.twist + p.rho)),
                       .self = in,
                       .addend = with.addend,
                       .norm2 = with.norm2,
                       .clover =
                           p.csw != 0 ? clover_term(hopping_clover(H), shape.precision) : NULL,
                       .on_clover = chiral_number(with.scale * p.kappa * p.csw, 0)};
    if (gamma5) {
        terms.on_hop = chiral_gamma5(terms.on_hop);
        terms.on_self = chiral_gamma5(terms.on_self);
        terms.on_clover = chiral_gamma5(terms.on_clover);
    }
    hopping_apply(H, out, even ? even : in, terms);
    field_release(even);
}

static void apply(const linop *A, field *out, const field *in, linop_terms with)
{
    const dirac *D = (const dirac *)A;
    field *flipped = NULL;
    if (with.adjoint && !D->with_gamma5) { /* D^+ = Q^+ gamma5 */
        flipped = field_borrow(in);
        field_gamma5(flipped, in);
    }
    apply_with(D->H, with.adjoint ? dirac_adjoint(D->parameters) : D->parameters,
               D->with_gamma5 || with.adjoint, out, flipped ? flipped : in, with);
    field_release(flipped);
}

dirac dirac_d(hopping *H, dirac_parameters p)
{
    const double hops = 2 * AXES * p.kappa;
    const double site = hypot(1 + PLANES * fabs(p.kappa * p.csw), p.twist + p.rho);
    const double bound = site + (p.even_odd ? hops * hops / hypot(1, p.twist) : hops);
    return (dirac){.op = {apply, bound}, .H = H, .parameters = p};
}

dirac dirac_q(hopping *H, dirac_parameters parameters)
{
    dirac Q = dirac_d(H, parameters);
    Q.with_gamma5 = true;
    return Q;
}

parity_type dirac_parity(dirac_parameters parameters)
{
    return parameters.even_odd ? PARITY_ODD : PARITY_BOTH;
}

/* The field on all sites that the full operator takes to zero on the even ones. */
static field *extended(hopping *H, dirac_parameters p, const field *odd)
{
    field_shape shape = field_shape_of(odd);
    shape.parity = PARITY_BOTH;
    field *whole = field_new(field_lattice(odd), shape);
    field_copy(field_part(whole, PARITY_ODD), odd);
    hop_to_even(H, p, field_part(whole, PARITY_EVEN), p.kappa, odd, 0, NULL);
    return whole;
}

void dirac_add_derivative(const dirac *Q, field *force, double scale, const field *left,
                          const field *right)
{
    assert(Q->with_gamma5);
    /* A Schur complement varies as the full operator does between the extended fields. */
    const dirac_parameters p = Q->parameters;
    field *whole_left = p.even_odd ? extended(Q->H, dirac_adjoint(p), left) : NULL;
    field *whole_right = p.even_odd ? extended(Q->H, p, right) : NULL;
    left = p.even_odd ? whole_left : left;
    right = p.even_odd ? whole_right : right;
    hopping_add_derivative(Q->H, force, -scale * p.kappa, left, right);
    if (p.csw != 0)
        clover_add_derivative(hopping_clover(Q->H), force, scale * p.kappa * p.csw, left, right);
    field_release(whole_right);
    field_release(whole_left);
}

double dirac_even_log_det(const dirac *Q)
{
    const dirac_parameters p = Q->parameters;
    return p.even_odd && p.csw != 0 ? clover_log_det(hopping_clover(Q->H), p.kappa * p.csw, p.twist)
                                    : 0;
}

void dirac_add_even_log_det_derivative(const dirac *Q, field *force, double scale)
{
    const dirac_parameters p = Q->parameters;
    if (p.even_odd && p.csw != 0)
        clover_add_log_det_derivative(hopping_clover(Q->H), force, scale, p.kappa * p.csw, p.twist);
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
