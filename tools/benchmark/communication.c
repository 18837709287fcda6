#include "tools/benchmark/communication.h"

#include <string.h>

enum { SHORT_MESSAGE = 8, LONG_MESSAGE = 1 << 20 };

typedef struct {
    hopping *H;
    halo_mode mode;
    task *hop;
    void *context;
} hop_in_mode;

static void call_in_mode(void *context)
{
    const hop_in_mode *call = context;
    hopping_set_halo_mode(call->H, call->mode);
    call->hop(call->context);
    hopping_set_halo_mode(call->H, HALOS_OVERLAPPED);
}

void communication_print_heading(const program *p)
{
    program_say(p, 0, "\n%-12s %10s %10s %10s %10s %10s\n", "us a hop", "halos off", "blocking",
                "overlapped", "speed", "hidden");
}

void communication_time_hops(const program *p, hopping *H, const char *name, task *there_and_back,
                             void *context)
{
    hop_in_mode calls[HALO_MODES];
    void *contexts[HALO_MODES];
    for (int mode = 0; mode < HALO_MODES; mode++) {
        calls[mode] = (hop_in_mode){H, mode, there_and_back, context};
        contexts[mode] = &calls[mode];
    }
    double seconds[HALO_MODES];
    median_seconds_in_turn(seconds, p, call_in_mode, contexts, HALO_MODES);
    const double off = seconds[HALOS_OFF] / 2, blocking = seconds[HALOS_BLOCKING] / 2,
                 overlapped = seconds[HALOS_OVERLAPPED] / 2;
    program_say(p, 0, "%-12s %10.1f %10.1f %10.1f %9.0f%%", name, off * 1e6, blocking * 1e6,
                overlapped * 1e6, 100 * off / overlapped);
    /* A share of less than the noise would say nothing. */
    if (blocking > 1.1 * off)
        program_say(p, 0, " %9.0f%%\n", 100 * (blocking - overlapped) / (blocking - off));
    else
        program_say(p, 0, " %10s\n", "-");
}

typedef struct {
    transport *t;
    exchange_plan plan;
    const void *found; /* keeps the compiler from skipping the reading */
} bare_exchange;

static bare_exchange to_all_neighbours(const lattice *lat, size_t bytes)
{
    bare_exchange made = {.t = lat->transport};
    for (int c = 0; c < CHANNELS; c++) {
        made.plan.part[c].offset = made.plan.bytes;
        made.plan.part[c].bytes = lat->grid.at[c / 2] > 1 ? bytes : 0;
        made.plan.bytes += made.plan.part[c].bytes;
    }
    return made;
}

/* In shared memory, a message moves only by being written and read. */
static void write_move_and_read(void *context)
{
    bare_exchange *e = context;
    const exchange x = transport_open(e->t, &e->plan);
    for (int c = 0; c < CHANNELS; c++)
        if (x.target[c])
            memset((char *)x.target[c] + x.plan.part[c].offset, 0, x.plan.part[c].bytes);
    transport_start(e->t, &x);
    transport_wait(e->t);
    e->found = memchr(x.ghosts, 1, x.plan.bytes);
    transport_close(e->t, &x);
}

static void add_up(void *ranks)
{
    exact_sum sum = {0};
    comm_sum(ranks, &sum, 1);
}

void communication_time_network(const program *p)
{
    bare_exchange brief = to_all_neighbours(p->lat, SHORT_MESSAGE),
                  long_one = to_all_neighbours(p->lat, LONG_MESSAGE);
    const double latency = median_seconds(p, write_move_and_read, &brief);
    const double transfer = median_seconds(p, write_move_and_read, &long_one) - latency;
    program_say(p, 0,
                "\nan exchange has a latency of %.2f us, and sends %.3f GB/s from each rank\n"
                "a global sum takes %.2f us\n",
                latency * 1e6, (double)long_one.plan.bytes / transfer / 1e9,
                median_seconds(p, add_up, p->ranks) * 1e6);
}
