#include "test/rings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WORD = sizeof(uint64_t), MOST_WORDS = 3000 };

void rings_open(rings *r, const comm *all, const char *nodes, const int peer[CHANNELS],
                const put_method *puts)
{
    *r = (rings){.ranks = comm_subset(all, RANKS), .puts = puts ? *puts : (put_method){0}};
    memcpy(r->peer, peer, sizeof r->peer);
    if (nodes)
        comm_divide_nodes(r->ranks, nodes[comm_rank(all)]);
    failure why;
    r->t = transport_new(r->ranks, r->peer, puts ? &r->puts : NULL, &r->pool, &why);
    assert_succeeds(r->t, why);
}

void rings_close(rings *r)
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

exchange rings_send(const rings *r, exchange_plan plan, int number)
{
    const exchange x = transport_open(r->t, &plan);
    for (int c = 0; c < CHANNELS; c++)
        for (size_t i = 0, at = plan.part[c].offset / WORD; i < plan.part[c].bytes / WORD; i++)
            ((uint64_t *)x.target[c])[at + i] = word_of(number, comm_rank(r->ranks), at + i);
    transport_start(r->t, &x);
    transport_wait(r->t);
    return x;
}

int rings_faults_in(const rings *r, const exchange *x, int number)
{
    int faults = 0;
    for (int c = 0; c < CHANNELS; c++)
        for (size_t i = 0, at = x->plan.part[c].offset / WORD; i < x->plan.part[c].bytes / WORD;
             i++)
            faults += ((uint64_t *)x->ghosts)[at + i] != word_of(number, r->peer[c ^ 1], at + i);
    transport_close(r->t, x);
    return faults;
}

int rings_faults_in_a_series(const rings *r, int rounds)
{
    unsigned connected = 0;
    for (int c = 0; c < CHANNELS; c++)
        connected |= (unsigned)(r->peer[c] != NO_PEER) << c;
    uint64_t dice = 1;
    int faults = 0;
    for (int round = 0; round < rounds; round++) {
        const bool one_way = round / 20 % 2;
        const int depth = one_way ? 1 : 1 + (int)draw(&dice, MAX_OPEN_EXCHANGES);
        exchange x[MAX_OPEN_EXCHANGES];
        for (int i = 0; i < depth; i++)
            x[i] = rings_send(
                r, random_plan(&dice, one_way ? 1 : draw(&dice, 1 << CHANNELS) & connected),
                round * MAX_OPEN_EXCHANGES + i);
        if (round % 5 == 0 && round / 5 % RANKS == comm_rank(r->ranks))
            usleep(1000);
        for (int n = 0, first = (int)draw(&dice, depth); n < depth; n++) {
            const int i = (first + n) % depth;
            faults += rings_faults_in(r, &x[i], round * MAX_OPEN_EXCHANGES + i);
        }
    }
    return (int)comm_max(r->ranks, faults);
}

int rings_run_tests(int argc, char **argv, struct CMUnitTest *tests, size_t count)
{
    comm *world = comm_open(&argc, &argv);
    if (comm_size(world) != RANKS)
        failure_exit("the job has %d of %d ranks; set MPIEXEC to the launcher of the build's MPI",
                     comm_size(world), RANKS);
    if (comm_rank(world) != 0 && !freopen("/dev/null", "w", stdout))
        return EXIT_FAILURE;
    for (size_t i = 0; i < count; i++)
        tests[i].initial_state = world;
    const int failures = _cmocka_run_group_tests("tests", tests, count, NULL, NULL);
    comm_close(world);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
