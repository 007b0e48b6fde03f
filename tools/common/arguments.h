/* From the words of a command line to a command, its operands and its checked options. */
#ifndef TOOLS_COMMON_ARGUMENTS_H
#define TOOLS_COMMON_ARGUMENTS_H

#include "common/command.h"

#define MAX_OPERANDS 4
#define MAX_OPTIONS 96 /* different ones, in one tool */

struct shared_option {
    unsigned group;     /* enum shared_options; 0 for every command's */
    bool shapes_answer; /* so the next command needs it too */
    struct option_spec spec;
};

/* Ends with one that has no name. */
extern const struct shared_option shared_options[];

struct given_option {
    const struct option_spec *spec;
    const char *text; /* NULL for a flag */
    uint64_t number;
};

struct arguments {
    const struct command *command; /* NULL where the line names none */
    bool help, version;
    const char *operands[MAX_OPERANDS + 1];
    struct given_option given[MAX_OPTIONS];
    size_t given_count;
};

/* Both skip argv[0], borrow the words, and complain before they return EXIT_USAGE. */
enum exit_status arguments_parse(struct arguments *arguments, const struct tool *tool, int argc,
                                 char **argv);
/* The words of one command, without its name. */
enum exit_status arguments_parse_for(struct arguments *arguments, const struct command *command,
                                     int argc, char **argv);

/* NULL where it was not given. */
const struct given_option *arguments_find(const struct arguments *arguments, const char *name);

/* Fills `options`, which then points to `layout`. */
enum exit_status arguments_heap_options(const struct arguments *arguments,
                                        struct hprof_heap_options *options,
                                        struct hprof_vm_layout *layout);

#endif
