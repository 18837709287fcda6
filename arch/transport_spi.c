/* Puts through the messaging unit of Blue Gene/Q, by IBM's System Programming Interface.
 *
 * A put is one direct-put descriptor. The receiving unit stores its packets and subtracts their
 * bytes from a counter, with no help from a processor. A signal is a put of one byte. Ranks of one
 * node reach each other through the unit's loopback.
 *
 * Each rank has one entry of the base address table, which holds 0. So offsets are physical
 * addresses, and peers tell each other theirs. */
#include <spi/include/kernel/MU.h>
#include <spi/include/kernel/location.h>
#include <spi/include/mu/Addressing_inlines.h>
#include <spi/include/mu/Descriptor_inlines.h>
#include <stdlib.h>
#include <string.h>

#include "arch/comm_mpi.h"
#include "arch/transport_put.h"

/* A subgroup of FIFOs and base addresses belongs to the hardware thread of the same number. */
enum { SUBGROUPS = 64, IDS_IN_SUBGROUP = 8, ALIGNMENT = 128, FIFO_BYTES = 4096 };
_Static_assert(IDS_IN_SUBGROUP == (int)BGQ_MU_NUM_INJ_FIFOS_PER_SUBGROUP &&
                   IDS_IN_SUBGROUP == (int)BGQ_MU_NUM_DATA_COUNTERS_PER_SUBGROUP,
               "both queries fill one list");

/* Counters are never set again, so no packet can come too early. This lasts 150 years at 2 GB/s. */
static const uint64_t counter_start = INT64_MAX;

/* Memory that the unit can reach. */
typedef struct {
    void *start; /* NULL if there is none */
    uint64_t physical;
    Kernel_MemoryRegion_t region;
} pinned;

typedef struct {
    char fifo[CHANNELS][FIFO_BYTES];
    volatile uint64_t counter[COUNTERS];
    char signal_source, signal_sink;
} control_block;

/* How to reach a rank. */
typedef struct {
    int node[TORUS_DIMENSIONS]; /* in the block */
    int table_entry;
    uint64_t control, ghosts[SLOTS]; /* physical */
} address;

typedef struct {
    const comm *ranks;
    int peer[CHANNELS];
    address own, of_peer[CHANNELS];
    pinned control, send[SLOTS], ghosts[SLOTS];

    bool has_entry;
    uint32_t entry_id;
    MUSPI_BaseAddressTableSubGroup_t table;

    int fifos_wanted, fifos;
    struct fifo {
        uint32_t id;
        MUSPI_InjFifoSubGroup_t subgroup;
    } fifo[CHANNELS];
    MUSPI_InjFifo_t *fifo_of[CHANNELS];
} spi;

static void must(int status, const char *call)
{
    if (status != 0)
        failure_exit("%s of the SPI returned %d; MAXTWIST_TRANSPORT=mpi does without it", call,
                     status);
}
#define MUST(function, ...) must((int)function(__VA_ARGS__), #function)

static void unpin(pinned *p)
{
    if (p->start)
        MUST(Kernel_DestroyMemoryRegion, &p->region);
    free(p->start);
    p->start = NULL;
}

/* A region may begin before the memory, and ends early where that is not physically contiguous. */
static pinned pin(size_t bytes)
{
    pinned p = {.start = aligned_alloc(ALIGNMENT, (bytes / ALIGNMENT + 1) * ALIGNMENT)};
    if (!p.start || Kernel_CreateMemoryRegion(&p.region, p.start, bytes) != 0) {
        free(p.start);
        return (pinned){0};
    }
    const uint64_t lead = (uintptr_t)p.start - (uintptr_t)p.region.BaseVa;
    p.physical = (uintptr_t)p.region.BasePa + lead;
    memset(p.start, 0, bytes);
    if (lead + bytes > p.region.Bytes)
        unpin(&p);
    return p;
}

