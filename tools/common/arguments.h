/* Parses a command line into a command, its operands and its validated options. */
#ifndef TOOLS_COMMON_ARGUMENTS_H
#define TOOLS_COMMON_ARGUMENTS_H

#include "common/command.h"

#define MAX_OPERANDS 1000
#define MAX_OPTIONS 96 /* The number of distinct options in one tool. */

struct given_option {
    const struct option_spec *spec;
    const char *text; /* NULL for a flag */
    uint64_t number;
};

struct arguments {
    const struct command *command; /* NULL if the line names no command. */
    bool help, version;
    const char *operands[MAX_OPERANDS + 1];
    struct given_option given[MAX_OPTIONS + MAX_REPEATS];
    size_t given_count, repeat_count;
};

/*
 * Parses a whole command line. This function and the next skip argv[0], borrow the words, and print
 * an error before they return EXIT_USAGE.
 */
enum exit_status arguments_parse(struct arguments *arguments, const struct tool *tool, int argc,
                                 char **argv);
/* Parses the words of a given command, which do not include its name. */
enum exit_status arguments_parse_for(struct arguments *arguments, const struct command *command,
                                     int argc, char **argv);

/* Returns NULL if the option was not given. */
const struct given_option *arguments_find(const struct arguments *arguments, const char *name);

#endif
