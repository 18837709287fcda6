#include "invert/batch.h"

#include "solvers/multigrid_plan.h"

/* Double spinors on all sites: source, solution, their copies in the batch, and the work of CG; or
 * also the multigrid's search spaces, and its share of the subspace. */
enum { FIELDS_PER_COLUMN = 8, FIELDS_PER_MULTIGRID_COLUMN = 30 };

int batch_size_that_fits(const program *p, const operator_description *op)
{
    const solver_method method = op->solver.method;
    const bool may_be_multigrid = (method == SOLVER_AUTO || solver_names_multigrid(method)) &&
                                  multigrid_plan_for(p->lat, op->solver.wanted).levels > 1;
    const int fields = may_be_multigrid ? FIELDS_PER_MULTIGRID_COLUMN : FIELDS_PER_COLUMN;
    const double column = (double)p->lat->local_volume * fields * SPINOR_REALS * sizeof(double);
    const int wanted = op->batch;
    int size = wanted;
    while (size > 1 && !machine_has_room(&p->lat->on, size * column))
        size--;
    if (size < wanted)
        program_say(p, 0, "note: batches of %d indices do not fit in memory; they are of %d\n",
                    wanted, size);
    return size;
}

static void release_pass(batch *kept, int pass)
{
    for (solution *s = kept->waiting[pass]; s < kept->waiting[pass] + POINT_INDICES; s++) {
        field_release(s->psi);
        s->psi = NULL;
    }
}

void batch_release(batch *kept)
{
    for (int pass = 0; pass < MAX_PASSES; pass++)
        release_pass(kept, pass);
}

static void solve_around(batch *kept, const source_set *sources, int index, int pass)
{
    const source_description *all = &sources->e->p->run.invert.source;
    const int first = index - (index - all->first_index) % kept->size;
    const int left = all->last_index - first + 1, columns = left < kept->size ? left : kept->size;
    release_pass(kept, pass);
    if (columns == 1)
        return;

    field *eta[POINT_INDICES];
    failure reported_by_its_file;
    int made = 0;
    while (made < columns &&
           (eta[made] = source_make(sources, first + made, &reported_by_its_file)))
        made++;
    if (made == columns)
        inverter_solve_batch(kept->inv, kept->waiting[pass] + first, eta, columns, pass);
    while (made > 0)
        field_release(eta[--made]);
}

bool batch_take(batch *kept, solution *out, const source_set *sources, int index, int pass)
{
    solution *s = &kept->waiting[pass][index];
    if (!s->psi)
        solve_around(kept, sources, index, pass);
    if (!s->psi || !s->result.converged)
        return false;
    *out = *s;
    s->psi = NULL;
    return true;
}
