/* test/check_transport.c: the exchanges of arch/transport.h, on four ranks.
 *
 * Every assertion is on a number that all ranks share, so a failure leaves no rank waiting. */
#include <mpi.h>
#include <omp.h>
#include <string.h>

#include "arch/device.h"
#include "arch/transport_put.h"
#include "lattice/field_data.h"
#include "test/rings.h"

enum { WORD = sizeof(uint64_t), ROUNDS = 400 };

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

/* Channels 0 and 1 are a ring of four, 2 and 3 one of two, and the others unused. Ranks with the
 * same letter share a node; without letters all goes by MPI. */
static void open_on_nodes(rings *r, const comm *all, const char *nodes, size_t room)
{
    const int me = comm_rank(all);
    const int peer[CHANNELS] = {
        (me + 1) % RANKS, (me + RANKS - 1) % RANKS, me ^ 2, me ^ 2, NO_PEER, NO_PEER, NO_PEER,
        NO_PEER};
    put_method spied = shm_puts;
    spied.reserve = reserve_if_room;
    memset(&seen, 0, sizeof seen);
    seen.room = room;
    rings_open(r, all, nodes, peer, nodes ? &spied : NULL);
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
        open_on_nodes(&r, *state, cases[i].nodes, cases[i].room);
        assert_string_equal(transport_description(r.t), cases[i].description);
        assert_int_equal(rings_faults_in_a_series(&r, ROUNDS), 0);
        rings_close(&r);
    }
}

static void shared_buffers_stop_growing_and_only_two_get_large(void **state)
{
    rings r;
    open_on_nodes(&r, *state, "aaaa", SIZE_MAX);
    const exchange_plan small = {WORD, {{0, WORD}}}, large = {100000, {{0, 100000}}};
    int after_warming_up = 0, faults = 0;
    for (int round = 0; round < 20; round++) {
        exchange x[MAX_OPEN_EXCHANGES];
        for (int i = 0; i < MAX_OPEN_EXCHANGES; i++)
            x[i] = rings_send(&r, small, i);
        for (int i = 0; i < MAX_OPEN_EXCHANGES; i++)
            faults += rings_faults_in(&r, &x[i], i);
        for (int i = 0; i < 1 + round % 2; i++) {
            x[0] = rings_send(&r, large, i);
            faults += rings_faults_in(&r, &x[0], i);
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

int MPI_Start(MPI_Request *request)
{
    if (seen.events == 0)
        note_event();
    return PMPI_Start(request);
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
    struct CMUnitTest tests[] = {
        cmocka_unit_test(every_word_arrives_and_stays_until_it_is_read),
        cmocka_unit_test(shared_buffers_stop_growing_and_only_two_get_large),
        cmocka_unit_test(the_bulk_runs_between_the_start_and_the_wait_with_progress_in_it),
        cmocka_unit_test(a_device_has_the_bulk_to_run_while_the_host_moves_the_halo),
        cmocka_unit_test(the_modes_for_timing_do_what_they_say),
        cmocka_unit_test(neighbours_on_the_lattice_share_a_node)};
    return rings_run_tests(argc, argv, tests, ROWS(tests));
}
