/* input/messages.h: errors, notes and suggestions about an input file. */
#ifndef INPUT_MESSAGES_H
#define INPUT_MESSAGES_H

#include <stdio.h>

#include "arch/failure.h"

/* Where messages go. Each begins with "file:line: ". */
typedef struct {
    const char *file;
    FILE *notes; /* NULL discards them */
    failure *why;
} input_log;

/* Write one line to the notes. */
void input_note(const input_log *log, int line, const char *format, ...) PRINTF_LIKE(3);

/* Describe an error, as an expression that is false. */
#define REFUSE(log, line, ...)                  \
    (failure_describe((log)->why, __VA_ARGS__), \
     FAIL((log)->why, "%s:%d: %s", (log)->file, line, (log)->why->text))

/* A part of a message. Start it from {0}; what does not fit is dropped. */
typedef struct {
    char text[1024];
} input_phrase;

void input_phrase_add(input_phrase *phrase, const char *format, ...) PRINTF_LIKE(2);

/* Add an item to a list separated by commas. */
void input_phrase_list(input_phrase *list, const char *item);

/* The search for what a misspelt word stands for. Start it with only `written` set. */
typedef struct {
    const char *written;
    const char *nearest; /* NULL while no candidate is plausible */
    int distance;
} input_guess;

void input_guess_consider(input_guess *guess, const char *candidate);

/* " (did you mean X?)", or a hint at characters that only look right, or nothing. */
input_phrase input_guess_hint(const input_guess *guess);

#endif
