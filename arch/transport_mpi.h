/* arch/transport_mpi.h: the part of an exchange that goes by MPI, for arch/transport.c. */
#ifndef ARCH_TRANSPORT_MPI_H
#define ARCH_TRANSPORT_MPI_H

#include "arch/transport.h"

typedef struct messages messages;

messages *messages_new(const comm *ranks, const int peer[CHANNELS]);
void messages_free(messages *m);

/* Start the parts on the channels whose bits are set. */
void messages_start(messages *m, const exchange *x, unsigned sent, unsigned received);

/* Whether all are complete. */
bool messages_test(messages *m);

/* Let MPI move what earlier calls have left in its buffers, for which other ranks may wait. */
void messages_flush(messages *m);

#endif
