/* test/faults.c: a library to preload, which gives a program a fault at a chosen instant.
 *
 * FAULT="WHAT AT FIRST LAST" acts on the calls of kind AT that are numbered FIRST to LAST, from 1.
 *     AT     disk: whatever changes a file of the working folder;  log, ldexp, fcntl: those
 *     WHAT   fail: the disk is full, the number NaN, or the file system without locks
 *            kill, term, usr1: that signal;  stall: sleep two seconds
 *            thread: SIGTERM, to a thread that was started before main
 *            spoil: put a 7 into the first block that is large enough for links on 4^4 sites
 * Each fault is reported on the standard error. The program must run one thread. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static double *links;

static sem_t to_thread, from_thread;

static void *signal_itself(void *unused)
{
    sem_wait(&to_thread);
    raise(SIGTERM);
    sem_post(&from_thread);
    return unused;
}

__attribute__((constructor)) static void start_thread(void)
{
    const char *fault = getenv("FAULT");
    pthread_t thread;
    sem_init(&to_thread, 0, 0);
    sem_init(&from_thread, 0, 0);
    if (fault && strstr(fault, "thread"))
        pthread_create(&thread, NULL, signal_itself, NULL);
}

/* Whether the call is to fail. */
static bool strikes(const char *kind)
{
    static long calls;
    char what[8], at[8];
    int used = 0;
    char *rest = getenv("FAULT");
    if (!rest || sscanf(rest, "%7s %7s%n", what, at, &used) != 2 || strcmp(at, kind) != 0)
        return false;
    const long first = strtol(rest + used, &rest, 10), last = strtol(rest, NULL, 10);
    if (++calls < first || calls > last)
        return false;

    if (calls == first)
        fputs("the fault strikes\n", stderr);
    if (strcmp(what, "kill") == 0)
        raise(SIGKILL);
    else if (strcmp(what, "term") == 0)
        raise(SIGTERM);
    else if (strcmp(what, "usr1") == 0)
        raise(SIGUSR1);
    else if (strcmp(what, "thread") == 0 && sem_post(&to_thread) == 0)
        sem_wait(&from_thread);
    else if (strcmp(what, "stall") == 0)
        sleep(2);
    else if (strcmp(what, "spoil") == 0)
        links[0] = 7;
    errno = strcmp(kind, "fcntl") == 0 ? ENOSYS : ENOSPC;
    return strcmp(what, "fail") == 0;
}

static bool strikes_file(int descriptor)
{
    char name[64], path[PATH_MAX] = "", folder[PATH_MAX];
    snprintf(name, sizeof name, "/proc/self/fd/%d", descriptor);
    return (REAL(fcntl)(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY &&
           readlink(name, path, sizeof path - 1) > 0 && getcwd(folder, sizeof folder) &&
           strncmp(path, folder, strlen(folder)) == 0 && strikes("disk");
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved

void *aligned_alloc(size_t alignment, size_t bytes)
{
    void *block = REAL(aligned_alloc)(alignment, bytes);
    if (!links && bytes >= sizeof(double[256][4][18]))
        links = block;
    return block;
}

double log(double x)
{
    static double (*real)(double);
    real = real ? real : REAL(log);
    return strikes("log") ? NAN : real(x);
}

int fcntl(int descriptor, int command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    return command == F_SETLK && strikes("fcntl") ? -1 : REAL(fcntl)(descriptor, command, argument);
}

/* Half of the data is written before the fault. */
ssize_t pwrite(int descriptor, const void *data, size_t bytes, off_t offset)
{
    if (REAL(pwrite)(descriptor, data, bytes / 2, offset) < 0 || strikes_file(descriptor))
        return -1;
    return REAL(pwrite)(descriptor, data, bytes, offset);
}

int fsync(int descriptor)
{
    return strikes_file(descriptor) ? -1 : 0;
}

/* A sum over the lattice ends in this. */
double ldexp(double x, int exponent)
{
    return strikes("ldexp") ? NAN : scalbn(x, exponent);
}

int fclose(FILE *file)
{
    const bool fails = strikes_file(fileno(file));
    return REAL(fclose)(file) != 0 || fails ? EOF : 0;
}

int rename(const char *from, const char *to)
{
    return strikes("disk") ? -1 : REAL(rename)(from, to);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
