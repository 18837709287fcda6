/* io/checkpoint.h: a configuration with all that its chain needs to go on, and nstore_counter,
 * which names the latest. doc/files.md gives the formats. */
#ifndef IO_CHECKPOINT_H
#define IO_CHECKPOINT_H

#include "io/files.h"
#include "io/gauge_file.h"
#include "lattice/random.h"
#include "monomials/parameters.h"

enum { CHECKPOINT_VERSION = 1 };

/* What `auto` stands for in the monomials of an even/odd operator without rho. */
typedef struct {
    dirac_parameters quark;
    spectral_interval interval;
} chosen_interval;

typedef struct {
    int count;
    chosen_interval at[MAX_MONOMIALS];
} chosen_intervals;

typedef struct {
    int store;            /* the number of the next conf.NNNN */
    uint32_t input_seed;  /* the stream's own differs in a chain taken over from tmLQCD */
    random_stream stream; /* its trajectory is the next one */
} chain_state;

/* In words, for people; each is empty if it is not known. */
typedef struct {
    char integrator[1024], solvers[4096];
} chain_algorithm;

gauge_action chain_gauge_action(chain_action action);

/* For tmLQCD's headers, which have room for one quark and one doublet. All zero if there is none.
 */
dirac_parameters chain_lightest_quark(chain_action action, bool doublet);

typedef struct {
    chain_state state;
    chain_action action;
    double plaquette;
    int bits;
    bool read_back;
    chosen_intervals chosen;
    const char *logical_name; /* may be NULL */
    chain_algorithm algorithm;
} checkpoint_contents;

bool checkpoint_write(const field *links, checkpoint_contents contents, const char *path,
                      failure *why);

/* Sets *found, and if so the state. Fails if the record is damaged or of a later version. */
bool checkpoint_state(chain_state *state, bool *found, const gauge_header *header, failure *why);
bool checkpoint_is_too_new(const gauge_header *header);

/* Of each monomial, only what bears on the weight is filled in. There are none if the file records
 * no action. */
typedef struct {
    chosen_intervals chosen;
    chain_algorithm algorithm;
    boundary_phases boundary;
    int monomials;
    monomial_parameters monomial[MAX_MONOMIALS];
} checkpoint_record;

/* For a header whose state was found. */
checkpoint_record checkpoint_record_of(const gauge_header *header);

file_name checkpoint_numbered_name(int store);

/* The 64-bit links that accompany a 32-bit checkpoint made before this trajectory. */
file_name checkpoint_exact_name(int64_t trajectory);

#define CHECKPOINT_FILE "conf.save"
#define HISTORY_FILE "history_hmc_tm"
#define STEM_NOTE "# the data go to -o " /* begins a line of it */

/* A second name of the checkpoint before the latest, in 64 bits. */
#define PREVIOUS_FILE "previous.save"

#define COUNTER_FILE "nstore_counter"

/* What it names from the start of a chain until the first checkpoint. */
#define NO_CHECKPOINT "(none)"

typedef struct {
    int store;
    int64_t trajectory;
    file_name gauge_file;
} store_counter;

bool store_counter_names_links(const store_counter *counter);
bool store_counter_read(const comm *ranks, store_counter *counter, failure *why);
bool store_counter_write(const comm *ranks, const store_counter *counter, failure *why);

#endif
