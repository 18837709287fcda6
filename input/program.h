/* input/program.h: what the programs share: command line, input file, lattice, screen and exit. */
#ifndef INPUT_PROGRAM_H
#define INPUT_PROGRAM_H

#include <getopt.h>

#include "arch/timing.h"
#include "input/run.h"
#include "io/files.h"
#include "io/gauge_file.h"
#include "io/measurement_files.h"

#define DEFAULT_STEM "output"

typedef struct {
    input_file input;
    run_description run;
    const char *output_stem; /* -o, or NULL */
    comm *ranks;
    lattice *lat;
    time_table times;
    bool noted_floor, noted_fallback;
} program;

typedef struct {
    program_kind kind;
    const char *name, *purpose;
    const char *default_input;
    bool (*work)(program *p, failure *why);
} program_definition;

/* The whole of a main function. The work is called on every rank, with the lattice made. */
int program_main(int argc, char **argv, const program_definition *definition);

/* Its first and last steps, for a program without a run. The last reports any failure, and gives
 * the exit status. */
comm *program_open(int *argc, char ***argv, bool for_threads);
int program_close(comm *ranks, const char *name, bool ok, failure *why);

enum { OPTIONS_END = -1, OPTION_REFUSED = '?' };

/* getopt_long, with a failure for its messages. The letters begin with a colon. */
int program_option(int argc, char **argv, const char *letters, const struct option *words,
                   failure *why);

/* Its text is to be freed. */
bool program_read_input(input_file *input, const comm *ranks, const char *path, failure *why);

/* Read and describe the input, and open the machine that it asks for. */
bool program_prepare(program *p, machine *on, program_kind kind, const char *path, bool echo,
                     failure *why);

/* Print from rank 0. */
void program_print(const comm *ranks, const char *format, ...) PRINTF_LIKE(2);

/* The same, if DebugLevel is at least `level`. */
void program_say(const program *p, int level, const char *format, ...) PRINTF_LIKE(3);

/* Lines on the version, the machine and the general section, each after `prefix`; to be freed.
 * The second has only those on the general section. */
char *program_summary(const program *p, const char *prefix);
char *program_settings(const run_description *run, coordinates grid, const char *prefix);

/* output.data or output.para, or what -o makes of them. */
file_name program_output(const program *p, const char *ending);

/* gauge_file_read, timed, with a note if there was no checksum to verify; gauge_file_peek if the
 * links are NULL. */
bool program_read_links(program *p, field *links, gauge_header *header, const char *path,
                        failure *why);

/* measurement_record, timed, with the notes on its solves. */
bool program_measure(program *p, const measurement_parameters *m, measurement_job *job,
                     failure *why);

/* Each of these notes is given once in a run. */
void program_note_solves(program *p, const char *owner, bool at_floor, bool fell_back);

#endif
