#include "lattice/sources.h"

#include <string.h>

typedef struct {
    const lattice *lat;
    int64_t site;
    int component, reals;
} point;

static void point_site(const void *context, coordinates x, double *values)
{
    const point *p = context;
    memset(values, 0, p->reals * sizeof *values);
    if (coordinates_index(coordinates_add(p->lat->origin, x), p->lat->extent) == p->site)
        values[2 * p->component] = 1;
}

void source_point(field *eta, coordinates site, int component)
{
    const lattice *lat = field_lattice(eta);
    const point p = {lat, coordinates_index(site, lat->extent), component, field_site_reals(eta)};
    field_set_sites(eta, point_site, &p);
}
