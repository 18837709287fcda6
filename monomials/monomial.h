/* monomials/monomial.h: a term of the action. A concrete one embeds this as its first member. */
#ifndef MONOMIALS_MONOMIAL_H
#define MONOMIALS_MONOMIAL_H

#include "lattice/loops.h"
#include "lattice/random.h"
#include "monomials/parameters.h"
#include "operators/hopping.h"

/* Counts that grow until their owner resets them. */
typedef struct {
    int action_iterations; /* heatbath and accept step */
    int force_iterations;
    int solves_at_floor, solves_fallen_back;
} monomial_tally;

/* Each function acts on the links as they are now, and fails only if a solve does. */
typedef struct monomial monomial;
struct monomial {
    /* Draw a new pseudofermion, and give the action. */
    bool (*heatbath)(monomial *m, random_stream *stream, int purpose, double *action, failure *why);
    bool (*action)(monomial *m, double *action, failure *why);
    /* force += scale dS/d omega_a, where U -> exp(i omega_a lambda_a) U. */
    bool (*add_force)(monomial *m, field *force, double scale, failure *why);
    void (*release)(monomial *m); /* its fields; may be NULL */

    monomial_parameters parameters;
    monomial_tally tally;
};

/* Borrows the links, and the hopping term on them, for its lifetime. */
monomial *monomial_new(const monomial_parameters *parameters, const field *links, hopping *H);
void monomial_free(monomial *m);

/* The constructors behind monomial_new. */
monomial *gauge_monomial_new(const monomial_parameters *parameters, const field *links, hopping *H);
monomial *determinant_new(const monomial_parameters *parameters, const field *links, hopping *H);

/* The loops that a GAUGE monomial's action is made of, measured only if the links have changed. */
loop_averages gauge_monomial_loops(monomial *m);

#endif
