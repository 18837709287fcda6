/* The model's messaging unit and torus: descriptors become packets, and packets become stores.
 *
 * A payload leaves when it is injected, so that it can arrive as early as on any network. The unit
 * might as well read it at the last moment, so the source must not change until it has arrived. */
#include <spi/include/mu/Addressing_inlines.h>
#include <spi/include/mu/Descriptor_inlines.h>
#include <stdlib.h>
#include <string.h>

#include "arch/memory.h"
#include "test/bgq/state.h"

enum { PACKET_BYTES = 512, SLOT_BYTES = 64 };

enum {
    LOCAL_PORTS = MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_LOCAL0 | MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_LOCAL1,
    TORUS_PORTS = 2 * MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_AM - MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_EP
};

typedef struct packet {
    struct packet *next;
    uint64_t payload_offset, counter_offset;
    int payload_entry, counter_entry, bytes, ticket;
    int delay; /* in steps */
    char payload[PACKET_BYTES];
} packet;

/* Below n, by Knuth's linear congruence. */
static int draw(int n)
{
    model.random = model.random * 6364136223846793005 + 1442695040888963407;
    return (int)((model.random >> 33) % n);
}

static char *target_of(int entry, uint64_t offset, uint64_t tag, uint64_t bytes)
{
    if (!model_require(model.entry_state[entry] == ID_ALLOCATED,
                       "a packet names a base address that is not allocated"))
        return NULL;
    const uint64_t address = model.entry[entry] + offset;
    if (!model_require((address & (MUHWI_ATOMIC_ADDRESS_INDICATOR | (tag ? 7 : 0))) == tag,
                       "a counter's address is no atomic addition, or a payload's is atomic"))
        return NULL;
    char *memory = model_memory(address ^ tag, bytes);
    model_require(memory, "a packet lands outside registered memory");
    return memory;
}

static void deliver(const packet *p)
{
    const uint64_t addition = MUHWI_ATOMIC_ADDRESS_INDICATOR | MUHWI_ATOMIC_OPCODE_STORE_ADD;
    char *memory = target_of(p->payload_entry, p->payload_offset, 0, p->bytes);
    char *counter = target_of(p->counter_entry, p->counter_offset, addition, sizeof(uint64_t));
    model.undelivered[p->ticket] -= p->bytes;
    if (memory)
        memcpy(memory, p->payload, p->bytes);
    if (counter)
        *(uint64_t *)counter -= p->bytes;
}

/* Whole messages overtake each other, and so do the packets of one. */
static void cut_into_packets(const MUHWI_Descriptor_t *d, const char *payload)
{
    packet **last = &model.packets;
    while (*last)
        last = &(*last)->next;
    const int delay = draw(2) ? draw(8) : 0, spread = 1 + draw(4);
    for (uint64_t done = 0; done < d->bytes; done += PACKET_BYTES) {
        packet *p = *last = NEW(packet, 1);
        last = &p->next;
        *p = (packet){.payload_offset = d->payload_offset + done,
                      .counter_offset = d->counter_offset,
                      .payload_entry = d->payload_entry,
                      .counter_entry = d->counter_entry,
                      .bytes = d->bytes - done < PACKET_BYTES ? d->bytes - done : PACKET_BYTES,
                      .ticket = d->ticket,
                      .delay = delay + draw(spread)};
        memcpy(p->payload, payload + done, p->bytes);
    }
}

static message *message_new(size_t payload_bytes)
{
    const size_t unit = _Alignof(message);
    message *m = aligned_alloc(unit, sizeof *m + (payload_bytes / unit + 1) * unit);
    memset(m, 0, sizeof *m);
    return m;
}

static void receive_messages(void)
{
    for (;;) {
        int found, bytes;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, model.wire, &found, &status);
        if (!found)
            return;
        MPI_Get_count(&status, MPI_BYTE, &bytes);
        message *m = message_new(bytes);
        MPI_Recv(&m->descriptor, bytes, MPI_BYTE, status.MPI_SOURCE, 0, model.wire, &status);
        cut_into_packets(&m->descriptor, m->payload);
        free(m);
        model.received++;
    }
}

