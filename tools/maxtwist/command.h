/* tools/maxtwist/command.h: a subcommand of the program maxtwist. Each has a file of its own, and
 * a row in the table of main.c. */
#ifndef TOOLS_MAXTWIST_COMMAND_H
#define TOOLS_MAXTWIST_COMMAND_H

#include "input/program.h"

typedef struct {
    const char *name, *arguments, *purpose;
    const char *details; /* the lines on its options, for --help */

    /* Called on every rank; argv[0] is the subcommand's name. */
    bool (*run)(comm *ranks, int argc, char **argv, failure *why);
} command;

extern const command check_command;
extern const command info_command;
extern const command convert_command;

/* program_option, with a pointer to the help. After OPTIONS_END, the other arguments begin at
 * optind. */
int command_option(int argc, char **argv, const char *letters, const struct option *options,
                   failure *why);

#endif
