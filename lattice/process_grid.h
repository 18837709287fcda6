/* lattice/process_grid.h: how the lattice is cut among the ranks. */
#ifndef LATTICE_PROCESS_GRID_H
#define LATTICE_PROCESS_GRID_H

#include "arch/failure.h"
#include "lattice/coordinates.h"

/* The grid of `ranks` ranks that has the nonzero entries of `wanted` and costs least in halos and
 * idle lanes. It must divide the lattice and leave one local extent even. A failure names a grid
 * or a number of ranks that would work. */
bool process_grid_choose(coordinates *grid, coordinates extent, coordinates wanted, int ranks,
                         failure *why);

#endif