/* The whole block, and this node's place in it. */
static torus survey_block(int node[TORUS_DIMENSIONS])
{
    Personality_t personality;
    MUST(Kernel_GetPersonality, &personality, sizeof personality);
    const Personality_Networks_t *n = &personality.Network_Config;
    const int at[] = {n->Acoord, n->Bcoord, n->Ccoord, n->Dcoord, n->Ecoord};
    memcpy(node, at, sizeof at);
    torus block = {.extent = {n->Anodes, n->Bnodes, n->Cnodes, n->Dnodes, n->Enodes}};
    for (int d = 0; d < TORUS_DIMENSIONS; d++)
        block.wraps[d] = n->NetFlags & ND_ENABLE_TORUS(d);
    return block;
}

/* A job may have only part of a ring. */
static int locate(torus *network)
{
    BG_JobCoords_t job;
    MUST(Kernel_JobCoords, &job);
    const int corner[] = {job.corner.a, job.corner.b, job.corner.c, job.corner.d, job.corner.e};
    *network = (torus){.extent = {job.shape.a, job.shape.b, job.shape.c, job.shape.d, job.shape.e}};

    int at[TORUS_DIMENSIONS], node = 0;
    const torus block = survey_block(at);
    for (int d = 0; d < TORUS_DIMENSIONS; d++) {
        network->wraps[d] = block.wraps[d] && network->extent[d] == block.extent[d];
        node = node * network->extent[d] + at[d] - corner[d];
    }
    return node;
}

static void claim_entry(spi *s, uint32_t subgroup, uint32_t id)
{
    s->has_entry = true;
    s->entry_id = id;
    s->own.table_entry = (int)(subgroup * IDS_IN_SUBGROUP + id);
    MUST(Kernel_AllocateBaseAddressTable, subgroup, &s->table, 1, &id, 0);
    MUST(MUSPI_SetBaseAddress, &s->table, id, 0);
}

static void claim_fifo(spi *s, uint32_t subgroup, uint32_t id)
{
    const char *ring = ((control_block *)s->control.start)->fifo[s->fifos];
    struct fifo *f = &s->fifo[s->fifos++];
    f->id = id;
    Kernel_InjFifoAttributes_t ordinary = {0};
    MUST(Kernel_AllocateInjFifos, subgroup, &f->subgroup, 1, &id, &ordinary);
    MUST(Kernel_InjFifoInit, &f->subgroup, id, &s->control.region,
         (uintptr_t)ring - (uintptr_t)s->control.region.BaseVa, FIFO_BYTES - 1);
    MUST(Kernel_InjFifoActivate, &f->subgroup, 1, &id, KERNEL_INJ_FIFO_ACTIVATE);
}

/* From what MPI has left in this process's subgroups. */
static void claim_hardware(spi *s)
{
    const uint64_t threads = Kernel_ThreadMask(Kernel_MyTcoord());
    for (uint32_t subgroup = 0; s->control.start && subgroup < SUBGROUPS; subgroup++) {
        if (!(threads >> (SUBGROUPS - 1 - subgroup) & 1))
            continue;
        uint32_t count, id[IDS_IN_SUBGROUP];
        MUST(Kernel_QueryBaseAddressTable, subgroup, &count, id);
        if (count > 0 && !s->has_entry)
            claim_entry(s, subgroup, id[0]);
        MUST(Kernel_QueryInjFifos, subgroup, &count, id);
        for (uint32_t n = 0; n < count && s->fifos < s->fifos_wanted; n++)
            claim_fifo(s, subgroup, id[n]);
    }
}

static void release_hardware(spi *s)
{
    for (struct fifo *f = s->fifo; f < s->fifo + s->fifos; f++) {
        MUST(Kernel_InjFifoActivate, &f->subgroup, 1, &f->id, KERNEL_INJ_FIFO_DEACTIVATE);
        MUST(Kernel_DeallocateInjFifos, &f->subgroup, 1, &f->id);
    }
    if (s->has_entry)
        MUST(Kernel_DeallocateBaseAddressTable, &s->table, 1, &s->entry_id);
}

