/* hmc/chain.h: a Markov chain in the working folder: how it starts, and how it is saved. */
#ifndef HMC_CHAIN_H
#define HMC_CHAIN_H

#include "input/program.h"
#include "io/checkpoint.h"

#define CHECKPOINT_FILE "conf.save"
#define REVERSIBILITY_FILE "return_check.data"

typedef struct {
    program *p;
    field *links;
    chain_state state;
    file_name data_file;
    int64_t saved_before; /* the trajectory that the latest checkpoint leads to; -1 if none */
} chain;

/* Resume the folder's chain or begin one, by the rules of doc/hmc.md. A refusal changes no file.
 * The links are made in any case, and are the caller's to release. */
bool chain_start(chain *c, program *p, failure *why);

chain_action chain_action_of(const run_description *run);
file_name chain_numbered_file(int store);

/* Fails if that file exists: it is never overwritten. */
bool chain_may_write(const chain *c, int store, failure *why);

/* Whether this trajectory's links go to a numbered file. */
bool chain_keeps(const chain *c, int64_t trajectory);

/* Save the links after a trajectory, under a number if it is kept. */
bool chain_save(chain *c, double plaquette, failure *why);

/* Write the links for study, and add their file's name to the failure. */
void chain_keep_failed_links(const chain *c, failure *why);

#endif
