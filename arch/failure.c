#include "arch/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void failure_describe(failure *why, const char *format, ...)
{
    failure described;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(described.text, sizeof described.text, format, arguments);
    va_end(arguments);
    *why = described;
}

void failure_exit(const char *format, ...)
{
    failure described; /* one write, so that the ranks' messages do not interleave */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(described.text, sizeof described.text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "error: %s\n", described.text);
    exit(EXIT_FAILURE);
}
