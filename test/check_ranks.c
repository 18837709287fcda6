/* test/check_ranks.c: the same bits on any number of ranks and threads, by any transport.
 *
 * Each computation is reduced to a digest on every partition that the job has ranks for. Only then
 * does rank 0 compare them, so a failed assertion leaves no rank waiting. With the option
 * --all-ranks, a job that is too small for some partitions fails. */
#include <stdlib.h>
#include <string.h>

#include "arch/device.h"
#include "arch/transport_put.h"
#include "test/digest.h"

enum { MAX_RANKS = 4 };

typedef struct {
    coordinates extent, grid;
    int threads;
    const char
        *nodes; /* NULL: one node; "": all halos go by MPI; or a letter for each rank's node */
} partition;

/* Both lattices have enough vectors for threads to share them. The first partition of each is its
 * reference. Local extents of 3 give ranks an odd origin and leave lanes spare. */
// clang-format off
#define OBLONG {{4, 8, 4, 12}}
#define SIXES {{6, 6, 6, 6}}
static const partition partitions[] = {
    {OBLONG, {{1, 1, 1, 1}}, 1, NULL}, {OBLONG, {{1, 1, 1, 1}}, 2, NULL}, {OBLONG, {{1, 1, 1, 1}}, 3, NULL},
    {OBLONG, {{2, 1, 1, 1}}, 1, NULL}, {OBLONG, {{1, 1, 1, 2}}, 2, NULL},
    {OBLONG, {{4, 1, 1, 1}}, 1, NULL}, {OBLONG, {{1, 4, 1, 1}}, 1, NULL},
    {OBLONG, {{1, 1, 4, 1}}, 1, NULL}, {OBLONG, {{1, 1, 1, 4}}, 1, NULL},
    {OBLONG, {{1, 2, 2, 1}}, 1, NULL}, {OBLONG, {{2, 2, 1, 1}}, 1, NULL},
    {OBLONG, {{4, 1, 1, 1}}, 1, "abab"}, {OBLONG, {{1, 4, 1, 1}}, 1, "aabb"},
    {OBLONG, {{1, 1, 4, 1}}, 1, "abaa"}, {OBLONG, {{1, 1, 1, 4}}, 1, "abba"},

    {SIXES, {{1, 1, 1, 1}}, 1, NULL}, {SIXES, {{1, 1, 1, 1}}, 3, NULL},
    {SIXES, {{2, 1, 1, 1}}, 1, NULL}, {SIXES, {{1, 2, 1, 1}}, 1, NULL},
    {SIXES, {{1, 1, 2, 1}}, 1, NULL}, {SIXES, {{1, 1, 1, 2}}, 1, NULL},
    {SIXES, {{2, 1, 1, 2}}, 1, NULL}, {SIXES, {{1, 2, 2, 1}}, 1, NULL},
    {SIXES, {{2, 1, 1, 1}}, 1, ""}, {SIXES, {{1, 2, 1, 1}}, 1, ""},
    {SIXES, {{1, 1, 2, 1}}, 1, ""}, {SIXES, {{1, 1, 1, 2}}, 2, ""},
    {SIXES, {{2, 1, 1, 2}}, 1, "abab"},
};
// clang-format on
enum { PARTITIONS = ROWS(partitions) };

/* Of one computation. */
typedef struct {
    outcome on[ISA_COUNT][PARTITIONS];
} outcomes;

static outcome compute(const computation *work, machine on, const partition *p)
{
    const bool divided = p->nodes && *p->nodes;
    if (p->nodes)
        on.puts = divided ? &shm_puts : NULL;
    if (divided) {
        on.ranks = comm_subset(on.ranks, comm_size(on.ranks));
        comm_divide_nodes(on.ranks, p->nodes[comm_rank(on.ranks)]);
    }
    const outcome o = digest_of(work, on, p->extent, p->grid);
    if (divided)
        comm_close(on.ranks);
    return o;
}

