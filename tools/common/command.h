/* The static descriptors of a tool, its commands and their options. */
#ifndef TOOLS_COMMON_COMMAND_H
#define TOOLS_COMMON_COMMAND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/exit_status.h"

enum option_kind {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_COUNT,  /* A number such as 1000, 1,000 or 1_000. */
    OPTION_SIZE,   /* A size such as 4096, 512M, 1.5gb or 1GiB. Units are powers of 1024. */
    OPTION_CHOICE, /* One of the words in `value`, in any case. Its number is its position. */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): ordered for short initializers */
struct option_spec {
    const char *name; /* The name without its dashes. NULL ends a list. */
    enum option_kind kind;
    const char *value; /* What --help shows, such as "N", "SIZE" or "class|package|loader". */
    const char *help;
    char letter;
    uint64_t min, max; /* The bounds of a count or size. 0 means no bound. */
    bool repeats;      /* Every use counts, and option_texts() returns them all. */
};

/* The groups of shared options that a command uses, and that its --help lists. */
enum shared_options {
    USES_TABLES = 1 << 0, /* --format --limit */
    USES_CLASS = 1 << 1,  /* --class */
    USES_READER = 1 << 2, /* --index-dir --threads */
    USES_SCAN = 1 << 3,   /* --dump --memory, and the layout overrides */
    USES_GRAPH = 1 << 4,  /* --edges --no-index */
    USES_OUTPUT = 1 << 5, /* -o, which is then required, and --force */
    USES_NAMES = 1 << 6,  /* --mapping */
    USES_HEAP = USES_READER | USES_SCAN | USES_GRAPH | USES_NAMES,
};

/* How often an option that repeats may be given. */
#define MAX_REPEATS 256

struct call;

struct command {
    const char *name;
    /* Such as "FILE [ID]" or "OLD NEW [LATER...]". The number of operands is checked against it. */
    const char *operands;
    const char *summary; /* One line for the list of commands. */
    const char *details; /* More text for --help, or NULL. It is wrapped, and may hold newlines. */
    const char *example; /* What follows the tool's name, such as "histogram app.hprof". */
    const char *second_example;        /* Another use of the command, in the same form. */
    unsigned uses;                     /* A set of enum shared_options. */
    const struct option_spec *options; /* The command's own options, or NULL. */
    uint64_t default_limit;            /* The rows that text shows. CSV and JSON show all rows. */
    bool limit_every_format;           /* The default limit applies to CSV and JSON too. */
    bool lists_defects;                /* The answer lists the defects, so warnings need not. */
    bool keeps_graph;                  /* It asks for retained sizes, and then for more. */
    enum exit_status (*run)(struct call *call);
};

struct tool {
    const char *name;
    const char *summary;
    const struct command *const *commands;
    size_t command_count;
    const struct command *fallback; /* The command for a line that names only a file, or NULL. */
};

#endif
