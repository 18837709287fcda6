/* io/history.h: text files with a line for each trajectory, which begins with its number.
 * Every function is collective. */
#ifndef IO_HISTORY_H
#define IO_HISTORY_H

#include "io/files.h"

/* The number on the last whole line; -1 if there is none, or no file. */
int64_t history_last(const comm *ranks, const char *path);

/* The second column of that trajectory's line; NaN if there is no such line. */
double history_value(const comm *ranks, const char *path, int64_t trajectory);

typedef enum { HISTORY_LACKS, HISTORY_HAS_LINE, HISTORY_HAS_OTHER_LINE } history_match;

/* Whether the file has this line, or else another with its number. */
history_match history_find(const comm *ranks, const char *path, const char *line);

/* Take away the closing lines from trajectory `next` on, and any unfinished one, so that the chain
 * can write them again. They are kept in PATH.dropped. *dropped tells whether there were any. */
bool history_rewind(const comm *ranks, const char *path, int64_t next, bool *dropped, failure *why);

/* What follows the label on the last line that begins with it; empty if there is none. */
file_name history_last_note(const comm *ranks, const char *path, const char *label);

#endif
