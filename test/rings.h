/* test/rings.h: numbered words, sent round rings of four ranks through arch/transport.h. */
#ifndef TEST_RINGS_H
#define TEST_RINGS_H

#include "arch/transport_put.h"
#include "test/check.h"

enum { RANKS = 4 };

typedef struct {
    comm *ranks;
    int peer[CHANNELS];
    put_method puts;
    memory_pool pool;
    transport *t;
} rings;

/* `nodes` is NULL, or has a letter for each rank's node. With puts = NULL all goes by MPI. */
void rings_open(rings *r, const comm *all, const char *nodes, const int peer[CHANNELS],
                const put_method *puts);
void rings_close(rings *r);

/* Open an exchange and complete it; and count its wrong words and close it. */
exchange rings_send(const rings *r, exchange_plan plan, int number);
int rings_faults_in(const rings *r, const exchange *x, int number);

/* Random sizes, channels and nesting, with runs of one-way exchanges. Each rank in turn dawdles
 * before it reads, so that the others would overwrite its ghosts if they were allowed to. */
int rings_faults_in_a_series(const rings *r, int rounds);

#define assert_on_all(ranks, condition) assert_exactly(comm_max(ranks, !(condition)), 0)

/* The whole of a test program on four ranks, whose comm is each test's state. */
int rings_run_tests(int argc, char **argv, struct CMUnitTest *tests, size_t count);

#endif
