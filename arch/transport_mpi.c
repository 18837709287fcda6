#include "arch/transport_mpi.h"

#include <assert.h>
#include <stdlib.h>

#include "arch/comm_mpi.h"

/* Pools hand out the same buffers again and again. A solver's cycle needs about a dozen requests on
 * a channel, for its precisions, levels and parities. */
enum { KEPT_REQUESTS = 32 };

typedef struct {
    int peer, tag;
    bool sends;
    int made; /* so far; the oldest makes way for a new one */
    struct {
        void *buffer;
        size_t bytes;
        MPI_Request request;
    } kept[KEPT_REQUESTS];
} channel_end;

struct messages {
    MPI_Comm handle;
    channel_end out[CHANNELS], in[CHANNELS];
    MPI_Request active[2 * CHANNELS];
    int count;
};

/* Tags tell apart the two channels between the ranks of an axis of extent 2. Tag 0 is comm's. */
messages *messages_new(const comm *ranks, const int peer[CHANNELS])
{
    messages *m = NEW(messages, 1);
    m->handle = comm_handle(ranks);
    for (int c = 0; c < CHANNELS; c++) {
        m->out[c] = (channel_end){.peer = peer[c], .tag = 1 + c, .sends = true};
        m->in[c] = (channel_end){.peer = peer[c ^ 1], .tag = 1 + c};
    }
    return m;
}

static void forget(channel_end *end)
{
    for (int i = 0; i < end->made && i < KEPT_REQUESTS; i++)
        MPI_Request_free(&end->kept[i].request);
}

void messages_free(messages *m)
{
    for (int c = 0; c < CHANNELS; c++) {
        forget(&m->out[c]);
        forget(&m->in[c]);
    }
    free(m);
}

static MPI_Request *request_for(channel_end *end, MPI_Comm handle, void *buffer, size_t bytes)
{
    for (int i = 0; i < end->made && i < KEPT_REQUESTS; i++)
        if (end->kept[i].buffer == buffer && end->kept[i].bytes == bytes)
            return &end->kept[i].request;

    const int i = end->made % KEPT_REQUESTS, words = comm_words_in(bytes);
    MPI_Request *request = &end->kept[i].request;
    if (end->made >= KEPT_REQUESTS)
        MPI_Request_free(request);
    end->made += end->made + 1 < 2 * KEPT_REQUESTS ? 1 : 1 - KEPT_REQUESTS;
    end->kept[i].buffer = buffer;
    end->kept[i].bytes = bytes;
    if (end->sends)
        MPI_Send_init(buffer, words, MPI_UINT64_T, end->peer, end->tag, handle, request);
    else
        MPI_Recv_init(buffer, words, MPI_UINT64_T, end->peer, end->tag, handle, request);
    return request;
}

/* MPI_Start may replace a handle, so it gets the one that is kept. */
static void start_parts(messages *m, channel_end *ends, unsigned channels, char *buffer,
                        const exchange_plan *plan)
{
    for (int c = 0; c < CHANNELS; c++)
        if (channels >> c & 1) {
            MPI_Request *request = request_for(&ends[c], m->handle, buffer + plan->part[c].offset,
                                               plan->part[c].bytes);
            MPI_Start(request);
            m->active[m->count++] = *request;
        }
}

void messages_start(messages *m, const exchange *x, unsigned sent, unsigned received)
{
    assert(m->count == 0);
    start_parts(m, m->in, received, x->ghosts, &x->plan);
    start_parts(m, m->out, sent, x->send, &x->plan);
}

bool messages_test(messages *m)
{
    MPI_Status statuses[2 * CHANNELS];
    int complete = m->count == 0;
    if (!complete)
        MPI_Testall(m->count, m->active, &complete, statuses);
    if (complete)
        m->count = 0;
    return complete;
}

/* No message has this tag, so the probe cannot return before it has turned MPI's engine. */
void messages_flush(messages *m)
{
    int found;
    MPI_Iprobe(MPI_ANY_SOURCE, 1 + CHANNELS, m->handle, &found, MPI_STATUS_IGNORE);
}