static void deliver_due_packets(void)
{
    bool one_stays = false;
    for (packet **link = &model.packets; *link;) {
        packet *p = *link;
        if (p->delay-- > 0) {
            one_stays = true;
            link = &p->next;
            continue;
        }
        model.record.packets++;
        model.record.overtaken += one_stays;
        deliver(p);
        *link = p->next;
        free(p);
    }
}

static void retire_oldest(MUSPI_InjFifo_t *fifo)
{
    message *m = fifo->unread;
    fifo->unread = m->next;
    fifo->read++;
    m->next = model.sending;
    model.sending = m;
}

void model_retire(MUSPI_InjFifo_t *fifo)
{
    while (fifo->unread && model.undelivered[fifo->unread->descriptor.ticket] == 0)
        retire_oldest(fifo);
}

static void check_sources(const MUSPI_InjFifo_t *fifo)
{
    for (const message *m = fifo->unread; m; m = m->next) {
        const MUHWI_Descriptor_t *d = &m->descriptor;
        const char *source = model_memory(d->source, d->bytes);
        model_require(model.undelivered[d->ticket] == 0 ||
                          (source && memcmp(source, m->payload, d->bytes) == 0),
                      "a source is changed or given up before it is read");
    }
}

static void step(void)
{
    for (MUSPI_InjFifo_t *fifo = model.fifo; fifo < model.fifo + IDS; fifo++)
        if (fifo->unread) {
            model_retire(fifo);
            check_sources(fifo);
        }
    receive_messages();
    deliver_due_packets();
    for (message **link = &model.sending; *link;) {
        message *m = *link;
        int gone;
        MPI_Test(&m->request, &gone, MPI_STATUS_IGNORE);
        if (gone) {
            *link = m->next;
            free(m);
        } else
            link = &m->next;
    }
}

void model_open_network(const comm *ranks)
{
    MPI_Comm_dup(comm_handle(ranks), &model.wire);
    MPI_Aint bytes = model.rank == 0 ? model.ranks * TICKETS * (MPI_Aint)sizeof(int64_t) : 0;
    int unit = 1;
    MPI_Win_allocate_shared(bytes, unit, MPI_INFO_NULL, model.wire, &model.undelivered,
                            &model.window);
    MPI_Win_shared_query(model.window, 0, &bytes, &unit, &model.undelivered);
    for (int n = 0; n < TICKETS; n++)
        model.undelivered[model.rank * TICKETS + n] = 0;
    model.random = model.job.seed * model.ranks + model.rank;
}

void model_settle(void)
{
    for (int64_t under_way = 1; under_way > 0;) {
        step();
        under_way = model.sent - model.received + (model.packets || model.sending);
        for (int id = 0; id < IDS; id++)
            under_way += model.fifo[id].unread != NULL;
        MPI_Allreduce(MPI_IN_PLACE, &under_way, 1, MPI_INT64_T, MPI_SUM, model.wire);
    }
}

void model_close_network(void)
{
    model_settle();
    MPI_Win_free(&model.window);
    MPI_Comm_free(&model.wire);
}

void ppc_msync(void)
{
    step();
}

void MUSPI_SetUpDestination(MUHWI_Destination_t *destination, uint32_t a, uint32_t b, uint32_t c,
                            uint32_t d, uint32_t e)
{
    *destination = (MUHWI_Destination_t){{a, b, c, d, e}};
}

int MUSPI_CreatePt2PtDirectPutDescriptor(MUHWI_Descriptor_t *descriptor,
                                         MUSPI_Pt2PtDirectPutDescriptorInfo_t *info)
{
    model_require(!info->Base.Pre_Fetch_Only && !info->Pt2Pt.Hints_ABCD &&
                      info->Pt2Pt.Misc1 == MUHWI_PACKET_USE_DETERMINISTIC_ROUTING &&
                      info->Pt2Pt.Misc2 == MUHWI_PACKET_VIRTUAL_CHANNEL_DETERMINISTIC &&
                      info->DirectPut.Pacing == MUHWI_PACKET_DIRECT_PUT_IS_NOT_PACED,
                  "a descriptor is no plain put on the deterministic channel");
    memset(descriptor, 0, sizeof *descriptor);
    descriptor->source = info->Base.Payload_Address;
    descriptor->bytes = info->Base.Message_Length;
    descriptor->ports = info->Base.Torus_FIFO_Map;
    descriptor->destination = info->Base.Dest;
    descriptor->payload_entry = info->DirectPut.Rec_Payload_Base_Address_Id;
    descriptor->payload_offset = info->DirectPut.Rec_Payload_Offset;
    descriptor->counter_entry = info->DirectPut.Rec_Counter_Base_Address_Id;
    descriptor->counter_offset = info->DirectPut.Rec_Counter_Offset;
    return 0;
}

