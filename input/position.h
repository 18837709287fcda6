/* input/position.h: where the chain of the working folder goes on, and whether it may.
 * hmc_tm and 'maxtwist check' both go by this. */
#ifndef INPUT_POSITION_H
#define INPUT_POSITION_H

#include "input/program.h"
#include "io/checkpoint.h"

typedef struct {
    store_counter counter; /* names NO_CHECKPOINT if a chain is to begin */
    store_counter found;   /* as nstore_counter has it; its trajectory is -1 if that is lost */
    bool recovered;        /* nstore_counter, or the file that it names, was of no use */
    failure fault;         /* for this reason */
    char *changes;         /* lines on how the input differs from the checkpoint; to be freed */

    /* Of the file. */
    bool has_state; /* maxtwist wrote it */
    chain_state state;
    checkpoint_record record;
    file_name source;    /* of the links, which a 32-bit file has beside it in 64 bits */
    scidac_summary data; /* of those */
    double plaquette;
} chain_position;

/* Find it, load the links of its checkpoint or start file, and refuse whatever would harm the
 * chain. This changes no file. With NULL for the links, files are taken at their headers' word. */
bool position_find(chain_position *at, program *p, field *links, failure *why);

/* Whether the file's state was made with this seed and generator. */
bool position_has_generator(const chain_position *at, random_parameters wanted);

/* Whether the counter gives the file's links another trajectory than their own. */
bool position_is_renumbered(const chain_position *at);

/* The line with which the history of such a chain must begin. By it, the next job knows that the
 * counter is meant, should this one end before its first checkpoint. */
file_name position_renumbering(const chain_position *at);

/* Whether the checkpoints from this one up to that of nstore_counter are to be made again. */
bool position_went_back(const chain_position *at);

#endif
