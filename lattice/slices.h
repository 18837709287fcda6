/* lattice/slices.h: sums over each slice of the lattice. */
#ifndef LATTICE_SLICES_H
#define LATTICE_SLICES_H

#include "lattice/field.h"

/* Sets a site's terms from its field_site_reals numbers; called from many threads at once. */
typedef void site_terms(double *terms, const double *values);

/* sums[count n + k] adds up term k over the sites whose coordinate along the axis is n. The field
 * is double and on all sites. The sums have the same bits on any layout. */
void slices_sum(double *sums, const field *f, int axis, site_terms *terms_of, int count);

#endif
