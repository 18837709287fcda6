/* test/check_spi.c: the SPI transport on four ranks, against the model in test/bgq/.
 *
 * Every assertion is on a number that all ranks share, so a failure leaves no rank waiting. */
#include <spi/include/mu/Addressing_inlines.h>
#include <spi/include/mu/Descriptor_inlines.h>
#include <string.h>

#include "arch/transport_put.h"
#include "test/bgq/model.h"
#include "test/digest.h"
#include "test/rings.h"

/* Parts of a midplane, with their ranks in no helpful order. */
// clang-format off
#define MIDPLANE .block = {{4, 4, 4, 4, 2}, {true, true, true, true, true}}
#define RESERVED .free_fifos = CHANNELS, .free_entries = 1
static const model_job
    ring = {MIDPLANE, {1, 0, 3, 2, 1}, {1, 4, 1, 1, 1}, {2, 0, 3, 1}, 1, RESERVED},
    square = {MIDPLANE, {2, 1, 0, 2, 0}, {2, 1, 1, 2, 1}, {3, 0, 1, 2}, 1, RESERVED},
    pair = {MIDPLANE, {0, 3, 1, 0, 0}, {1, 1, 1, 1, 2}, {1, 0, 1, 0}, 2, RESERVED},
    one_node = {MIDPLANE, {3, 3, 3, 3, 1}, {1, 1, 1, 1, 1}, {0, 0, 0, 0}, 16, RESERVED},
    half_a_ring = {{{8, 4, 4, 4, 2}, {true, true, true, true, true}},
                   {4, 0, 0, 0, 0}, {4, 1, 1, 1, 1}, {0, 1, 2, 3}, 1, RESERVED},
    uneven = {MIDPLANE, {0, 0, 2, 0, 0}, {1, 1, 2, 1, 1}, {0, 1, 0, 0}, 4, RESERVED};
// clang-format on

/* With all eight channels in use. */
static int faults_in_a_series(const comm *ranks, const put_method *puts)
{
    const int me = comm_rank(ranks), up = (me + 1) % RANKS, down = (me + RANKS - 1) % RANKS;
    rings r;
    rings_open(&r, ranks, NULL, (const int[]){up, down, me ^ 2, me ^ 2, me ^ 1, me ^ 1, down, up},
               puts);
    const int faults = rings_faults_in_a_series(&r, 60);
    rings_close(&r);
    return faults;
}

static void every_word_arrives_whatever_the_order_of_packets(void **state)
{
    model_job jobs[] = {ring, pair, one_node, square};
    jobs[1].free_fifos = 3;
    jobs[3].free_fifos = 1;
    jobs[3].fifo_slots = 2;
    for (size_t i = 0; i < ROWS(jobs); i++) {
        jobs[i].seed = i;
        model_open(*state, jobs[i]);
        const int faults = faults_in_a_series(*state, &spi_puts);
        const model_record seen = model_close();
        assert_int_equal(faults, 0);
        assert_on_all(*state, seen.overtaken > seen.packets / 4);
        assert_on_all(*state, (seen.full_fifos > 0) == (jobs[i].fifo_slots > 0));
    }
}

/* Hops exchange both ways, and gauge loops one way, with several halos open. Local extents of 1 and
 * 3 give ranks an odd origin. */
static void the_bits_are_those_of_mpi_on_every_split(void **state)
{
    static const char *const names[] = {"hops", "loops_and_their_force",
                                        "the_clover_operator_and_its_forces"};
    static const struct {
        coordinates grid;
        const model_job *job;
        int hops;
    } cases[] = {{{{4, 1, 1, 1}}, &ring, 1},     {{{1, 4, 1, 1}}, &square, 1},
                 {{{1, 1, 4, 1}}, &pair, 1},     {{{1, 1, 1, 4}}, &half_a_ring, 2},
                 {{{2, 2, 1, 1}}, &ring, 1},     {{{1, 1, 2, 2}}, &pair, 1},
                 {{{1, 2, 1, 2}}, &one_node, 0}, {{{2, 1, 2, 1}}, &uneven, 1}};
    const coordinates extent = {{4, 4, 4, 12}};
    for (size_t i = 0; i < ROWS(cases) * ROWS(names); i++) {
        const size_t c = i / ROWS(names);
        const computation *work = computations;
        while (strcmp(work->name, names[i % ROWS(names)]) != 0)
            assert_true(++work < computations + COMPUTATIONS);
        machine on = machine_of_processors(*state, 1);
        on.puts = NULL;
        const outcome by_mpi = digest_of(work, on, extent, cases[c].grid);

        model_job job = *cases[c].job;
        job.seed = i;
        model_open(on.ranks, job);
        on.puts = &spi_puts;
        const outcome by_spi = digest_of(work, on, extent, cases[c].grid);
        const model_record seen = model_close();
        assert_on_all(on.ranks, !by_mpi.failed && seen.packets > 0);
        assert_memory_equal(by_spi.bits, by_mpi.bits, sizeof by_mpi.bits);
        assert_exactly(comm_max(on.ranks, seen.longest_way), cases[c].hops);
    }
}

