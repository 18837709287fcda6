#include "solvers/hierarchy.h"

#include <math.h>

#include "lattice/linear.h"
#include "solvers/gcr.h"

/* Of the finest level, a middle one and the coarsest. More effort on any of them was measured to
 * save less than it costs. */
typedef struct {
    int smoothing_steps, restart, limit;
    double reduction;
} effort;

static const effort finest = {10, 8, 8, 0}, middle = {6, 8, 8, 0.2}, coarsest = {0, 12, 100, 0.1};
static const schwarz_effort finest_by_domains = {.cycles = 3, .steps = 3};

static void make_basis(hierarchy *h, int level, field *const *vectors)
{
    if (!h->blocks[level]) {
        h->blocks[level] = blocks_new(vectors[0], h->plan.block[level], h->plan.vectors);
        h->matrices[level] = coarse_new(h->blocks[level]);
    }
    blocks_set_vectors(h->blocks[level], vectors);
    if (level + 2 == h->plan.levels)
        return;

    /* P holds the test vectors exactly, so they are as good on the next level. */
    field *restricted[BLOCKS_MAX_VECTORS] = {NULL};
    for (int j = 0; j < h->plan.vectors; j++)
        restricted[j] = blocks_test_vector(h->blocks[level], j);
    make_basis(h, level + 1, restricted);
    for (int j = 0; j < h->plan.vectors; j++)
        field_release(restricted[j]);
}

void hierarchy_make(hierarchy *h, field *const *vectors, hopping *H, dirac_parameters quark)
{
    const lattice *lat = field_lattice(hopping_links(H));
    if (domains_fit(lat) && !h->domains)
        h->domains = domains_new(lat);
    if (vectors)
        make_basis(h, 0, vectors);
    h->kappa = quark.kappa;
    h->csw = quark.csw;
    coarse_make_from_quark(h->matrices[0], H, quark);
    for (int level = 1; level + 1 < h->plan.levels; level++)
        coarse_make_from_coarse(h->matrices[level], h->matrices[level - 1]);
}

void hierarchy_release(hierarchy *h)
{
    for (int level = h->plan.levels - 2; level >= 0; level--)
        if (h->blocks[level]) {
            coarse_free(h->matrices[level]);
            blocks_free(h->blocks[level]);
        }
    domains_free(h->domains);
    *h = (hierarchy){.plan = h->plan};
}

/* Richardson's iteration, whose step needs no pass beyond the product and the update of x. The
 * spectrum fills a disc, for which no polynomial does better. Its length is that of a first step of
 * minimal residual, and it stops if the residual does not fall. */
void hierarchy_smooth(const linop *S, field *x, field *r, int steps)
{
    field *turn[2] = {r, field_borrow(r)};
    double rr;
    S->apply(S, turn[1], r, (linop_terms){.scale = 1, .norm2 = &rr});
    const double omega = rr > 0 ? creal(field_dot(turn[1], r)) / rr : 0;
    field_combine(turn[1], chiral_number(1, 0), r, chiral_number(-omega, 0), turn[1]);
    if (x)
        field_axpy(x, omega, r);
    rr = INFINITY;
    int k = 1;
    for (double before = NAN; !(rr >= before); k++) {
        if (x)
            field_axpy(x, omega, turn[k % 2]);
        if (k + 1 == steps)
            break;
        before = rr;
        rr = linop_subtract(S, turn[1 - k % 2], turn[k % 2], omega, turn[k % 2]);
    }
    if (!x && k % 2 != 0)
        field_copy(r, turn[1]);
    field_release(turn[1]);
}

typedef struct {
    descent of;
    int level;
} stage;

static void precondition(void *context, const linop *S, field *z, const field *r);

/* r is overwritten. Returns the number of iterations. */
static int iterate(stage s, const linop *S, field *x, field *r, effort how_far)
{
    const double norm = sqrt(field_norm2(r));
    field_zero(x);
    if (!(norm > 0))
        return 0;
    field_scale(r, 1 / norm, r);
    const preconditioner K = {precondition, &s};
    const solver_parameters how = {.restart = how_far.restart,
                                   .preconditioner = how_far.smoothing_steps > 0 ? &K : NULL};
    cycle c = {S, x, r, &how, .target = pow(how_far.reduction, 2), .limit = how_far.limit};
    gcr_cycle(&c);
    field_scale(x, norm, x);
    return c.iterations;
}

static void solve_coarse(stage s, field *psi, const field *eta)
{
    const hierarchy *h = s.of.levels;
    const bool is_last = s.level + 1 == h->plan.levels;
    dirac D = *s.of.D;
    if (is_last)
        D.parameters.twist = copysign(s.of.coarsest_twist, D.parameters.twist);
    const coarse_schur S = coarse_schur_of(h->matrices[s.level - 1], coarse_mass_of(&D, h->kappa));
    field *r = field_borrow(field_part(eta, PARITY_ODD)), *unknown = field_borrow(r);
    coarse_reduce_source(&S, r, eta);
    iterate(s, &S.op, unknown, r, is_last ? coarsest : middle);
    coarse_complete_solution(&S, psi, unknown, eta);
    field_release(unknown);
    field_release(r);
}

/* The inverse of an even/odd form is the odd part of the whole inverse, so only odd sites move
 * between the levels. */
static void precondition(void *context, const linop *S, field *z, const field *r)
{
    const stage *s = context;
    const blocks *b = s->of.levels->blocks[s->level];
    field *eta = blocks_restrict(b, r), *psi = field_borrow(eta);
    solve_coarse((stage){s->of, s->level + 1}, psi, eta);
    field *rest = field_borrow(r);
    blocks_prolong(b, s->level == 0 ? z : rest, psi);
    if (s->level > 0)
        coarse_unknown((const coarse_schur *)S, z, rest);
    field_release(psi);
    field_release(eta);

    if (s->level == 0 && s->of.levels->domains) {
        dirac_relax(s->of.D, z, r, s->of.levels->domains, finest_by_domains);
    } else {
        S->apply(S, rest, z, (linop_terms){.scale = -1, .addend = r});
        hierarchy_smooth(S, z, rest, (s->level == 0 ? finest : middle).smoothing_steps);
    }
    field_release(rest);
}

void hierarchy_cycle(descent d, field *x, const field *r)
{
    precondition(&(stage){d, 0}, &d.D->op, x, r);
}

int hierarchy_solve(descent d, field *x, field *r, double reduction)
{
    effort how_far = finest;
    how_far.reduction = reduction;
    return iterate((stage){d, 0}, &d.D->op, x, r, how_far);
}
