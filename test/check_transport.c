/* test/check_transport.c: the exchanges of arch/transport.h, on four ranks.
 *
 * Every assertion is on a number that all ranks share, so a failure leaves no rank waiting. */
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arch/device.h"
#include "arch/transport_put.h"
#include "lattice/field_data.h"
#include "test/check.h"

enum { RANKS = 4, WORD = sizeof(uint64_t), MOST_WORDS = 3000, ROUNDS = 400 };

/* What the spies below have seen. MPI's calls and a put_method's open have no context to hold it.
 */
static struct {
    int reservations;
    size_t reserved[SLOTS], room;

    const field *out; /* of the hop that is watched; NULL if none is */
    int64_t launches_before;
    int events;
    struct event {
        int64_t written, launches;
        int thread;
    } event[64];
} seen;

static bool reserve_if_room(void *state, int slot, size_t bytes, put_buffers *buffers)
{
    seen.reservations++;
    if (bytes > seen.room)
        return false;
    seen.reserved[slot] = bytes;
    return shm_puts.reserve(state, slot, bytes, buffers);
}

/* Channels 0 and 1 are a ring of four, 2 and 3 one of two, and the others unused. */
typedef struct {
    comm *ranks;
    int peer[CHANNELS];
    put_method puts;
    memory_pool pool;
    transport *t;
} rings;

/* Ranks with the same letter share a node; without letters all goes by MPI. */
static void rings_open(rings *r, const comm *all, const char *nodes, size_t room)
{
    const int me = comm_rank(all);
    *r = (rings){comm_subset(all, RANKS),
                 {(me + 1) % RANKS, (me + RANKS - 1) % RANKS, me ^ 2, me ^ 2, NO_PEER, NO_PEER,
                  NO_PEER, NO_PEER},
                 .puts = shm_puts};
    r->puts.reserve = reserve_if_room;
    memset(&seen, 0, sizeof seen);
    seen.room = room;
    if (nodes)
        comm_divide_nodes(r->ranks, nodes[me]);
    failure why;
    r->t = transport_new(r->ranks, r->peer, nodes ? &r->puts : NULL, &r->pool, &why);
    assert_non_null(r->t);
}

static void rings_close(rings *r)
{
    transport_free(r->t);
    pool_drain(&r->pool);
    comm_close(r->ranks);
}

static unsigned draw(uint64_t *state, unsigned below)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(*state >> 33) % below;
}

static exchange_plan random_plan(uint64_t *dice, unsigned channels)
{
    exchange_plan plan = {0};
    for (int c = 0; c < CHANNELS; c++) {
        plan.part[c].offset = plan.bytes;
        plan.part[c].bytes = channels >> c & 1 ? WORD * (1 + (size_t)draw(dice, MOST_WORDS)) : 0;
        plan.bytes += plan.part[c].bytes;
    }
    return plan;
}

static uint64_t word_of(uint64_t number, int rank, size_t at)
{
    return (number * RANKS + rank) << 32 | at;
}

static exchange send_numbered(const rings *r, exchange_plan plan, int number)
{
    const exchange x = transport_open(r->t, &plan);
    for (int c = 0; c < CHANNELS; c++)
        for (size_t i = 0, at = plan.part[c].offset / WORD; i < plan.part[c].bytes / WORD; i++)
            ((uint64_t *)x.target[c])[at + i] = word_of(number, comm_rank(r->ranks), at + i);
    transport_start(r->t, &x);
    transport_wait(r->t);
    return x;
}

static int count_faults_and_close(const rings *r, const exchange *x, int number)
{
    int faults = 0;
    for (int c = 0; c < CHANNELS; c++)
        for (size_t i = 0, at = x->plan.part[c].offset / WORD; i < x->plan.part[c].bytes / WORD;
             i++)
            faults += ((uint64_t *)x->ghosts)[at + i] != word_of(number, r->peer[c ^ 1], at + i);
    transport_close(r->t, x);
    return faults;
}

/* Random sizes, channels and nesting, with runs of one-way exchanges. Each rank in turn dawdles
 * before it reads, so that the others would overwrite its ghosts if they were allowed to. */
static int faults_in_a_random_series(const rings *r)
{
    uint64_t dice = 1;
    int faults = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const bool one_way = round / 20 % 2;
        const int depth = one_way ? 1 : 1 + (int)draw(&dice, MAX_OPEN_EXCHANGES);
        exchange x[MAX_OPEN_EXCHANGES];
        for (int i = 0; i < depth; i++)
            x[i] = send_numbered(r, random_plan(&dice, one_way ? 1 : draw(&dice, 16)),
                                 round * MAX_OPEN_EXCHANGES + i);
        if (round % 5 == 0 && round / 5 % RANKS == comm_rank(r->ranks))
            usleep(1000);
        for (int n = 0, first = (int)draw(&dice, depth); n < depth; n++) {
            const int i = (first + n) % depth;
            faults += count_faults_and_close(r, &x[i], round * MAX_OPEN_EXCHANGES + i);
        }
    }
    return (int)comm_max(r->ranks, faults);
}