static lattice *lattice_by_spi(comm *ranks, failure *why)
{
    const machine on = {ISA_generic, 1, ranks, .puts = &spi_puts};
    return lattice_new(on, (coordinates){{4, 4, 4, 4}}, (coordinates){{RANKS, 1, 1, 1}}, why);
}

static void the_summary_gives_the_longest_way(void **state)
{
    const model_job jobs[] = {ring, half_a_ring};
    const char *said[] = {"by SPI, over at most 1 link of the torus",
                          "by SPI, over at most 2 links of the torus"};
    for (size_t i = 0; i < ROWS(jobs); i++) {
        model_open(*state, jobs[i]);
        failure why;
        lattice *lat = lattice_by_spi(*state, &why);
        assert_succeeds(lat, why);
        assert_string_equal(transport_description(lat->transport), said[i]);
        lattice_free(lat);
        model_close();
    }
}

/* The other ranks have all they need, and must give it back. */
static void a_rank_without_hardware_is_told_what_to_set(void **state)
{
    for (int lacks_fifo = 0; lacks_fifo < 2; lacks_fifo++) {
        model_job job = pair;
        if (comm_rank(*state) == 2)
            *(lacks_fifo ? &job.free_fifos : &job.free_entries) = 0;
        model_open(*state, job);
        failure why;
        const lattice *lat = lattice_by_spi(*state, &why);
        model_close();
        assert_refused(lat, why, lacks_fifo ? "no injection FIFO" : "no entry");
        assert_refused(lat, why, "MUSPI_NUMINJFIFOS=8 and MUSPI_NUMBATIDS=1");
    }
}

/* The protocol counts arrivals in the lower half of the counters, and freed slots in the upper. */
static uint64_t count_unless_data(void *state, int counter)
{
    const uint64_t count = spi_puts.count(state, counter);
    return counter < COUNTERS / 2 ? UINT64_MAX : count;
}

static uint64_t count_unless_freed(void *state, int counter)
{
    const uint64_t count = spi_puts.count(state, counter);
    return counter < COUNTERS / 2 ? count : UINT64_MAX;
}

static bool stopped_at(model_record seen, const char *misuse)
{
    return seen.first_misuse && strstr(seen.first_misuse, misuse);
}

static void a_transport_that_does_not_wait_is_caught(void **state)
{
    model_job job = ring;
    job.tolerant = true;
    put_method hasty = spi_puts;

    hasty.count = count_unless_data;
    model_open(*state, job);
    const int faults = faults_in_a_series(*state, &hasty);
    model_close();
    assert_true(faults > 0);

    hasty.count = count_unless_freed;
    model_open(*state, job);
    faults_in_a_series(*state, &hasty);
    assert_exactly(comm_max(*state, stopped_at(model_close(), "a source is changed")), 1);
}

typedef enum {
    NO_MISTAKE,
    UNREGISTERED_SOURCE,
    OVERRUN,
    CHANGED_SOURCE,
    PLAIN_COUNTER,
    FOREIGN_ENTRY,
    WRONG_PORT,
    NO_SUCH_NODE,
    ODD_DESCRIPTOR,
    ODD_FIFO,
    INACTIVE_FIFO,
    DROPPED_DESCRIPTOR,
    LEAK,
    MISTAKES
} mistake;

typedef struct {
    _Alignas(64) char ring[3 * 64];
    uint64_t counter;
    char source[1200], sink[1200];
} loop_memory;

static MUHWI_Descriptor_t describe_loop(uint64_t physical, uint32_t entry, mistake m)
{
    const uint64_t counter = physical + offsetof(loop_memory, counter);
    MUSPI_Pt2PtDirectPutDescriptorInfo_t info = {
        .Base = {.Payload_Address =
                     m == UNREGISTERED_SOURCE ? 0 : physical + offsetof(loop_memory, source),
                 .Message_Length = 1200,
                 .Torus_FIFO_Map = m == WRONG_PORT ? MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_AP
                                                   : MUHWI_DESCRIPTOR_TORUS_FIFO_MAP_LOCAL0},
        .Pt2Pt.Misc2 = MUHWI_PACKET_VIRTUAL_CHANNEL_DETERMINISTIC,
        .DirectPut = {entry ^ (m == FOREIGN_ENTRY),
                      physical + offsetof(loop_memory, sink) + (m == OVERRUN ? 64 : 0), entry,
                      m == PLAIN_COUNTER
                          ? counter
                          : MUSPI_GetAtomicAddress(counter, MUHWI_ATOMIC_OPCODE_STORE_ADD)}};
    const int *x = one_node.corner;
    MUSPI_SetUpDestination(&info.Base.Dest, x[0], x[1], x[2], x[3], m == NO_SUCH_NODE ? 0 : x[4]);
    MUHWI_Descriptor_t descriptor;
    MUSPI_CreatePt2PtDirectPutDescriptor(&descriptor, &info);
    return descriptor;
}

