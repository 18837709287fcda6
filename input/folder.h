/* input/folder.h: what the files of the working folder mean for an input.
 * Every function is collective, and none changes a file. */
#ifndef INPUT_FOLDER_H
#define INPUT_FOLDER_H

#include "input/run.h"
#include "io/checkpoint.h"

/* Read nstore_counter, and refuse an input that would start afresh in the folder of a chain.
 * Without a chain, the counter names NO_CHECKPOINT. If it is lost, its trajectory is -1, and `why`
 * says so although the call succeeds. */
bool folder_read_counter(store_counter *counter, const comm *ranks, const run_description *run,
                         const char *data_file, failure *why);

/* What a job has yet to make, if it has made `done` and this trajectory is the next. */
int run_trajectories_left(const run_description *run, int64_t next, int done);

/* Whether this trajectory's links go to a numbered file. */
bool run_keeps(const run_description *run, int64_t trajectory);

/* Fails if that configuration exists: it is never overwritten. */
bool folder_may_write(const comm *ranks, int store, bool has_counter, failure *why);

/* The same for those of a job that starts at this counter, from the number `lasting` on. */
bool folder_has_room(const comm *ranks, const run_description *run, const store_counter *counter,
                     int lasting, failure *why);

/* The checked roots in the file of that monomial, to be freed; NULL on failure. */
complex_factor *folder_read_roots(const comm *ranks, const hmc_description *hmc, int place,
                                  failure *why);

/* Fill in the ExtraMasses that the input gives as files. */
bool folder_read_masses(invert_description *invert, const comm *ranks, failure *why);

#endif
