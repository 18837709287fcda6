/* lattice/sources.h: right-hand sides for propagators. */
#ifndef LATTICE_SOURCES_H
#define LATTICE_SOURCES_H

#include "lattice/random.h"

/* 1 in component 3 spin + colour at this global site, and 0 elsewhere. */
void source_point(field *eta, coordinates site, int component);

typedef struct {
    int axis, slice;
    int64_t number; /* of the trajectory or the configuration */
    int sample;
} slice_source;

/* A random slice for this source, of `extent`. */
int source_choose_slice(random_stream *stream, int extent, slice_source source);

/* Noise on its slice, which does not touch the chain's random numbers. */
void source_slice_noise(field *eta, random_generator generator, uint32_t input_seed,
                        slice_source source);

#endif
