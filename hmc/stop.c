#include "hmc/stop.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "io/text.h"

/* The signals are blocked, so they stay pending, which serves as their flag. Threads that libraries
 * have started earlier do not block them: one that is hit does so from then on, and passes it on.
 */
static void leave_pending(int number, siginfo_t *info, void *context)
{
    (void)info;
    sigaddset(&((ucontext_t *)context)->uc_sigmask, number);
    kill(getpid(), number);
}

static void hold_signal(int number)
{
    const struct sigaction action = {.sa_sigaction = leave_pending,
                                     .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(number, &action, NULL);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
}

static stop_reason signalled(void)
{
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, SIGTERM)   ? STOP_ON_SIGTERM
           : sigismember(&pending, SIGUSR1) ? STOP_ON_SIGUSR1
                                            : STOP_NEVER;
}

stop_watch stop_watch_begin(const program *p)
{
    hold_signal(SIGTERM);
    hold_signal(SIGUSR1);

    const char *text = getenv("SLURM_JOB_END_TIME");
    int64_t end;
    const bool limited = text && text_integers(text, 10, &end, 1) && end > 0;
    return (stop_watch){p, .batch_end =
                               limited ? clock_seconds() + (double)(end - time(NULL)) : INFINITY};
}

/* Less what it takes to save the links and leave. */
static double seconds_left(const stop_watch *watch)
{
    const double start = watch->p->times.start, allowed = watch->p->run.hmc.max_seconds;
    const double end = fmin(watch->batch_end, allowed > 0 ? start + allowed : INFINITY);
    return end - clock_seconds() - 2 * watch->longest_save - fmin(0.02 * (end - start), 60);
}

static bool agree(stop_watch *watch, stop_reason by_signal, double seconds_needed)
{
    const stop_reason mine = by_signal != STOP_NEVER                ? by_signal
                             : seconds_left(watch) < seconds_needed ? STOP_FOR_TIME
                                                                    : STOP_NEVER;
    watch->reason = (stop_reason)comm_max(watch->p->ranks, mine);
    return watch->reason != STOP_NEVER;
}

bool stop_before_trajectory(stop_watch *watch)
{
    return watch->reason != STOP_NEVER || agree(watch, signalled(), 1.1 * watch->longest_step);
}

bool stop_within_trajectory(void *watch)
{
    return agree(watch, signalled() == STOP_ON_SIGTERM ? STOP_ON_SIGTERM : STOP_NEVER, 0);
}

const char *stop_reason_text(stop_reason reason)
{
    static const char *const text[] = {[STOP_FOR_TIME] = "the time limit is near",
                                       [STOP_ON_SIGUSR1] = "it has received SIGUSR1",
                                       [STOP_ON_SIGTERM] = "it has received SIGTERM"};
    return text[reason];
}
