/* lattice/torus_map.h: laying a periodic grid of nodes on a torus network. */
#ifndef LATTICE_TORUS_MAP_H
#define LATTICE_TORUS_MAP_H

#include "arch/torus.h"
#include "lattice/coordinates.h"

/* Give each point of `grid` a node of its own, as node[coordinates_index(point, grid)], and return
 * the most hops between neighbouring points. Grid and network have the same volume. `node` may be
 * NULL.
 *
 * That is one hop if the network's dimensions can be dealt out to the axes so that each axis gets
 * one ring, or several dimensions with an even product. A ring of four counts as two rings of two.
 * Otherwise an axis is folded or a dimension is shared, whichever keeps the longest way shortest.
 */
int torus_map(int *node, const torus *network, coordinates grid);

#endif