/* A put from a rank to itself, with the subgroup and id that the model leaves to rank 0. */
static void put_in_a_loop(loop_memory *memory, mistake m)
{
    uint32_t subgroup = 1, id = 0;
    Kernel_MemoryRegion_t region;
    MUSPI_BaseAddressTableSubGroup_t table;
    MUSPI_InjFifoSubGroup_t fifos;
    Kernel_CreateMemoryRegion(&region, memory, sizeof *memory);
    const uint64_t lead = (uintptr_t)memory - (uintptr_t)region.BaseVa;
    Kernel_AllocateBaseAddressTable(subgroup, &table, 1, &id, 0);
    MUSPI_SetBaseAddress(&table, id, 0);
    Kernel_AllocateInjFifos(subgroup, &fifos, 1, &id, &(Kernel_InjFifoAttributes_t){0});
    Kernel_InjFifoInit(&fifos, id, &region, lead + (m == ODD_FIFO ? 32 : 0), 2 * 64 - 1);
    Kernel_InjFifoActivate(&fifos, 1, &id, m != INACTIVE_FIFO);

    MUHWI_Descriptor_t put[2] = {describe_loop((uintptr_t)region.BasePa + lead, 8 * subgroup, m)};
    MUSPI_InjFifo_t *fifo = MUSPI_IdToInjFifo((int)id, &fifos);
    MUSPI_InjFifoInject(fifo, (char *)put + (m == ODD_DESCRIPTOR ? 8 : 0));
    if (m == DROPPED_DESCRIPTOR)
        MUSPI_InjFifoInject(fifo, put);
    if (m == CHANGED_SOURCE)
        memory->source[700]++;
    model_settle();

    Kernel_InjFifoActivate(&fifos, 1, &id, KERNEL_INJ_FIFO_DEACTIVATE);
    Kernel_DeallocateInjFifos(&fifos, 1, &id);
    Kernel_DeallocateBaseAddressTable(&table, 1, &id);
    if (m != LEAK)
        Kernel_DestroyMemoryRegion(&region);
}

static bool model_answers(const comm *alone, mistake m)
{
    static const char *const answer[MISTAKES] = {[UNREGISTERED_SOURCE] = "a source lies outside",
                                                 [OVERRUN] = "lands outside",
                                                 [CHANGED_SOURCE] = "a source is changed",
                                                 [PLAIN_COUNTER] = "no atomic addition",
                                                 [FOREIGN_ENTRY] = "is not allocated",
                                                 [WRONG_PORT] = "by a port",
                                                 [NO_SUCH_NODE] = "to no process",
                                                 [ODD_DESCRIPTOR] = "not aligned to 32",
                                                 [ODD_FIFO] = "aligned slots",
                                                 [INACTIVE_FIFO] = "not active",
                                                 [DROPPED_DESCRIPTOR] = "with work left",
                                                 [LEAK] = "never given back"};
    model_job job = one_node;
    job.tolerant = true;
    loop_memory memory = {.counter = sizeof memory.source};
    for (size_t i = 0; i < sizeof memory.source; i++)
        memory.source[i] = (char)(i % 101);
    model_open(alone, job);
    put_in_a_loop(&memory, m);
    const model_record seen = model_close();
    if (m != NO_MISTAKE)
        return stopped_at(seen, answer[m]);
    return !seen.first_misuse && seen.packets == 3 && memory.counter == 0 &&
           memcmp(memory.sink, memory.source, sizeof memory.sink) == 0;
}

static void the_model_names_each_misuse(void **state)
{
    comm *alone = comm_subset(*state, 1);
    int unanswered = -1;
    for (int m = 0; alone && m < MISTAKES; m++)
        unanswered = model_answers(alone, m) ? unanswered : m;
    if (alone)
        comm_close(alone);
    assert_int_equal((int)comm_max(*state, unanswered), -1);
}

/* The model and its transport meet in MPI's collectives, which spin. */
static int start_yielding(void **state)
{
    (void)state;
    check_yield_every(200);
    return 0;
}

static int stop_yielding(void **state)
{
    (void)state;
    check_yield_every(0);
    return 0;
}

int main(int argc, char **argv)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, start_yielding, stop_yielding)
    struct CMUnitTest tests[] = {TEST(the_model_names_each_misuse),
                                 TEST(every_word_arrives_whatever_the_order_of_packets),
                                 TEST(the_bits_are_those_of_mpi_on_every_split),
                                 TEST(the_summary_gives_the_longest_way),
                                 TEST(a_rank_without_hardware_is_told_what_to_set),
                                 TEST(a_transport_that_does_not_wait_is_caught)};
    return rings_run_tests(argc, argv, tests, ROWS(tests));
}
