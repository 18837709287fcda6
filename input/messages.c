#include "input/messages.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

enum { LONGEST_GUESS = 64 };

void input_note(const input_log *log, int line, const char *format, ...)
{
    if (!log->notes)
        return;
    va_list arguments;
    va_start(arguments, format);
    fprintf(log->notes, "%s:%d: ", log->file, line);
    vfprintf(log->notes, format, arguments);
    fputc('\n', log->notes);
    va_end(arguments);
}

void input_phrase_add(input_phrase *phrase, const char *format, ...)
{
    const size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}

void input_phrase_list(input_phrase *list, const char *item)
{
    input_phrase_add(list, "%s%s", *list->text ? ", " : "", item);
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* Levenshtein's distance between a and the first n <= LONGEST_GUESS letters of b, in any case. */
static int edit_distance(const char *a, const char *b, int n)
{
    int row[LONGEST_GUESS + 1] = {0};
    for (int j = 0; j <= n; j++)
        row[j] = j;
    for (; *a; a++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= n; j++) {
            const bool differ = tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]);
            const int best = smaller(diagonal + differ, smaller(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[n];
}

void input_guess_consider(input_guess *guess, const char *candidate)
{
    const int length = (int)strnlen(guess->written, LONGEST_GUESS);
    const int distance = edit_distance(candidate, guess->written, length);
    const bool plausible = distance < length && distance <= 1 + length / 4;
    if (plausible && (!guess->nearest || distance < guess->distance)) {
        guess->nearest = candidate;
        guess->distance = distance;
    }
}

input_phrase input_guess_hint(const input_guess *guess)
{
    input_phrase hint = {0};
    const char *c = guess->written;
    while (*c && isascii(*c))
        c++;
    if (*c)
        input_phrase_add(&hint, " (retype it: a character is not ASCII, perhaps a typographic "
                                "minus or a non-breaking space)");
    else if (guess->nearest)
        input_phrase_add(&hint, " (did you mean %s?)", guess->nearest);
    return hint;
}
