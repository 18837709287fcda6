/* hmc/chain.h: a Markov chain in the working folder: how it starts, and how it is saved. */
#ifndef HMC_CHAIN_H
#define HMC_CHAIN_H

#include "hmc/writer.h"
#include "input/program.h"
#include "integrators/dynamics.h"
#include "io/lock.h"

#define REVERSIBILITY_FILE "return_check.data"

typedef struct {
    program *p;
    folder_lock lock;
    field *links;
    chain_state state;
    file_name data_file;
    int64_t saved_before; /* the trajectory that the latest checkpoint leads to; -1 if none */
    file_name saved_in;   /* its exact links; empty if none, or of another chain */
    writer *writer;

    /* The action, in the order of the input and with its intervals filled in. */
    monomial_parameters monomial[MAX_MONOMIALS];
    chosen_intervals chosen;
    bool noted_excess[MAX_MONOMIALS]; /* of the spectrum over the interval */
    hopping *H;
    dynamics *md;
    char *changes; /* lines on how this differs from what went before, until they are reported */
} chain;

/* Resume the folder's chain or begin one, by the rules of doc/hmc.md. A refusal changes no file.
 * In any case chain_end must follow. */
bool chain_start(chain *c, program *p, failure *why);

/* Wait for the last checkpoint, and release the chain. Gives the verdict of a run that was `ok`. */
bool chain_end(chain *c, bool ok, failure *why);

/* Give the chain the action and the integrator of this run. A failure leaves it as it was. */
bool chain_set_action(chain *c, const run_description *run, failure *why);
void chain_release_action(chain *c);

chain_action chain_action_of(const chain *c);

/* Of the present links. */
loop_averages chain_loops(const chain *c);

/* Save the links after a trajectory, under a number if it is kept; the line is then
 * added to the history. The files may be finished only by chain_await_save. */
bool chain_save(chain *c, const char *history_line, failure *why);

/* Nothing of the next trajectory may be recorded before this: a resumed job relies on the data
 * being no more than one checkpoint ahead. It also fails if the folder is no longer this job's. */
bool chain_await_save(chain *c, failure *why);

/* Write the links for study, and add their file's name to the failure. */
void chain_keep_failed_links(const chain *c, int64_t trajectory, failure *why);

#endif
