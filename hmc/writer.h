/* hmc/writer.h: putting a checkpoint on disk, in an order that a job may end in at any instant.
 *
 * Where the links live on a device, a thread writes a copy of them while the device goes on. */
#ifndef HMC_WRITER_H
#define HMC_WRITER_H

#include "io/checkpoint.h"

typedef struct {
    file_name name;
    checkpoint_contents contents;
    file_name replaced;       /* the exact links of the checkpoint before; empty if none */
    int64_t replaced_before;  /* the trajectory that that one leads to */
    const char *history_line; /* may be NULL */
} save_order;

typedef struct writer writer;

writer *writer_new(const lattice *lat);
void writer_free(writer *w); /* it must have finished */

/* Write the checkpoint, or begin to, after finishing the last. Nothing stays borrowed. */
bool writer_start(writer *w, const field *links, const save_order *order, failure *why);

/* Wait until all is on disk. A failure is reported once. */
bool writer_finish(writer *w, failure *why);

#endif
