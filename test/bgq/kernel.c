/* The model's kernel: places, memory regions, and who owns FIFOs and base addresses. */
#include <errno.h>
#include <spi/include/kernel/location.h>
#include <spi/include/mu/Addressing_inlines.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "test/bgq/state.h"

model_state model;

bool model_require(bool ok, const char *what)
{
    if (!ok && !model.job.tolerant) {
        fprintf(stderr, "misuse of SPI on rank %d: %s\n", model.rank, what);
        abort();
    }
    if (!ok && !model.record.first_misuse)
        model.record.first_misuse = what;
    return ok;
}

MUHWI_Destination_t model_node_of(int rank)
{
    MUHWI_Destination_t place;
    for (int d = TORUS_DIMENSIONS - 1, node = model.job.node_of_rank[rank]; d >= 0; d--) {
        place.at[d] = model.job.corner[d] + node % model.job.shape[d];
        node /= model.job.shape[d];
    }
    return place;
}

int model_process_of(int rank)
{
    int process = 0;
    for (int lower = 0; lower < rank; lower++)
        process += model.job.node_of_rank[lower] == model.job.node_of_rank[rank];
    return process;
}

/* MPI leaves no whole subgroup, and not the same ids on every rank. */
static void leave_free(id_state *state, int count)
{
    const int subgroups = SUBGROUPS / model.job.ranks_per_node;
    const int first = model_process_of(model.rank) * subgroups;
    for (int n = 0; n < count; n++) {
        const int subgroup = first + (n / 3 + model.rank + 1) % subgroups;
        state[subgroup * PER_SUBGROUP + (n + model.rank) % PER_SUBGROUP] = ID_FREE;
    }
}

void model_open(const comm *ranks, model_job job)
{
    model = (model_state){.job = job, .rank = comm_rank(ranks), .ranks = comm_size(ranks)};
    model_open_network(ranks);
    model.next_physical = (uint64_t)(model.rank + 1) << 30;
    leave_free(model.fifo_state, job.free_fifos);
    leave_free(model.entry_state, job.free_entries);
}

model_record model_close(void)
{
    model_close_network();
    bool held = false;
    for (int id = 0; id < IDS; id++)
        held |= model.fifo_state[id] == ID_ALLOCATED || model.entry_state[id] == ID_ALLOCATED;
    for (int r = 0; r < MAX_REGIONS; r++)
        held |= model.region[r].start != NULL;
    model_require(!held, "a FIFO, a base address or a region is never given back");
    return model.record;
}

int Kernel_GetPersonality(Personality_t *personality, size_t size)
{
    model_require(size == sizeof *personality, "a personality has the wrong size");
    const int *n = model.job.block.extent;
    const MUHWI_Destination_t x = model_node_of(model.rank);
    uint64_t flags = 0;
    for (int d = 0; d < TORUS_DIMENSIONS; d++)
        flags |= model.job.block.wraps[d] ? ND_ENABLE_TORUS(d) : 0;
    personality->Network_Config = (Personality_Networks_t){
        flags, n[0], n[1], n[2], n[3], n[4], x.at[0], x.at[1], x.at[2], x.at[3], x.at[4]};
    return 0;
}

uint32_t Kernel_JobCoords(BG_JobCoords_t *job)
{
    const int *x = model.job.corner, *n = model.job.shape;
    *job = (BG_JobCoords_t){{x[0], x[1], x[2], x[3], x[4]}, {n[0], n[1], n[2], n[3], n[4]}};
    return 0;
}

uint32_t Kernel_MyTcoord(void)
{
    return model_process_of(model.rank);
}

uint64_t Kernel_ThreadMask(uint32_t process)
{
    const int threads = SUBGROUPS / model.job.ranks_per_node;
    return UINT64_MAX << (SUBGROUPS - threads) >> (process * threads);
}

enum { PAGE = 4096 };

/* A region starts up to two pages early, and no physical address is used twice. */
uint32_t Kernel_CreateMemoryRegion(Kernel_MemoryRegion_t *region, void *start, size_t bytes)
{
    struct model_region *r = model.region;
    while (r->start)
        if (++r == model.region + MAX_REGIONS)
            return 1;
    const uint64_t lead = PAGE + (uintptr_t)start % PAGE, base = model.next_physical;
    model.next_physical += (lead + bytes) / PAGE * PAGE + PAGE;
    *r = (struct model_region){start, bytes, base + lead};
    // NOLINTBEGIN(performance-no-int-to-ptr): IBM keeps physical addresses in pointers
    region->BaseVa = (void *)((uintptr_t)start - lead);
    region->BasePa = (void *)base;
    // NOLINTEND(performance-no-int-to-ptr)
    region->Bytes = lead + bytes;
    return 0;
}

uint32_t Kernel_DestroyMemoryRegion(Kernel_MemoryRegion_t *region)
{
    for (struct model_region *r = model.region; r < model.region + MAX_REGIONS; r++)
        if (r->start && r->physical + r->bytes == (uintptr_t)region->BasePa + region->Bytes) {
            r->start = NULL;
            return 0;
        }
    return !model_require(false, "a region is destroyed that does not exist");
}

char *model_memory(uint64_t physical, uint64_t bytes)
{
    for (const struct model_region *r = model.region; r < model.region + MAX_REGIONS; r++)
        if (r->start && physical >= r->physical && physical + bytes <= r->physical + r->bytes)
            return r->start + (physical - r->physical);
    return NULL;
}

