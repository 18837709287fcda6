/* lattice/sources.h: right-hand sides for propagators. */
#ifndef LATTICE_SOURCES_H
#define LATTICE_SOURCES_H

#include "lattice/field.h"

/* 1 in component 3 spin + colour at this global site, and 0 elsewhere. */
void source_point(field *eta, coordinates site, int component);

#endif