/* The rank on the destination's node that owns both base addresses, or -1. */
static int receiver_of(const MUHWI_Descriptor_t *d)
{
    const int ids = IDS / model.job.ranks_per_node;
    for (int rank = 0; rank < model.ranks; rank++)
        if (memcmp(model_node_of(rank).at, d->destination.at, TORUS_DIMENSIONS) == 0 &&
            model_process_of(rank) == d->payload_entry / ids &&
            model_process_of(rank) == d->counter_entry / ids)
            return rank;
    return -1;
}

static int hops_to(MUHWI_Destination_t there)
{
    const MUHWI_Destination_t here = model_node_of(model.rank);
    int from[TORUS_DIMENSIONS], to[TORUS_DIMENSIONS];
    for (int d = 0; d < TORUS_DIMENSIONS; d++) {
        from[d] = here.at[d];
        to[d] = there.at[d];
    }
    return torus_hops(&model.job.block, from, to);
}

static void send(MUSPI_InjFifo_t *fifo, const MUHWI_Descriptor_t *d)
{
    const int receiver = receiver_of(d), hops = hops_to(d->destination);
    const char *source = model_memory(d->source, d->bytes);
    if (!model_require(receiver >= 0, "a put goes to no process of the job") ||
        !model_require(d->ports && !(d->ports & ~(hops ? TORUS_PORTS : LOCAL_PORTS)),
                       "a put leaves by a port that does not lead to its destination") ||
        !model_require(source, "a source lies outside registered memory"))
        return;
    if (hops > model.record.longest_way)
        model.record.longest_way = hops;

    message **last = &fifo->unread;
    while (*last)
        last = &(*last)->next;
    message *m = *last = message_new(d->bytes);
    memcpy(&m->descriptor, d, sizeof *d);
    memcpy(m->payload, source, d->bytes);
    m->descriptor.ticket = model.rank * TICKETS + (int)(model.sent % TICKETS);
    model_require(model.undelivered[m->descriptor.ticket] == 0, "too many puts are under way");
    model.undelivered[m->descriptor.ticket] = (int64_t)d->bytes;
    MPI_Isend(&m->descriptor, (int)(sizeof *d + d->bytes), MPI_BYTE, receiver, 0, model.wire,
              &m->request);
    model.sent++;
    fifo->injected++;
}

uint64_t MUSPI_InjFifoInject(MUSPI_InjFifo_t *fifo, void *descriptor)
{
    if (!model_require((uintptr_t)descriptor % 32 == 0,
                       "a descriptor is not aligned to 32 bytes") ||
        !model_require(fifo->active && model_memory(fifo->ring, fifo->ring_bytes),
                       "a FIFO is not active, or lies outside registered memory"))
        return 0;
    model_require(!fifo->was_full ||
                      memcmp((const char *)&fifo->refused, descriptor, sizeof fifo->refused) == 0,
                  "a descriptor that a full FIFO refused is dropped");

    const uint64_t slots =
        model.job.fifo_slots ? (uint64_t)model.job.fifo_slots : fifo->ring_bytes / SLOT_BYTES - 1;
    fifo->was_full = fifo->injected - fifo->read >= slots;
    if (!fifo->was_full) {
        send(fifo, descriptor);
        return fifo->injected; // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): step tests the send
    }
    memcpy(&fifo->refused, descriptor, sizeof fifo->refused);
    model.record.full_fifos++;
    if (draw(2))
        retire_oldest(fifo); /* which is read now, whatever its receiver does */
    return UINT64_MAX;
}
