#include "io/history.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    int64_t last;       /* the number on the last whole line */
    int64_t kept, size; /* bytes up to the last whole line before `next`, and in all */
    history_match match;
    double value; /* after the number, on the line of `next` */
} survey;

/* `sought` is a line for trajectory `next`. */
static survey survey_of(const comm *ranks, const char *path, int64_t next, const char *sought)
{
    survey found = {.last = -1, .value = NAN};
    FILE *file = comm_rank(ranks) == 0 ? fopen(path, "r") : NULL;
    char *line = NULL, *end;
    size_t capacity = 0;
    for (ssize_t length; file && (length = getline(&line, &capacity, file)) > 0;) {
        const int64_t number = strtoll(line, &end, 10);
        const bool numbered = end > line, whole = line[length - 1] == '\n';
        if (whole && numbered)
            found.last = number;
        if (whole && (numbered ? number < next : found.kept == found.size))
            found.kept = found.size + length;
        if (numbered && number == next && found.match != HISTORY_HAS_LINE)
            found.match = strcmp(line, sought) == 0 ? HISTORY_HAS_LINE : HISTORY_HAS_OTHER_LINE;
        if (whole && numbered && number == next)
            found.value = strtod(end, NULL);
        found.size += length;
    }
    free(line);
    if (file)
        fclose(file);
    comm_broadcast(ranks, &found, sizeof found);
    return found;
}

int64_t history_last(const comm *ranks, const char *path)
{
    return survey_of(ranks, path, 0, "").last;
}

double history_value(const comm *ranks, const char *path, int64_t trajectory)
{
    return survey_of(ranks, path, trajectory, "").value;
}

history_match history_find(const comm *ranks, const char *path, const char *line)
{
    return survey_of(ranks, path, strtoll(line, NULL, 10), line).match;
}

file_name history_last_note(const comm *ranks, const char *path, const char *label)
{
    file_name note = {""}, line;
    FILE *file = comm_rank(ranks) == 0 ? fopen(path, "r") : NULL;
    while (file && fgets(line.text, sizeof line.text, file))
        if (strncmp(line.text, label, strlen(label)) == 0)
            note = file_name_of("%s", line.text + strlen(label));
    if (file)
        fclose(file);
    note.text[strcspn(note.text, "\n")] = '\0';
    comm_broadcast(ranks, &note, sizeof note);
    return note;
}

bool history_rewind(const comm *ranks, const char *path, int64_t next, bool *dropped, failure *why)
{
    const survey found = survey_of(ranks, path, next, "");
    *dropped = found.kept < found.size;
    if (!*dropped)
        return true;

    size_t length;
    char *text = file_read(ranks, path, found.size, &length, why);
    bool ok =
        text && file_append(ranks, file_name_of("%s.dropped", path).text, text + found.kept, why);
    free(text);
    if (ok && comm_rank(ranks) == 0 && truncate(path, found.kept) != 0)
        ok = FAIL(why, "cannot shorten %s: %s", path, strerror(errno));
    return comm_agree(ranks, ok, why);
}
