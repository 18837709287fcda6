#include "arch/timing.h"

#include <omp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

double clock_seconds(void)
{
    return omp_get_wtime();
}

duration_text duration_format(double seconds)
{
    duration_text out;
    const long whole = (long)seconds;
    if (whole < 60)
        snprintf(out.text, sizeof out.text, "%.*f s", seconds < 0.1 ? 3 : 2, seconds);
    else if (whole < 3600)
        snprintf(out.text, sizeof out.text, "%ldm %02lds", whole / 60, whole % 60);
    else
        snprintf(out.text, sizeof out.text, "%ldh %02ldm", whole / 3600, whole / 60 % 60);
    return out;
}

void time_table_add(time_table *table, double since, const char *format, ...)
{
    time_row wanted = {0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(wanted.activity, sizeof wanted.activity, format, arguments);
    va_end(arguments);

    int n = 0;
    while (n < table->rows && strcmp(table->row[n].activity, wanted.activity) != 0)
        n++;
    if (n == TIME_TABLE_ROWS)
        return; /* it shows as "other" */
    if (n == table->rows)
        table->row[table->rows++] = wanted;
    table->row[n].seconds += clock_seconds() - since;
    table->row[n].calls++;
}

static int longest_first(const void *a, const void *b)
{
    const double difference = ((const time_row *)b)->seconds - ((const time_row *)a)->seconds;
    return (difference > 0) - (difference < 0);
}

void time_table_print(const time_table *table, FILE *to)
{
    time_table sorted = *table;
    qsort(sorted.row, sorted.rows, sizeof *sorted.row, longest_first);
    const double total = clock_seconds() - table->start;
    double other = total;
    fprintf(to, "\n%12s %7s %10s  %s\n", "seconds", "share", "calls", "where the time went");
    for (const time_row *row = sorted.row; row < sorted.row + sorted.rows; row++) {
        fprintf(to, "%12.3f %6.1f%% %10lld  %s\n", row->seconds, 100 * row->seconds / total,
                (long long)row->calls, row->activity);
        other -= row->seconds;
    }
    fprintf(to, "%12.3f %6.1f%% %10s  other\n", other, 100 * other / total, "");
    fprintf(to, "%12.3f %6.1f%% %10s  total\n", total, 100.0, "");
}
