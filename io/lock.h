/* io/lock.h: one job at a time in the working folder. Every function is collective. */
#ifndef IO_LOCK_H
#define IO_LOCK_H

#include "arch/comm.h"

#define LOCK_FILE ".hmc_tm.lock"

typedef struct {
    int descriptor;  /* -1 unless this is rank 0, and it has the file */
    char owner[320]; /* what this job wrote into it */
} folder_lock;

/* Fails, naming the job, if a living one has it. The system frees the lock of one that dies. */
bool lock_take(folder_lock *lock, const comm *ranks, failure *why);

/* Whether lock_take would succeed now. It disturbs no job, but is not for one that has the lock. */
bool lock_is_free(const comm *ranks, failure *why);

/* Some parallel file systems are mounted without locks, or keep them within a node. A second job
 * then gets in, and this is how the first learns that it must write nothing more. */
bool lock_is_held(const folder_lock *lock, const comm *ranks, failure *why);

/* Also after a lock_take that failed. */
void lock_release(folder_lock *lock);

#endif
