/* lattice/process_grid.h: how the lattice is cut among the ranks. */
#ifndef LATTICE_PROCESS_GRID_H
#define LATTICE_PROCESS_GRID_H

#include "arch/failure.h"
#include "arch/torus.h"
#include "lattice/coordinates.h"

/* The grid of `ranks` ranks that has the nonzero entries of `wanted` and costs least in halos and
 * idle lanes, if each `node_size` ranks share a node. It must divide the lattice and leave one
 * local extent even. A failure names a grid or a number of ranks that would work. */
bool process_grid_choose(coordinates *grid, coordinates extent, coordinates wanted, int ranks,
                         int node_size, failure *why);

/* The ghosts that a node gets from other nodes, for each of its sites. */
double process_grid_node_surface(coordinates grid, coordinates extent, int node_size);

/* For `nodes` as comm_nodes gives them: the largest number that divides the size of every node. */
int process_grid_node_size(const int *nodes, int ranks);

/* The rank for each box, by its coordinates_index, such that little surface lies between nodes.
 * To be given to free(). */
int *process_grid_place(coordinates grid, coordinates extent, const int *nodes);

/* The same for nodes with these numbers in a network, with the fewest hops between neighbours and
 * then the least surface. NULL unless all its nodes have equally many ranks. */
int *process_grid_place_on_torus(coordinates grid, coordinates extent, const torus *network,
                                 const int *node_of_rank);

#endif