/* The kernel leaves it to the processes of a node not to allocate at the same time. */
static void in_turn(spi *s, void (*act)(spi *s))
{
    MPI_Comm node = comm_node_handle(s->ranks);
    int rank, size;
    MPI_Comm_rank(node, &rank);
    MPI_Comm_size(node, &size);
    for (int turn = 0; turn < size; turn++) {
        if (turn == rank)
            act(s);
        MPI_Barrier(node);
    }
}

/* A rank learns an address only after its owner has made it ready. */
static void swap_addresses(spi *s)
{
    ppc_msync();
    for (int c = 0; c < CHANNELS; c++)
        if (s->peer[c] != NO_PEER)
            comm_swap(s->ranks, (comm_transfer){.to = s->peer[c ^ 1],
                                                .from = s->peer[c],
                                                .send = &s->own,
                                                .receive = &s->of_peer[c],
                                                .send_bytes = sizeof(address),
                                                .receive_bytes = sizeof(address)});
}

/* Past the barrier, what this rank has sent has arrived too. */
static void close_spi(void *state)
{
    spi *s = state;
    MPI_Barrier(comm_handle(s->ranks));
    in_turn(s, release_hardware);
    for (int slot = 0; slot < SLOTS; slot++) {
        unpin(&s->send[slot]);
        unpin(&s->ghosts[slot]);
    }
    unpin(&s->control);
    free(s);
}

static bool is_equipped(const spi *s, failure *why)
{
    if (!s->control.start)
        return FAIL(why, "the SPI cannot register memory; set MAXTWIST_TRANSPORT=mpi");
    return (s->has_entry && s->fifos > 0) ||
           FAIL(why,
                "MPI has left no %s for halos; set MUSPI_NUMINJFIFOS=%d and MUSPI_NUMBATIDS=1 in "
                "the job's environment, or MAXTWIST_TRANSPORT=mpi",
                s->has_entry ? "injection FIFO" : "entry of the base address table", CHANNELS);
}

/* With a FIFO each, the channels send at the same time. If there are fewer, they share them. */
static void *open_spi(unsigned *reached, const comm *ranks, const int peer[CHANNELS], failure *why)
{
    spi *s = NEW(spi, 1);
    s->ranks = ranks;
    *reached = 0;
    for (int c = 0; c < CHANNELS; c++) {
        s->peer[c] = peer[c];
        *reached |= (unsigned)(peer[c] != NO_PEER) << c;
    }
    s->fifos_wanted = __builtin_popcount(*reached);
    s->control = pin(sizeof(control_block));
    in_turn(s, claim_hardware);
    if (!comm_agree(ranks, is_equipped(s, why), why)) {
        close_spi(s);
        return NULL;
    }

    for (int c = 0, served = 0; c < CHANNELS; c++)
        if (peer[c] != NO_PEER) {
            struct fifo *f = &s->fifo[served++ % s->fifos];
            s->fifo_of[c] = MUSPI_IdToInjFifo((int)f->id, &f->subgroup);
        }
    for (int n = 0; n < COUNTERS; n++)
        ((control_block *)s->control.start)->counter[n] = counter_start;
    survey_block(s->own.node);
    s->own.control = s->control.physical;
    swap_addresses(s);
    return s;
}

static bool reserve(void *state, int slot, size_t bytes, put_buffers *buffers)
{
    spi *s = state;
    pinned send = pin(bytes), ghosts = pin(bytes);
    if (comm_max(s->ranks, !send.start || !ghosts.start) > 0) {
        unpin(&send);
        unpin(&ghosts);
        return false;
    }
    unpin(&s->send[slot]);
    unpin(&s->ghosts[slot]);
    s->send[slot] = send;
    s->ghosts[slot] = ghosts;
    s->own.ghosts[slot] = ghosts.physical;
    swap_addresses(s);

    buffers->ghosts = ghosts.start;
    for (int c = 0; c < CHANNELS; c++)
        buffers->target[c] = send.start;
    return true;
}