static void every_word_arrives_and_stays_until_it_is_read(void **state)
{
    static const struct {
        const char *nodes;
        size_t room;
        const char *description;
    } cases[] = {{NULL, 0, "by MPI"},
                 {"aaaa", SIZE_MAX, "by shared memory"},
                 {"aaaa", 30000, "by shared memory"},
                 {"aabb", SIZE_MAX, "by shared memory within a node, and otherwise by MPI"},
                 {"abab", 30000, "by shared memory within a node, and otherwise by MPI"},
                 {"aaab", SIZE_MAX, "by shared memory within a node, and otherwise by MPI"},
                 {"abcd", SIZE_MAX, "by MPI"}};
    for (size_t i = 0; i < ROWS(cases); i++) {
        rings r;
        rings_open(&r, *state, cases[i].nodes, cases[i].room);
        assert_string_equal(transport_description(r.t), cases[i].description);
        assert_int_equal(faults_in_a_random_series(&r), 0);
        rings_close(&r);
    }
}

static void shared_buffers_stop_growing_and_only_two_get_large(void **state)
{
    rings r;
    rings_open(&r, *state, "aaaa", SIZE_MAX);
    const exchange_plan small = {WORD, {{0, WORD}}}, large = {100000, {{0, 100000}}};
    int after_warming_up = 0, faults = 0;
    for (int round = 0; round < 20; round++) {
        exchange x[MAX_OPEN_EXCHANGES];
        for (int i = 0; i < MAX_OPEN_EXCHANGES; i++)
            x[i] = send_numbered(&r, small, i);
        for (int i = 0; i < MAX_OPEN_EXCHANGES; i++)
            faults += count_faults_and_close(&r, &x[i], i);
        for (int i = 0; i < 1 + round % 2; i++) {
            x[0] = send_numbered(&r, large, i);
            faults += count_faults_and_close(&r, &x[0], i);
        }
        after_warming_up = round == 3 ? seen.reservations : after_warming_up;
    }
    assert_exactly(comm_max(r.ranks, faults), 0);
    assert_int_equal(seen.reservations, after_warming_up);
    size_t total = 0;
    for (int slot = 0; slot < SLOTS; slot++)
        total += seen.reserved[slot];
    assert_in_range(total, 2 * large.bytes, 2 * large.bytes + 1000);
    rings_close(&r);
}

static int64_t launches_on(const machine *on)
{
    return on->device ? device_traffic_of(on->device).launches : 0;
}

/* The field starts as zeros. The emulated device runs a kernel only when it is waited for. */
static int64_t vectors_written(const field *f)
{
    const double *data = f->lat->on.device ? emulated_twin(f->data) : f->data;
    int64_t written = 0;
    for (int64_t v = 0; v < f->vectors; v++)
        written += data[v * SPINOR_REALS * f->stencil->lanes] != 0;
    return written;
}

/* False once the record is full. */
static bool note_event(void)
{
    if (!seen.out || seen.events == (int)ROWS(seen.event))
        return false;
    seen.event[seen.events++] = (struct event){
        vectors_written(seen.out), launches_on(&seen.out->lat->on) - seen.launches_before,
        omp_get_thread_num()};
    return true;
}

int MPI_Startall(int count, MPI_Request requests[])
{
    note_event();
    return PMPI_Startall(count, requests);
}

/* A slow network: a watched halo does not arrive until the record is full. */
int MPI_Testall(int count, MPI_Request requests[], int *flag, MPI_Status statuses[])
{
    *flag = 0;
    return note_event() ? MPI_SUCCESS : PMPI_Testall(count, requests, flag, statuses);
}

/* Fills seen.event with the start of a hop's exchange, and then its tests. Returns the vectors in
 * the bulk. */
