#include "input/footprint.h"

#include <math.h>

#include "lattice/process_grid.h"

/* Bytes on a site. The operator keeps eight two-row links in each of three precisions. */
enum { LINKS = 576, MOMENTA = 256, PLANE_MATRICES = 864, SPINOR = 192, HOPPING_LINKS = 1344 };
enum { CLOVER_TERM = 600, MULTIGRID = 10000 };

/* In fields of the system that is solved, low precision included. */
enum { SOLVER_FIELDS = 9, FIELDS_OF_A_SHIFT = 2 };

static double field_of(dirac_parameters quark)
{
    return SPINOR * (quark.even_odd ? 0.5 : 1) * (quark.doublet ? 2 : 1);
}

/* The term itself, and its inverse for these masses. */
static double clover_of(dirac_parameters quark)
{
    return quark.csw == 0 ? 0 : CLOVER_TERM * (quark.doublet ? 3 : 2);
}

/* What a monomial holds only while it acts. */
static double work_of(const monomial_parameters *m)
{
    const approximation_parameters *a = &m->approximation;
    const int shifts = m->type == MONOMIAL_RAT ? a->last - a->first + 1 : a->degree;
    const int more = monomial_is_rational(m) ? FIELDS_OF_A_SHIFT * shifts
                     : m->quark.doublet      ? a->degree
                                             : a->degree / 2;
    return (SOLVER_FIELDS + more) * field_of(m->quark) +
           (m->quark.csw != 0 ? PLANE_MATRICES + clover_of(m->quark) : 0);
}

static double of_chain(const hmc_description *hmc)
{
    double held = 2 * LINKS + MOMENTA, work = 0;
    for (const monomial_parameters *m = hmc->monomial; m < hmc->monomial + hmc->monomials; m++)
        if (m->type != MONOMIAL_GAUGE) {
            held += (2 + m->history) * field_of(m->quark);
            work = fmax(work, HOPPING_LINKS + work_of(m));
        }
    bool displaces = false;
    for (int level = 0; level < hmc->integrator.timescales; level++)
        displaces |= hmc->integrator.timescale[level].scheme == SCHEME_2MNFG;
    return held + work + (displaces ? LINKS + MOMENTA : 0) +
           (hmc->reversibility_interval ? LINKS : 0);
}

static double of_solve(dirac_parameters quark, int more_fields)
{
    return HOPPING_LINKS + clover_of(quark) + (SOLVER_FIELDS + more_fields) * field_of(quark) +
           3 * SPINOR * (quark.doublet ? 2 : 1);
}

static double of_inversion(const invert_description *invert)
{
    double work = invert->modes.handling == MODES_NONE
                      ? 0
                      : of_solve(invert->modes.quark, 2 * invert->modes.count);
    for (const operator_description *op = invert->op; op < invert->op + invert->operators; op++)
        work = fmax(work, of_solve(op->quark, FIELDS_OF_A_SHIFT * op->extra_masses));
    for (int i = 0; i < invert->reweighting.factors; i++)
        work = fmax(work, HOPPING_LINKS + work_of(&invert->reweighting.factor[i].monomial));
    return LINKS + work;
}

static double of_measurement(const measurement_parameters *m)
{
    if (m->type == MEASURE_GRADIENTFLOW)
        return LINKS + MOMENTA + PLANE_MATRICES;
    return m->type == MEASURE_CORRELATORS || m->type == MEASURE_PIONNORM ? of_solve(m->quark, 0)
                                                                         : 0;
}

double footprint_of(const run_description *run, program_kind program, int ranks)
{
    double bytes = program == PROGRAM_HMC      ? of_chain(&run->hmc)
                   : program == PROGRAM_INVERT ? of_inversion(&run->invert)
                   : program == PROGRAM_BENCHMARK
                       ? LINKS + of_solve((dirac_parameters){.even_odd = true, .csw = 1}, 0)
                       : LINKS;
    for (int i = 0; i < run->observables; i++)
        bytes = fmax(bytes, LINKS + of_measurement(&run->observable[i]));
    const double file_buffer = LINKS;
    bytes += file_buffer + (run->smearing.steps > 0 ? LINKS : 0) +
             (run->names_multigrid ? MULTIGRID : 0);
    return bytes * (double)coordinates_volume(run->lattice.extent) / ranks;
}

/* Well within the error of the estimate. */
static const double surely = 0.6;

bool footprint_fits(const run_description *run, program_kind program, int ranks, double available,
                    failure *why)
{
    const double needed = footprint_of(run, program, ranks);
    if (surely * needed <= available)
        return true;
    coordinates grid;
    int64_t enough = ranks;
    while (enough <= INT32_MAX && needed * ranks > available * (double)enough)
        enough *= 2;
    const bool can_divide =
        enough <= INT32_MAX &&
        process_grid_choose(&grid, run->lattice.extent, (coordinates){{0}}, (int)enough, 1, why);
    return FAIL(
        why,
        "the lattice is too large: each of %d rank%s would need about %.3g GB, and has %.3g "
        "GB; use %s%.0f ranks with that much memory each",
        ranks, ranks == 1 ? "" : "s", needed / 1e9, available / 1e9, can_divide ? "" : "at least ",
        can_divide ? (double)enough : ceil(needed * ranks / available));
}
