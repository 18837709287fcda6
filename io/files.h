/* io/files.h: small files and names in the file system.
 * Rank 0 does the work, and every rank gets the outcome. A failure names the file. */
#ifndef IO_FILES_H
#define IO_FILES_H

#include "arch/comm.h"

/* Room for any path of the input, and what is added to it. */
typedef struct {
    char text[1280];
} file_name;

file_name file_name_of(const char *format, ...) PRINTF_LIKE(1);

/* Where a file is written before it gets its name: hidden, and in the same folder. */
file_name file_draft_name(const char *path);

bool file_exists(const comm *ranks, const char *path);
bool file_is_regular(const comm *ranks, const char *path); /* no folder, pipe or device */
bool file_is_same(const comm *ranks, const char *path, const char *other);
bool file_may_write(const comm *ranks, const char *path,
                    failure *why); /* whether or not it exists */
void file_remove(const comm *ranks, const char *path);

/* Give the file a second name, PATH.1 or the next that is free, unless it has one such already. */
bool file_keep(const comm *ranks, const char *path, file_name *kept, failure *why);

bool file_move(const comm *ranks, const char *path, const char *to, failure *why);

/* Make the draft a second name of an existing file. False if that cannot be done, or if the file
 * has the final name already. */
bool file_draft_as_link(const comm *ranks, const char *path, const char *existing);

/* Give the finished draft its name, in one step that survives a crash. */
bool file_publish(const comm *ranks, const char *path, failure *why);

/* Publish the draft if it is `complete`, and otherwise remove it and leave `why` alone. */
bool file_settle(const comm *ranks, const char *path, bool complete, failure *why);

/* Up to `limit` bytes of the file and a terminating zero, to be freed; NULL on failure. */
char *file_read(const comm *ranks, const char *path, size_t limit, size_t *length, failure *why);

bool file_append(const comm *ranks, const char *path, const char *text, failure *why);

/* The file has either its old contents or the new, whenever the job ends. */
bool file_replace(const comm *ranks, const char *path, const char *text, failure *why);

#endif