static int32_t list_free(const id_state *state, uint32_t subgroup, uint32_t *count, uint32_t *ids)
{
    if (!model_require(subgroup < SUBGROUPS &&
                           Kernel_ThreadMask(Kernel_MyTcoord()) << subgroup >> (SUBGROUPS - 1),
                       "a subgroup belongs to another process"))
        return EINVAL;
    *count = 0;
    for (uint32_t id = 0; id < PER_SUBGROUP; id++)
        if (state[subgroup * PER_SUBGROUP + id] == ID_FREE)
            ids[(*count)++] = id;
    return 0;
}

static bool is(id_state wanted, const id_state *state, uint32_t subgroup, uint32_t id)
{
    return model_require(subgroup < SUBGROUPS && id < PER_SUBGROUP &&
                             state[subgroup * PER_SUBGROUP + id] == wanted,
                         wanted == ID_FREE ? "an id is not free" : "an id is not allocated");
}

static int32_t turn(id_state to, id_state *state, uint32_t subgroup, uint32_t count,
                    const uint32_t *ids)
{
    model_require(count > 0, "a list of ids is empty");
    for (uint32_t n = 0; n < count; n++) {
        if (!is(to == ID_FREE ? ID_ALLOCATED : ID_FREE, state, subgroup, ids[n]))
            return EINVAL;
        state[subgroup * PER_SUBGROUP + ids[n]] = to;
    }
    return 0;
}

int32_t Kernel_QueryBaseAddressTable(uint32_t subgroup, uint32_t *count, uint32_t *ids)
{
    return list_free(model.entry_state, subgroup, count, ids);
}

int32_t Kernel_AllocateBaseAddressTable(uint32_t subgroup, MUSPI_BaseAddressTableSubGroup_t *table,
                                        uint32_t count, uint32_t *ids, uint32_t for_system)
{
    table->subgroup = subgroup;
    return for_system ? EACCES : turn(ID_ALLOCATED, model.entry_state, subgroup, count, ids);
}

int32_t Kernel_DeallocateBaseAddressTable(MUSPI_BaseAddressTableSubGroup_t *table, uint32_t count,
                                          uint32_t *ids)
{
    return turn(ID_FREE, model.entry_state, table->subgroup, count, ids);
}

int32_t MUSPI_SetBaseAddress(MUSPI_BaseAddressTableSubGroup_t *table, uint8_t id, uint64_t address)
{
    if (!is(ID_ALLOCATED, model.entry_state, table->subgroup, id))
        return EINVAL;
    model.entry[table->subgroup * PER_SUBGROUP + id] = address;
    return 0;
}

uint64_t MUSPI_GetAtomicAddress(uint64_t physical, uint64_t operation)
{
    model_require(physical % sizeof(uint64_t) == 0, "a counter is not aligned to 8 bytes");
    return MUHWI_ATOMIC_ADDRESS_INDICATOR | physical | operation;
}

int32_t Kernel_QueryInjFifos(uint32_t subgroup, uint32_t *count, uint32_t *ids)
{
    return list_free(model.fifo_state, subgroup, count, ids);
}

int32_t Kernel_AllocateInjFifos(uint32_t subgroup, MUSPI_InjFifoSubGroup_t *fifos, uint32_t count,
                                uint32_t *ids, Kernel_InjFifoAttributes_t *attributes)
{
    for (uint32_t n = 0; n < count; n++)
        if (attributes[n].System || attributes[n].RemoteGet)
            return EACCES;
    fifos->subgroup = subgroup;
    return turn(ID_ALLOCATED, model.fifo_state, subgroup, count, ids);
}

MUSPI_InjFifo_t *MUSPI_IdToInjFifo(int id, MUSPI_InjFifoSubGroup_t *fifos)
{
    is(ID_ALLOCATED, model.fifo_state, fifos->subgroup, id);
    return &model.fifo[fifos->subgroup * PER_SUBGROUP + id];
}

int32_t Kernel_InjFifoInit(MUSPI_InjFifoSubGroup_t *fifos, uint32_t id,
                           Kernel_MemoryRegion_t *region, uint64_t offset, uint64_t last_byte)
{
    const uint64_t ring = (uintptr_t)region->BasePa + offset, bytes = last_byte + 1, slot = 64;
    model_require(ring % slot == 0 && bytes % slot == 0 && bytes >= 2 * slot,
                  "a FIFO is not two or more aligned slots of 64 bytes");
    MUSPI_InjFifo_t *fifo = MUSPI_IdToInjFifo((int)id, fifos);
    fifo->ring = ring;
    fifo->ring_bytes = bytes;
    return 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): IBM fixes the signature
int32_t Kernel_InjFifoActivate(MUSPI_InjFifoSubGroup_t *fifos, uint32_t count, uint32_t *ids,
                               uint32_t activate)
{
    for (uint32_t n = 0; n < count; n++) {
        MUSPI_InjFifo_t *fifo = MUSPI_IdToInjFifo((int)ids[n], fifos);
        model_retire(fifo);
        model_require(!fifo->unread && !fifo->was_full, "a FIFO is stopped with work left");
        fifo->active = activate == KERNEL_INJ_FIFO_ACTIVATE;
    }
    return 0;
}

int32_t Kernel_DeallocateInjFifos(MUSPI_InjFifoSubGroup_t *fifos, uint32_t count, uint32_t *ids)
{
    for (uint32_t n = 0; n < count; n++)
        model_require(!MUSPI_IdToInjFifo((int)ids[n], fifos)->active, "an active FIFO is freed");
    return turn(ID_FREE, model.fifo_state, fifos->subgroup, count, ids);
}
