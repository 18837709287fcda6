/* test/bgq/state.h: what the model's kernel (kernel.c) and its network (network.c) share. */
#ifndef TEST_BGQ_STATE_H
#define TEST_BGQ_STATE_H

#include <spi/include/kernel/MU.h>

#include "arch/comm_mpi.h"
#include "test/bgq/model.h"

enum { SUBGROUPS = 64, PER_SUBGROUP = 8, IDS = SUBGROUPS * PER_SUBGROUP, MAX_REGIONS = 256 };
enum { TICKETS = 4096 };

/* The payload is as it was at injection. What follows `request` is sent. */
typedef struct message {
    struct message *next;
    MPI_Request request;
    MUHWI_Descriptor_t descriptor;
    char payload[];
} message;

struct model_fifo {
    bool active;
    uint64_t ring, ring_bytes; /* physical */
    uint64_t injected, read;
    message *unread; /* oldest first */
    bool was_full;
    MUHWI_Descriptor_t refused;
};

typedef enum { ID_OF_OTHERS, ID_FREE, ID_ALLOCATED } id_state;

typedef struct {
    struct model_fifo fifo[IDS];
    model_job job;
    MPI_Comm wire;
    int rank, ranks;
    model_record record;

    struct model_region {
        char *start; /* NULL once destroyed */
        size_t bytes;
        uint64_t physical;
    } region[MAX_REGIONS];
    uint64_t next_physical;

    id_state fifo_state[IDS], entry_state[IDS];
    uint64_t entry[IDS];

    /* In shared memory: for the last TICKETS messages of each rank, the bytes not yet delivered. */
    MPI_Win window;
    _Atomic int64_t *undelivered;

    uint64_t random;
    message *sending;       /* read, but still with MPI */
    struct packet *packets; /* that have reached this node, oldest first */
    int64_t sent, received; /* messages */
} model_state;

/* SPI's calls have no argument that could carry it. */
extern model_state model;

/* Report a misuse unless `ok`, and return `ok`. */
bool model_require(bool ok, const char *what);

/* The registered memory at a physical address, or NULL. */
char *model_memory(uint64_t physical, uint64_t bytes);

/* The place of a rank in the block, and its number on that node. */
MUHWI_Destination_t model_node_of(int rank);
int model_process_of(int rank);

/* Collective. */
void model_open_network(const comm *ranks);
void model_close_network(void);

/* Take descriptors that are known to have been read out of the FIFO. */
void model_retire(MUSPI_InjFifo_t *fifo);

#endif
