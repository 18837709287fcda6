#include "solvers/overlap.h"

#include <float.h>
#include <math.h>

#include "lattice/linear.h"
#include "solvers/cg.h"
#include "solvers/solver.h"

bool overlap_accepts(overlap_parameters p, failure *why)
{
    if (!(0 < p.rho && p.rho < 2))
        return FAIL(why,
                    "the overlap has one flavour only for -1 < s < 1, that is 1/8 < Kappa < 1/4; "
                    "s is %g",
                    p.rho - 1);
    if (!(0 <= p.mass && p.mass < 2 * p.rho))
        return FAIL(why, "the overlap's m is %g, and must be from 0 to below 2 (1 + s) = %g",
                    p.mass, 2 * p.rho);
    if (p.modes < 1 || p.modes > MAX_EIGENPAIRS)
        return FAIL(why, "NoKernelEigenvalues is %d, and must be from 1 to %d", p.modes,
                    MAX_EIGENPAIRS);
    if (p.degree < 0 || p.degree > MAX_SIGN_DEGREE)
        return FAIL(why, "DegreeOfPolynomial is %d, and must be from 1 to %d", p.degree,
                    MAX_SIGN_DEGREE);
    return true;
}

sign_function *overlap_prepare(hopping *H, overlap_parameters p, eigenpairs *start, failure *why)
{
    if (!overlap_accepts(p, why)) {
        eigenpairs_free(start);
        return NULL;
    }
    field *like = field_new_spinor(field_lattice(hopping_links(H)), PARITY_BOTH);
    eigenpairs *modes = start ? start : eigenpairs_new(like, p.modes, why);
    field_release(like);
    return modes ? sign_new(H, 1 / (8 - 2 * p.rho), modes, p.degree, why) : NULL;
}

static void apply_sign(const overlap *D, field *out, const field *in)
{
    if (field_shape_of(in).precision != PRECISION_DOUBLE) {
        sign_apply_roughly(D->S, out, in, D->inner_accuracy);
        return;
    }
    const sign_report report = sign_apply(D->S, out, in, D->accuracy);
    if (!(report.error <= D->worst->error))
        *D->worst = report;
}

static void apply(const linop *A, field *out, const field *in, linop_terms with)
{
    const overlap *D = (const overlap *)A;
    field *sum = field_borrow(in), *flipped = with.adjoint ? field_borrow(in) : NULL;
    if (flipped)
        field_gamma5(flipped, in);
    apply_sign(D, sum, flipped ? flipped : in);
    const chiral_factor radius = chiral_number(with.scale * D->matrix.radius, 0);
    field_combine(with.addend ? sum : out, chiral_number(with.scale * D->matrix.centre, 0), in,
                  flipped ? radius : chiral_gamma5(radius), sum);
    if (with.addend)
        field_combine(out, chiral_number(1, 0), sum, chiral_number(1, 0), with.addend);
    if (with.norm2)
        *with.norm2 = field_norm2(out);
    field_release(flipped);
    field_release(sum);
}

static void apply_unitary(const shifted_unitary *A, field *out, const field *in, double accuracy)
{
    sign_apply_roughly(((const overlap *)A)->S, out, in, accuracy);
    field_gamma5(out, out);
}

overlap overlap_of(const sign_function *S, double mass, double accuracy, sign_report *worst)
{
    const double rho = 4 - 1 / (2 * S->Q.parameters.kappa);
    const shifted_unitary matrix = {
        {apply, 2 * rho}, rho + mass / 2, rho - mass / 2, apply_unitary};

    /* An error in the sign acts like one in the mass. */
    return (overlap){matrix, S, accuracy, fmax(mass / 500, 16 * FLT_EPSILON), worst};
}

typedef struct {
    const sign_function *S;
    double mass;
    field *psi;
    const field *eta;
    solver_parameters how;
    double tolerance; /* not squared */
    double size;      /* of psi, as far as it is known */
    overlap_result result;
} propagation;

/* Half of the tolerance is for the residual, and half for the error of the sign function, which
 * counts in proportion to the solution. Returns whether another try may help, because that has
 * turned out larger than thought. */
static bool try_once(propagation *p, cycle_method *method, precision_type inner, int limit)
{
    solve_result *total = &p->result.solve;
    sign_report *sign = &p->result.sign;
    *sign = (sign_report){0};
    overlap D = overlap_of(p->S, p->mass, 0, sign);
    D.accuracy = p->tolerance / (2 * D.matrix.radius * p->size);
    const solve_goal goal = {pow(p->tolerance / 2, 2), limit, .inner = inner};
    const linop *A = &D.matrix.op;
    const solve_result found = method ? cycle_solve(method, &p->how, A, p->psi, p->eta, goal)
                                      : cg_solve(A, CG_DIRECT, p->psi, p->eta, goal);

    const double size = sqrt(field_norm2(p->psi)), residual = sqrt(found.residual2);
    const double doubt = D.matrix.radius * sign->error * size;
    total->iterations += found.iterations;
    total->residual2 = pow(residual + doubt, 2);
    total->converged = residual + doubt <= p->tolerance;
    total->at_floor = !total->converged && sign->error > D.accuracy && residual <= doubt &&
                      cg_floor_is_acceptable(doubt * doubt, p->eta);
    total->converged |= total->at_floor;
    const bool larger = isfinite(size) && size > p->size;
    if (larger)
        p->size = 2 * size;
    if (!isfinite(residual + size))
        field_zero(p->psi);
    return larger && found.converged && !total->converged;
}

static void solve(propagation *p, cycle_method *method, precision_type inner)
{
    const int before = p->result.solve.iterations;
    for (bool again = !p->result.solve.converged; again;)
        again = try_once(p, method, inner,
                         p->how.max_iterations - (p->result.solve.iterations - before));
}

overlap_result overlap_propagate(const sign_function *S, double mass, field *psi, const field *eta,
                                 cycle_method *method, solver_parameters how)
{
    /* No singular value of D is below the mass. */
    const double norm2 = field_norm2(eta), lightest_guess = 0.01;
    propagation p = {S,
                     mass,
                     psi,
                     eta,
                     how,
                     sqrt(solver_residual2(how, norm2)),
                     sqrt(norm2) / fmax(mass, lightest_guess),
                     .result.solve.converged = norm2 == 0};
    field_zero(psi);
    solve(&p, method, PRECISION_SINGLE);
    p.result.solve.fell_back = !p.result.solve.converged;
    solve(&p, NULL, PRECISION_DOUBLE);
    return p.result;
}
