#include "lattice/slices.h"

#include <stdlib.h>

typedef struct {
    const lattice *lat;
    site_terms *terms_of;
    int count;
    double *terms; /* [coordinates_index of the local site][count] */
} term_table;

static void tabulate(void *context, coordinates x, const double *values)
{
    const term_table *table = context;
    table->terms_of(table->terms + coordinates_index(x, table->lat->local) * table->count, values);
}

void slices_sum(double *sums, const field *f, int axis, site_terms *terms_of, int count)
{
    const lattice *lat = field_lattice(f);
    term_table table = {lat, terms_of, count, NEW(double, lat->local_volume *count)};
    field_get_sites(f, tabulate, &table);

    const int total = count * lat->extent.at[axis];
    exact_sum *exact = NEW(exact_sum, total);
    coordinates slice = lat->local;
    slice.at[axis] = 1;
#pragma omp parallel for num_threads(lat->on.threads)
    for (int n = 0; n < lat->local.at[axis]; n++)
        for (int64_t i = 0; i < coordinates_volume(slice); i++) {
            coordinates x = coordinates_of(i, slice);
            x.at[axis] = n;
            for (int k = 0; k < count; k++)
                exact_sum_add(&exact[count * (lat->origin.at[axis] + n) + k],
                              table.terms[coordinates_index(x, lat->local) * count + k]);
        }
    comm_sum(lat->on.ranks, exact, total);
    for (int i = 0; i < total; i++)
        sums[i] = exact_sum_value(&exact[i]);
    free(exact);
    free(table.terms);
}
