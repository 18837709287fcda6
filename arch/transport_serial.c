/* A job of one rank has no peers, so nothing is ever sent or put. */
#include <assert.h>

#include "arch/transport_mpi.h"
#include "arch/transport_put.h"

const put_method shm_puts = {.name = "shm"};

messages *messages_new(const comm *ranks, const int peer[CHANNELS])
{
    (void)ranks, (void)peer;
    return NULL;
}

void messages_free(messages *m)
{
    (void)m;
}

void messages_start(messages *m, const exchange *x, unsigned sent, unsigned received)
{
    (void)m, (void)x;
    assert(!sent && !received);
}

bool messages_test(messages *m)
{
    (void)m;
    return true;
}

void messages_flush(messages *m)
{
    (void)m;
}
