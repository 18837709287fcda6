/* maxtwist: the small jobs around a run, as subcommands. */
#include <string.h>

#include "tools/maxtwist/command.h"

static const command *const commands[] = {
    &check_command,
    &info_command,
    &convert_command,
    NULL,
};

int command_option(int argc, char **argv, const char *letters, const struct option *options,
                   failure *why)
{
    const int flag = program_option(argc, argv, letters, options, why);
    if (flag == OPTION_REFUSED)
        failure_describe(why, "%s; see 'maxtwist %s --help'", why->text, argv[0]);
    return flag;
}

static bool has_flag(int argc, char **argv, const char *brief, const char *full)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], brief) == 0 || strcmp(argv[i], full) == 0)
            return true;
    return false;
}

static void print_commands(const comm *ranks)
{
    program_print(ranks, "Usage: maxtwist COMMAND [ARGUMENT...]\n\n");
    for (const command *const *c = commands; *c; c++)
        program_print(ranks, "  %-10s%s\n", (*c)->name, (*c)->purpose);
    program_print(ranks, "\n'maxtwist COMMAND --help' gives the arguments of each, and "
                         "'maxtwist --version' the version.\n");
}

static bool dispatch(comm *ranks, int argc, char **argv, failure *why)
{
    if (argc < 2)
        return FAIL(why, "name a command; see --help");
    const command *const *c = commands;
    while (*c && strcmp((*c)->name, argv[1]) != 0)
        c++;
    const bool help = has_flag(argc, argv, "-h", "--help");
    if (*c && help)
        program_print(ranks, "Usage: maxtwist %s %s\n%s\n\n%s", (*c)->name, (*c)->arguments,
                      (*c)->purpose, (*c)->details);
    else if (*c)
        return (*c)->run(ranks, argc - 1, argv + 1, why);
    else if (help)
        print_commands(ranks);
    else if (has_flag(argc, argv, "-V", "--version"))
        program_print(ranks, PACKAGE_STRING "\n");
    else
        return FAIL(why, "there is no command '%s'; see --help", argv[1]);
    return true;
}

int main(int argc, char **argv)
{
    comm *ranks = program_open(&argc, &argv, false);
    failure why;
    return program_close(ranks, "maxtwist", dispatch(ranks, argc, argv, &why), &why);
}