static uint64_t ports_between(const address *from, const address *to)
{
    if (memcmp(from->node, to->node, sizeof to->node) == 0)
        return MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_LOCAL0 | MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_LOCAL1;
    return MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_AM | MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_AP |
           MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_BM | MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_BP |
           MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_CM | MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_CP |
           MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_DM | MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_DP |
           MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_EM | MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_EP;
}

/* Between neighbouring nodes there is one shortest way, so dynamic routing would gain nothing. */
static void inject(const spi *s, int channel, int counter, uint64_t source, uint64_t destination,
                   size_t bytes)
{
    const address *to = &s->of_peer[channel];
    const uint64_t counter_at =
        to->control + offsetof(control_block, counter) + counter * sizeof(uint64_t);
    MUSPI_Pt2PtDirectPutDescriptorInfo_t info = {
        .Base = {.Pre_Fetch_Only = MUHWI_DESCRIPTOR_PRE_FETCH_ONLY_NO,
                 .Payload_Address = source,
                 .Message_Length = bytes,
                 .Torus_FIFO_Map = ports_between(&s->own, to)},
        .Pt2Pt = {.Misc1 = MUHWI_PACKET_USE_DETERMINISTIC_ROUTING,
                  .Misc2 = MUHWI_PACKET_VIRTUAL_CHANNEL_DETERMINISTIC},
        .DirectPut = {.Rec_Payload_Base_Address_Id = to->table_entry,
                      .Rec_Payload_Offset = destination,
                      .Rec_Counter_Base_Address_Id = to->table_entry,
                      .Rec_Counter_Offset =
                          MUSPI_GetAtomicAddress(counter_at, MUHWI_ATOMIC_OPCODE_STORE_ADD),
                      .Pacing = MUHWI_PACKET_DIRECT_PUT_IS_NOT_PACED}};
    const int *x = to->node;
    MUSPI_SetUpDestination(&info.Base.Dest, x[0], x[1], x[2], x[3], x[4]);
    MUHWI_Descriptor_t descriptor;
    MUST(MUSPI_CreatePt2PtDirectPutDescriptor, &descriptor, &info);

    /* The barrier covers the other threads' accesses too, since their parallel region has ended.
     * A full FIFO drains by itself. */
    do
        ppc_msync();
    while (MUSPI_InjFifoInject(s->fifo_of[channel], &descriptor) == UINT64_MAX);
}

static void put(void *state, int channel, int counter, int slot, size_t offset, size_t bytes)
{
    const spi *s = state;
    inject(s, channel, counter, s->send[slot].physical + offset,
           s->of_peer[channel].ghosts[slot] + offset, bytes);
}

static void signal_peer(void *state, int channel, int counter)
{
    const spi *s = state;
    inject(s, channel, counter, s->own.control + offsetof(control_block, signal_source),
           s->of_peer[channel].control + offsetof(control_block, signal_sink), 1);
}

static uint64_t count(void *state, int counter)
{
    const control_block *mine = ((spi *)state)->control.start;
    const uint64_t left = mine->counter[counter];
    ppc_msync();
    return counter_start - left;
}

static int longest_way(const void *state)
{
    const spi *s = state;
    int here[TORUS_DIMENSIONS], longest = 0;
    const torus block = survey_block(here);
    for (int c = 0; c < CHANNELS; c++)
        if (s->peer[c] != NO_PEER && torus_hops(&block, here, s->of_peer[c].node) > longest)
            longest = torus_hops(&block, here, s->of_peer[c].node);
    return longest;
}

const put_method spi_puts = {.name = "spi",
                             .alone = "by SPI",
                             .and_mpi = "by SPI and MPI",
                             .open = open_spi,
                             .close = close_spi,
                             .reserve = reserve,
                             .put = put,
                             .signal = signal_peer,
                             .count = count,
                             .locate = locate,
                             .longest_way = longest_way};
