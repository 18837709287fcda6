/* input/run.h: the checked description of a run, made from an input file. */
#ifndef INPUT_RUN_H
#define INPUT_RUN_H

#include <stddef.h>
#include <stdio.h>

#include "arch/failure.h"
#include "input/hmc.h"
#include "input/invert.h"
#include "lattice/stout.h"
#include "measurements/parameters.h"

typedef enum { PROGRAM_HMC, PROGRAM_INVERT, PROGRAM_MEASURE, PROGRAM_BENCHMARK } program_kind;

typedef struct {
    lattice_parameters lattice;
    boundary_phases boundary;
    random_parameters random;
    bool relative_precision; /* UseRelativePrecision, which the solver parameters already reflect */
    bool one_sum;            /* SingleReductionCG, likewise */
    multigrid_parameters multigrid; /* likewise */
    bool names_multigrid;
    int debug_level;
    int measurements; /* trajectories, or configurations */
    int nsave;
    int store_counter;                /* InitialStoreCounter; 0 with readin */
    char gauge_file[INPUT_PATH_SIZE]; /* a name for hmc_tm, a stem for the others */
    bool io_checks;
    stout_smearing smearing; /* of the links that quarks see; never for PROGRAM_HMC */
    int observables;
    measurement_parameters observable[MAX_MEASUREMENTS];
    hmc_description hmc;       /* only for PROGRAM_HMC */
    invert_description invert; /* only for PROGRAM_INVERT */
} run_description;

static inline chain_action run_action(const run_description *run)
{
    return (chain_action){run->boundary, run->hmc.monomial, run->hmc.monomials};
}

typedef struct {
    const char *name; /* for messages */
    const char *text; /* not terminated, and possibly not text at all */
    size_t length;
} input_file;

/* Describe the run that `program` makes of the input. Notes and warnings go to `notes`, a line
 * each, unless it is NULL; so does each assignment, with `echo`. Every message begins with the
 * file and line that it is about. Not collective. */
bool run_describe(run_description *run, program_kind program, input_file input, FILE *notes,
                  bool echo, failure *why);

/* The program that an input seems to be written for. */
program_kind run_guess_program(input_file input);

#endif
