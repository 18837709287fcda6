/* operators/hopping.h: the Wilson hopping term, without kappa.
 *
 *   (H psi)(x) = sum_mu (1 - gamma_mu) V_mu(x) psi(x + mu)
 *                     + (1 + gamma_mu) V_mu(x - mu)^+ psi(x - mu)
 *
 * V_mu = exp(i pi theta_mu / L_mu) U_mu. The gamma matrices are in doc/conventions.md. */
#ifndef OPERATORS_HOPPING_H
#define OPERATORS_HOPPING_H

#include "arch/launch.h"
#include "lattice/domains.h"
#include "lattice/factor.h"
#include "lattice/field.h"
#include "operators/clover.h"
#include "operators/parameters.h"

enum { HOPPING_FLOPS_PER_SITE = 1320 };

/* Keeps the links in the order and precision that each hop reads, and follows their changes. */
typedef struct hopping hopping;

/* Borrows the links for its lifetime. */
hopping *hopping_new(const field *links, boundary_phases boundary);
void hopping_free(hopping *H);

const field *hopping_links(const hopping *H);

/* The clover term on the same links, which all operators on H share. */
clover *hopping_clover(const hopping *H);

/* For timing hopping_apply. BLOCKING waits for the ghosts before it begins. OFF neither packs nor
 * sends any and reads zeros for them, so its results are wrong on several ranks. */
typedef enum { HALOS_OVERLAPPED, HALOS_BLOCKING, HALOS_OFF, HALO_MODES } halo_mode;
void hopping_set_halo_mode(hopping *H, halo_mode mode);

/* What rides along in the pass that does the hop. */
typedef struct {
    chiral_factor on_hop;
    flavour_factor on_self;
    const field *self, *addend; /* each may be NULL, or out */
    double *norm2;              /* if not NULL, gets |out|^2 */

    /* From operators/clover.h; each may be NULL. The inverse is only for an even `out`. */
    const field *clover, *inverse;
    chiral_factor on_clover; /* real */
    bool inverse_adjoint;

    /* The elements of a site are pairs of flavours. These may be mixed or swapped, or neither. */
    bool doublet, swap, mixes;
    flavour_factor mix;
} hop_terms;

/* out = inverse (on_hop H in + (on_self + on_clover clover) self) + addend, in the precision of
 * the fields. `in` has the other parity than `out`, or else both have both; it is not `out`.
 * For a doublet, `inverse` stands for inverse mix + inverse^+ (1 - mix), or without one for mix,
 * or with `swap` for tau1. */
void hopping_apply(hopping *H, field *out, const field *in, hop_terms with);

/* Within the domains of one colour, so many times in turn: hop from the odd sites of psi to its
 * even ones, and back. The terms are by the parity written, and have no norm. */
void hopping_alternate(hopping *H, field *psi, const hop_terms with[2], const domains *d,
                       int colour, int times);

/* out = scale times the one term of H that reads the neighbour in a direction of lattice/stencil.h.
 * The fields are on all sites and below double precision, but only these vectors are written. */
void hopping_one_way(hopping *H, field *out, double scale, const field *in, int direction,
                     kernel_range vectors);

/* force += scale d/d omega_a Re(left^+ gamma5 H right), for double fields on all sites. */
void hopping_add_derivative(hopping *H, field *force, double scale, const field *left,
                            const field *right);

/* The bytes that a hop must read and write for one site of one flavour. With a clover term, that
 * is the mean of the two hops of an even/odd product. */
int hopping_bytes_per_site(hopping *H, precision_type precision, bool with_clover);

#endif
