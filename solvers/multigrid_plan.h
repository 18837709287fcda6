/* solvers/multigrid_plan.h: the levels, blocks and vectors of a multigrid. Not collective. */
#ifndef SOLVERS_MULTIGRID_PLAN_H
#define SOLVERS_MULTIGRID_PLAN_H

#include "lattice/lattice.h"
#include "solvers/parameters.h"

typedef struct {
    int levels;                                  /* 1 if the lattice cannot be blocked */
    coordinates block[MULTIGRID_MAX_LEVELS - 1]; /* of each level but the last */
    int vectors, setup_rounds;
    bool as_wanted; /* or else what the input asked for does not fit */
} multigrid_plan;

/* It is the same on every process grid whose boxes hold the blocks of one rank's plan. */
multigrid_plan multigrid_plan_for(const lattice *lat, multigrid_parameters wanted);

/* An estimate of the memory that it takes for each site, with one column. */
double multigrid_bytes_a_site(multigrid_plan plan);

#endif
