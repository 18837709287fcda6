/* arch/timing.h: where the time goes. Only reports depend on it, never results. Not collective. */
#ifndef ARCH_TIMING_H
#define ARCH_TIMING_H

#include <stdint.h>
#include <stdio.h>

#include "arch/failure.h"

/* Wall-clock seconds since some fixed moment. */
double clock_seconds(void);

typedef struct {
    char text[32];
} duration_text;

/* "0.53 s", "12m 05s" or "3h 20m". */
duration_text duration_format(double seconds);

enum { TIME_TABLE_ROWS = 128 };

typedef struct {
    char activity[96];
    double seconds;
    int64_t calls;
} time_row;

typedef struct {
    double start;
    int rows;
    time_row row[TIME_TABLE_ROWS];
} time_table;

/* Book the time from `since` until now to the activity that the format names. */
void time_table_add(time_table *table, double since, const char *format, ...) PRINTF_LIKE(3);

/* The longest first, then what is left of the time since table->start. */
void time_table_print(const time_table *table, FILE *to);

#endif
