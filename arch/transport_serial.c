/* A job of one rank puts nothing, and has no peer but itself. */
#include <string.h>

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
    (void)m, (void)received;
    for (int c = 0; c < CHANNELS; c++)
        if (sent >> c & 1)
            memcpy((char *)x->ghosts + x->plan.part[c].offset,
                   (const char *)x->send + x->plan.part[c].offset, x->plan.part[c].bytes);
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
