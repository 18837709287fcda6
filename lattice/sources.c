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

static int purpose_of(slice_source source, bool noise)
{
    const int place = noise ? 1 + source.slice : 0;
    return PURPOSE_FIRST_SOURCE + (source.sample * AXES + source.axis) * (1 + LATTICE_MAX_EXTENT) +
           place;
}

int source_choose_slice(random_stream *stream, int extent, slice_source source)
{
    random_stream numbered = *stream;
    numbered.trajectory = source.number;
    const int slice = random_choice(&numbered, purpose_of(source, false), extent);
    stream->choices = numbered.choices;
    return slice;
}

void source_slice_noise(field *eta, random_generator generator, uint32_t input_seed,
                        slice_source source)
{
    random_stream own = {.parameters = {generator, input_seed, .luxury = 2},
                         .trajectory = source.number};
    if (generator == RANDOM_RANLUX) { /* tmLQCD's seed: the magnitude of a 32-bit sum */
        const uint32_t sum = (source.axis == AXIS_T ? input_seed + source.sample : 1) +
                             970U * source.slice + 5300U * (uint32_t)source.number;
        own.parameters.seed = sum > INT32_MAX ? -sum : sum;
    }
    random_slice_signs(eta, &own, purpose_of(source, true), source.axis, source.slice);
}
