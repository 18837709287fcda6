#include "operators/dirac.h"

#include <assert.h>
#include <math.h>

#include "lattice/linear.h"

/* scale A^-1 */
static chiral_factor inverse_site_term(double scale, double twist)
{
    const double a = scale / (1 + twist * twist);
    return chiral_twist(a, -a * twist);
}

/* even = kappa A^-1 H odd */
static void hop_to_even(const dirac *D, double twist, field *even, const field *odd)
{
    hopping_apply(D->H, even, odd,
                  (hop_terms){.on_hop = inverse_site_term(D->parameters.kappa, twist)});
}

static void apply_with(const dirac *D, double twist, bool gamma5, field *out, const field *in,
                       linop_terms with)
{
    assert(field_shape_of(in).parity == dirac_parity(D->parameters));
    field *even = NULL;
    if (D->parameters.even_odd) {
        field_shape shape = field_shape_of(in);
        shape.parity = PARITY_EVEN;
        even = field_new(field_lattice(in), shape);
        hop_to_even(D, twist, even, in);
    }
    const chiral_factor on_hop = chiral_number(-with.scale * D->parameters.kappa, 0);
    const chiral_factor on_self = chiral_twist(with.scale, with.scale * twist);
    hopping_apply(D->H, out, even ? even : in,
                  (hop_terms){.on_hop = gamma5 ? chiral_gamma5(on_hop) : on_hop,
                              .on_self = gamma5 ? chiral_gamma5(on_self) : on_self,
                              .self = in,
                              .addend = with.addend,
                              .norm2 = with.norm2});
    field_release(even);
}

static void apply(const linop *A, field *out, const field *in, linop_terms with)
{
    const dirac *D = (const dirac *)A;
    const double twist = with.adjoint ? -D->parameters.twist : D->parameters.twist;
    field *flipped = NULL;
    if (with.adjoint && !D->with_gamma5) { /* D^+ = Q^+ gamma5 */
        flipped = field_borrow(in);
        field_gamma5(flipped, in);
    }
    apply_with(D, twist, D->with_gamma5 || with.adjoint, out, flipped ? flipped : in, with);
    field_release(flipped);
}

dirac dirac_d(hopping *H, dirac_parameters parameters)
{
    const double site = hypot(1, parameters.twist), hops = 2 * AXES * parameters.kappa;
    const double bound = site + (parameters.even_odd ? hops * hops / site : hops);
    return (dirac){.op = {apply, bound}, .H = H, .parameters = parameters};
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
static field *extended(const dirac *D, double twist, const field *odd)
{
    field_shape shape = field_shape_of(odd);
    shape.parity = PARITY_BOTH;
    field *whole = field_new(field_lattice(odd), shape);
    field_copy(field_part(whole, PARITY_ODD), odd);
    hop_to_even(D, twist, field_part(whole, PARITY_EVEN), odd);
    return whole;
}

void dirac_add_derivative(const dirac *Q, field *force, double scale, const field *left,
                          const field *right)
{
    assert(Q->with_gamma5);
    /* A Schur complement varies as the full operator does between the extended fields. */
    const bool even_odd = Q->parameters.even_odd;
    field *whole_left = even_odd ? extended(Q, -Q->parameters.twist, left) : NULL;
    field *whole_right = even_odd ? extended(Q, Q->parameters.twist, right) : NULL;
    hopping_add_derivative(Q->H, force, -scale * Q->parameters.kappa, even_odd ? whole_left : left,
                           even_odd ? whole_right : right);
    field_release(whole_right);
    field_release(whole_left);
}

void dirac_reduce_source(const dirac *D, field *odd, const field *eta)
{
    const chiral_factor on_hop = inverse_site_term(D->parameters.kappa, D->parameters.twist);
    field *even = field_borrow(field_part(eta, PARITY_EVEN));
    field_combine(even, on_hop, field_part(eta, PARITY_EVEN), on_hop, NULL);
    hopping_apply(
        D->H, odd, even,
        (hop_terms){.on_hop = chiral_number(1, 0), .addend = field_part(eta, PARITY_ODD)});
    field_release(even);
}

void dirac_complete_solution(const dirac *D, field *psi, const field *eta)
{
    const double twist = D->parameters.twist;
    hopping_apply(D->H, field_part(psi, PARITY_EVEN), field_part(psi, PARITY_ODD),
                  (hop_terms){.on_hop = inverse_site_term(D->parameters.kappa, twist),
                              .on_self = inverse_site_term(1, twist),
                              .self = field_part(eta, PARITY_EVEN)});
}
