#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/memory.h"

file_name file_name_of(const char *format, ...)
{
    file_name name;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name.text, sizeof name.text, format, arguments);
    va_end(arguments);
    return name;
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static file_name folder_of(const char *path)
{
    return file_name_of("%.*s.", folder_length(path), path);
}

file_name file_draft_name(const char *path)
{
    return file_name_of("%.*s.%s.tmp", folder_length(path), path, path + folder_length(path));
}

bool file_is_same(const comm *ranks, const char *path, const char *other)
{
    struct stat a, b;
    bool same = comm_rank(ranks) == 0 && stat(path, &a) == 0 && stat(other, &b) == 0 &&
                a.st_dev == b.st_dev && a.st_ino == b.st_ino;
    comm_broadcast(ranks, &same, sizeof same);
    return same;
}

bool file_exists(const comm *ranks, const char *path)
{
    return file_is_same(ranks, path, path);
}

bool file_is_regular(const comm *ranks, const char *path)
{
    struct stat status;
    bool regular = comm_rank(ranks) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    comm_broadcast(ranks, &regular, sizeof regular);
    return regular;
}

void file_remove(const comm *ranks, const char *path)
{
    if (comm_rank(ranks) == 0)
        unlink(path);
}

static bool succeeded(bool ok, const char *verb, const char *path, failure *why)
{
    return ok || FAIL(why, "cannot %s %s: %s", verb, path, strerror(errno));
}

bool file_may_write(const comm *ranks, const char *path, failure *why)
{
    const bool ok = comm_rank(ranks) != 0 || access(path, W_OK) == 0 ||
                    (errno == ENOENT && access(folder_of(path).text, W_OK) == 0);
    return comm_agree(ranks, succeeded(ok, "write", path, why), why);
}

bool file_keep(const comm *ranks, const char *path, file_name *kept, failure *why)
{
    for (int n = 1;; n++) {
        *kept = file_name_of("%s.%d", path, n);
        if (file_is_same(ranks, path, kept->text))
            return true;
        if (!file_exists(ranks, kept->text))
            break;
    }
    const bool ok = comm_rank(ranks) != 0 ||
                    succeeded(link(path, kept->text) == 0, "keep a copy of", path, why);
    return comm_agree(ranks, ok, why);
}

bool file_move(const comm *ranks, const char *path, const char *to, failure *why)
{
    const bool ok = comm_rank(ranks) != 0 || succeeded(rename(path, to) == 0, "move", path, why);
    return comm_agree(ranks, ok, why);
}

bool file_draft_as_link(const comm *ranks, const char *path, const char *existing)
{
    const file_name draft = file_draft_name(path);
    if (file_is_same(ranks, path, existing))
        return false;
    file_remove(ranks, draft.text);
    bool linked = comm_rank(ranks) == 0 && link(existing, draft.text) == 0;
    comm_broadcast(ranks, &linked, sizeof linked);
    return linked;
}

static bool publish(const char *path, failure *why)
{
    if (!succeeded(rename(file_draft_name(path).text, path) == 0, "write", path, why))
        return false;
    /* This keeps renames in order across a power cut. File systems that refuse it do so anyway. */
    const int folder = open(folder_of(path).text, O_RDONLY);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return true;
}

bool file_publish(const comm *ranks, const char *path, failure *why)
{
    return comm_agree(ranks, comm_rank(ranks) != 0 || publish(path, why), why);
}

bool file_settle(const comm *ranks, const char *path, bool complete, failure *why)
{
    if (complete && file_publish(ranks, path, why))
        return true;
    file_remove(ranks, file_draft_name(path).text);
    return false;
}

char *file_read(const comm *ranks, const char *path, size_t limit, size_t *length, failure *why)
{
    char *text = NEW(char, limit + 1);
    bool ok = true;
    *length = 0;
    if (comm_rank(ranks) == 0) {
        FILE *file = fopen(path, "rb");
        *length = file ? fread(text, 1, limit, file) : 0;
        ok = succeeded(file && !ferror(file), "read", path, why);
        if (file)
            fclose(file);
    }
    if (!comm_agree(ranks, ok, why)) {
        free(text);
        return NULL;
    }
    comm_broadcast(ranks, length, sizeof *length);
    comm_broadcast(ranks, text, *length);
    return text;
}

static bool write_text(const char *to, const char *mode, const char *text, const char *path,
                       failure *why)
{
    FILE *file = fopen(to, mode);
    if (!succeeded(file, "write", path, why))
        return false;
    const bool written = succeeded(fputs(text, file) >= 0 && !fflush(file) && !fsync(fileno(file)),
                                   "write", path, why);
    return succeeded(!fclose(file), "write", path, why) && written;
}

/* Half a line would pass for a whole one with other numbers. */
static bool append_whole(const char *path, const char *text, failure *why)
{
    struct stat before;
    const bool existed = stat(path, &before) == 0;
    if (write_text(path, "a", text, path, why))
        return true;
    if ((existed ? truncate(path, before.st_size) : unlink(path)) != 0 && errno != ENOENT)
        failure_describe(why, "%s; it may end in half a line", why->text);
    return false;
}

bool file_append(const comm *ranks, const char *path, const char *text, failure *why)
{
    return comm_agree(ranks, comm_rank(ranks) != 0 || append_whole(path, text, why), why);
}

bool file_replace(const comm *ranks, const char *path, const char *text, failure *why)
{
    const bool ok =
        comm_rank(ranks) != 0 || write_text(file_draft_name(path).text, "w", text, path, why);
    return file_settle(ranks, path, comm_agree(ranks, ok, why), why);
}
