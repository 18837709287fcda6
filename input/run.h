/* input/run.h: the checked description of a run, made from an input file. */
#ifndef INPUT_RUN_H
#define INPUT_RUN_H

#include <stddef.h>
#include <stdio.h>

#include "arch/failure.h"
#include "integrators/parameters.h"
#include "measurements/parameters.h"
#include "monomials/parameters.h"

enum { INPUT_MAX_BYTES = 1 << 20, INPUT_PATH_SIZE = 1024, MAX_OPERATORS = 50 };

typedef enum { PROGRAM_HMC, PROGRAM_INVERT, PROGRAM_MEASURE, PROGRAM_BENCHMARK } program_kind;

typedef enum { START_COLD, START_HOT, START_FROM_FILE } start_condition;

typedef struct {
    start_condition start;
    bool read_counter; /* InitialStoreCounter = readin */
    int thermalisation;
    bool write_checkpoints;
    int write_bits;             /* of gauge files: 32 or 64 */
    int reversibility_interval; /* 0 for no check */
    int monomials;
    monomial_parameters monomial[MAX_MONOMIALS]; /* in the order of the input */
    integrator_parameters integrator;
} hmc_description;

typedef struct {
    dirac_parameters quark;
    solver_parameters solver;
    bool add_down; /* also solve with the opposite twist */
    bool write;
    int write_bits; /* 32 or 64 */
} operator_description;

typedef struct {
    coordinates source; /* from SourceLocation */
    int name_slice;     /* SourceTimeSlice, which only enters the file names */
    int first_index, last_index;
    bool split; /* one file for each index */
    char propagator_stem[INPUT_PATH_SIZE];
    int operators;
    operator_description op[MAX_OPERATORS];
} invert_description;

typedef struct {
    lattice_parameters lattice;
    boundary_phases boundary;
    random_parameters random;
    bool relative_precision; /* UseRelativePrecision, which the solver parameters already reflect */
    int debug_level;
    int measurements; /* trajectories, or configurations */
    int nsave;
    int store_counter;                /* InitialStoreCounter; 0 with readin */
    char gauge_file[INPUT_PATH_SIZE]; /* a name for hmc_tm, a stem for the others */
    bool io_checks;
    int observables;
    measurement_parameters observable[MAX_MEASUREMENTS];
    hmc_description hmc;       /* only for PROGRAM_HMC */
    invert_description invert; /* only for PROGRAM_INVERT */
} run_description;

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

#endif