static int64_t watch_a_hop(machine on, halo_mode mode)
{
    on.puts = NULL;
    fixture f = {.on = on, .grid = {{RANKS, 1, 1, 1}}};
    fixture_open(&f, (coordinates){{8 * RANKS, 12, 12, 12}});
    const field *in = fixture_gaussian(&f, PARITY_ODD);
    field *out = fixture_spinor(&f, PARITY_EVEN);
    const hop_terms plain = {.on_hop = chiral_number(1, 0)};
    hopping_set_halo_mode(f.H, mode);
    hopping_apply(f.H, out, in, plain); /* arranges the links */
    field_zero(out);
    machine_wait(&on);

    memset(&seen, 0, sizeof seen);
    seen.out = out;
    seen.launches_before = launches_on(&on);
    hopping_apply(f.H, out, in, plain);
    seen.out = NULL;
    machine_wait(&on);
    assert_exactly(comm_max(on.ranks, (double)(out->vectors - vectors_written(out))), 0);
    const int64_t bulk = field_vectors(out, REGION_BULK).end;
    fixture_close(&f);
    return bulk;
}

#define assert_on_all(ranks, condition) assert_exactly(comm_max(ranks, !(condition)), 0)

static const struct event *last_event(void)
{
    return &seen.event[ROWS(seen.event) - 1];
}

static void the_bulk_runs_between_the_start_and_the_wait_with_progress_in_it(void **state)
{
    for (int threads = 1; threads <= 2; threads++) {
        const int64_t bulk =
            watch_a_hop((machine){ISA_generic, threads, .ranks = *state}, HALOS_OVERLAPPED);
        int in_the_bulk = 0, on_other_threads = 0;
        for (int i = 1; i < seen.events; i++) {
            const struct event *e = &seen.event[i];
            in_the_bulk += e->written > e[-1].written && e->written < bulk;
            on_other_threads += e->thread != 0;
        }
        assert_on_all(*state, seen.event[0].written == 0 && last_event()->written == bulk);
        assert_on_all(*state, in_the_bulk >= 4 && on_other_threads == 0);
    }
}

static void a_device_has_the_bulk_to_run_while_the_host_moves_the_halo(void **state)
{
    enum { PACK_AND_BULK = 2 };
    for (int direct = 0; direct < 2; direct++) {
        failure why;
        const machine on = {ISA_emulated, 1, *state,
                            .device = device_open(&emulated_driver, 0, direct, &why)};
        assert_true(watch_a_hop(on, HALOS_OVERLAPPED) > 0);
        assert_on_all(*state, seen.event[0].launches == PACK_AND_BULK &&
                                  last_event()->launches == PACK_AND_BULK);
        assert_on_all(*state, last_event()->written == 0); /* so the host has not waited for it */
        machine_close(&on);
    }
}

static void the_modes_for_timing_do_what_they_say(void **state)
{
    const machine on = {ISA_generic, 1, .ranks = *state};
    watch_a_hop(on, HALOS_BLOCKING);
    assert_on_all(*state, seen.events == (int)ROWS(seen.event) && last_event()->written == 0);
    watch_a_hop(on, HALOS_OFF);
    assert_on_all(*state, seen.events == 0);
}

/* Launchers often deal the ranks out to the nodes in turn. */
static void neighbours_on_the_lattice_share_a_node(void **state)
{
    comm *ranks = comm_subset(*state, RANKS);
    const int me = comm_rank(ranks);
    comm_divide_nodes(ranks, me % 2);
    failure why;
    lattice *lat = lattice_new((machine){ISA_generic, 1, .ranks = ranks},
                               (coordinates){{8, 4, 4, 4}}, (coordinates){{RANKS, 1, 1, 1}}, &why);
    assert_succeeds(lat, why);
    const int ahead = lattice_neighbour(lat, AXIS_T, 1),
              behind = lattice_neighbour(lat, AXIS_T, -1);
    assert_on_all(ranks, (ahead % 2 == me % 2) + (behind % 2 == me % 2) == 1);
    lattice_free(lat);
    comm_close(ranks);
}

int main(int argc, char **argv)
{
    comm *world = comm_open(&argc, &argv);
    if (comm_size(world) != RANKS)
        failure_exit("the job has %d of %d ranks; set MPIEXEC to the launcher of the build's MPI",
                     comm_size(world), RANKS);
    if (comm_rank(world) != 0 && !freopen("/dev/null", "w", stdout))
        return EXIT_FAILURE;
#define TEST(name) cmocka_unit_test_prestate(name, world)
    const struct CMUnitTest tests[] = {
        TEST(every_word_arrives_and_stays_until_it_is_read),
        TEST(shared_buffers_stop_growing_and_only_two_get_large),
        TEST(the_bulk_runs_between_the_start_and_the_wait_with_progress_in_it),
        TEST(a_device_has_the_bulk_to_run_while_the_host_moves_the_halo),
        TEST(the_modes_for_timing_do_what_they_say),
        TEST(neighbours_on_the_lattice_share_a_node)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    comm_close(world);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