/* So that halos take both ways, whatever this MPI can do. */
static void reopen_emulator(machine *on, bool direct_mpi)
{
    failure why;
    device_close(on->device);
    on->device = device_open(&emulated_driver, 0, direct_mpi, &why);
}

static void compute_all(outcomes *results, comm *ranks)
{
    const instruction_set chosen = check_default_isa(ranks);
    machine on;
    for (int isa = 0; isa < ISA_COUNT; isa++) {
        if (!check_open_machine(&on, isa, chosen, ranks))
            continue;
        for (const partition *p = partitions; p < partitions + PARTITIONS; p++) {
            if (p->nodes && isa != (int)chosen) /* a transport sees only bytes */
                continue;
            on.threads = p->threads;
            if (isa == ISA_emulated)
                reopen_emulator(&on, (p - partitions) % 2 != 0);
            for (int c = 0; coordinates_volume(p->grid) == comm_size(ranks) && c < COMPUTATIONS;
                 c++)
                if (computations[c].most_ranks == 0 ||
                    comm_size(ranks) <= computations[c].most_ranks)
                    results[c].on[isa][p - partitions] = compute(&computations[c], on, p);
        }
        machine_close(&on);
    }
}

static void assert_same_bits(void **state)
{
    const outcomes *results = *state;
    int faults = 0, compared = 0;
    for (int isa = 0; isa < ISA_COUNT; isa++)
        for (int i = 0, reference = 0; i < PARTITIONS; i++) {
            const partition *p = &partitions[i];
            const int *L = p->extent.at, *N = p->grid.at;
            const outcome *o = results->on[isa];
            if (coordinates_volume(p->grid) * p->threads == 1)
                reference = i;
            compared += o[i].ran && i != reference;
            if (!o[i].ran ||
                (!o[i].failed && memcmp(o[i].bits, o[reference].bits, sizeof o->bits) == 0))
                continue;
            faults++;
            print_error("%s with %s on %dx%dx%dx%d (T first), %dx%dx%dx%d ranks, %d threads %s\n",
                        o[i].failed ? "failed" : "other bits", isa_name(isa), L[0], L[1], L[2],
                        L[3], N[0], N[1], N[2], N[3], p->threads,
                        !p->nodes   ? ""
                        : *p->nodes ? p->nodes
                                    : "by MPI");
        }
    print_message("%d partitions compared\n", compared);
    assert_int_equal(faults, 0);
}

int main(int argc, char **argv)
{
    comm *world = comm_open(&argc, &argv);
    if (argc > 1 && strcmp(argv[1], "--all-ranks") == 0 && comm_size(world) < MAX_RANKS) {
        print_error("the job has %d of %d ranks; set MPIEXEC to the launcher of the build's MPI\n",
                    comm_size(world), MAX_RANKS);
        comm_close(world);
        return EXIT_FAILURE;
    }
    comm *subset[MAX_RANKS + 1] = {0};
    for (int size = 1; size <= MAX_RANKS && size <= comm_size(world); size *= 2)
        subset[size] = comm_subset(world, size);

    outcomes results[COMPUTATIONS] = {0};
    for (int size = MAX_RANKS; size > 0; size /= 2)
        if (subset[size]) {
            check_yield_every(size > 1 && check_default_isa(subset[size]) <= ISA_emulated ? 200
                                                                                          : 0);
            compute_all(results, subset[size]);
            check_yield_every(0);
            comm_close(subset[size]);
        }

    struct CMUnitTest tests[COMPUTATIONS];
    for (int c = 0; c < COMPUTATIONS; c++)
        tests[c] = (struct CMUnitTest){computations[c].name, assert_same_bits,
                                       .initial_state = &results[c]};
    const int failures = comm_rank(world) == 0 ? cmocka_run_group_tests(tests, NULL, NULL) : 0;
    comm_close(world);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
