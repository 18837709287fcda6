#include "io/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/files.h"
#include "io/text.h"

static bool has_the_name(int descriptor)
{
    struct stat opened, named;
    return fstat(descriptor, &opened) == 0 && stat(LOCK_FILE, &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

static folder_lock as_on_disk(int descriptor)
{
    folder_lock found = {descriptor, ""};
    if (pread(descriptor, found.owner, sizeof found.owner - 1, 0) <= 0)
        strcpy(found.owner, "unknown");
    found.owner[strcspn(found.owner, "\n")] = '\0';
    return found;
}

static bool sign(folder_lock *lock, failure *why)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    snprintf(lock->owner, sizeof lock->owner, "process %d on %s, since %s", (int)getpid(), host,
             date_now().text);
    if (ftruncate(lock->descriptor, 0) == 0 && dprintf(lock->descriptor, "%s\n", lock->owner) > 0 &&
        fsync(lock->descriptor) == 0)
        return true;
    failure_describe(why, "cannot write " LOCK_FILE ": %s", strerror(errno));
    unlink(LOCK_FILE);
    return false;
}

static bool refuse(int descriptor, failure *why)
{
    return FAIL(
        why,
        "another job is running in this folder (%s); wait until it ends, or use another folder",
        as_on_disk(descriptor).owner);
}

/* Record locks are the kind that NFS, Lustre and GPFS all carry between nodes. */
static bool take(folder_lock *lock, failure *why)
{
    for (;;) {
        lock->descriptor = open(LOCK_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (lock->descriptor < 0)
            return FAIL(why, "cannot write " LOCK_FILE " in this folder: %s", strerror(errno));
        struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
        if (fcntl(lock->descriptor, F_SETLK, &whole) != 0 && (errno == EAGAIN || errno == EACCES))
            return refuse(lock->descriptor, why);
        if (has_the_name(lock->descriptor))
            return sign(lock, why);
        close(lock->descriptor); /* its holder has just removed it */
    }
}

bool lock_take(folder_lock *lock, const comm *ranks, failure *why)
{
    *lock = (folder_lock){.descriptor = -1};
    return comm_agree(ranks, comm_rank(ranks) != 0 || take(lock, why), why);
}

static bool is_free(failure *why)
{
    const int descriptor = open(LOCK_FILE, O_RDONLY);
    if (descriptor < 0)
        return true;
    struct flock whole = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    const bool ok = fcntl(descriptor, F_GETLK, &whole) != 0 || whole.l_type == F_UNLCK ||
                    refuse(descriptor, why);
    close(descriptor);
    return ok;
}

bool lock_is_free(const comm *ranks, failure *why)
{
    return comm_agree(ranks, comm_rank(ranks) != 0 || is_free(why), why) &&
           file_may_write(ranks, LOCK_FILE, why);
}

static bool is_ours(const folder_lock *lock)
{
    return has_the_name(lock->descriptor) &&
           strcmp(as_on_disk(lock->descriptor).owner, lock->owner) == 0;
}

bool lock_is_held(const folder_lock *lock, const comm *ranks, failure *why)
{
    const bool held =
        comm_rank(ranks) != 0 || is_ours(lock) ||
        FAIL(why, LOCK_FILE " is no longer this job's, so another may have taken over "
                            "the folder; this one stops without writing");
    return comm_agree(ranks, held, why);
}

void lock_release(folder_lock *lock)
{
    if (lock->descriptor < 0)
        return;
    if (is_ours(lock))
        unlink(LOCK_FILE);
    close(lock->descriptor);
    lock->descriptor = -1;
}
