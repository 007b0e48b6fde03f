/*
 * What a command is, and what the framework does for it. A command is one file:
 *
 *     static enum exit_status run(struct call *call)
 *     {
 *         struct hprof_heap *heap = call_heap(call, 0);
 *         if (!heap)
 *             return EXIT_FAILED;
 *         output_table(call->output, &(struct table){.name = "classes", COLUMNS(columns)});
 *         struct hprof_query query = call_query(call);
 *         return call_result(heap, hprof_heap_classes(heap, &query, add_row, call->output));
 *     }
 *
 *     const struct command classes_command = {.name = "classes", .operands = "FILE", ...};
 *
 * Around run(), the framework parses and checks the arguments, shows progress, warns of damage and
 * turns EXIT_DONE into EXIT_DAMAGED, finishes the output, saves the index and closes the dumps.
 */
#ifndef TOOLS_COMMON_COMMAND_H
#define TOOLS_COMMON_COMMAND_H

#include <hprof/heap.h>

#include "common/message.h"
#include "common/table.h"

enum option_kind {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_COUNT,  /* 1000, 1,000 or 1_000 */
    OPTION_SIZE,   /* 4096, 512M, 1.5gb or 1GiB: always powers of 1024 */
    OPTION_CHOICE, /* one of the words in `value`, in any case; its number is its position */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): ordered for short initializers */
struct option_spec {
    const char *name; /* without the dashes; NULL ends a list */
    enum option_kind kind;
    const char *value; /* as --help shows it: "N", "SIZE", or a choice's "class|package|loader" */
    const char *help;
    char letter;
    uint64_t least, most; /* bounds of a count or size; 0 for none */
};

/* The groups of shared options that a command heeds, and that its --help lists. */
enum shared_options {
    USES_TABLES = 1 << 0, /* --format --limit */
    USES_CLASS = 1 << 1,  /* --class */
    USES_READER = 1 << 2, /* --index-dir --threads */
    USES_SCAN = 1 << 3,   /* --dump --memory, and the layout's */
    USES_GRAPH = 1 << 4,  /* --edges --no-index */
    USES_OUTPUT = 1 << 5, /* -o, which it then requires, and --force */
    USES_HEAP = USES_READER | USES_SCAN | USES_GRAPH,
};

struct call;

struct command {
    const char *name;
    const char *operands; /* such as "FILE [ID]": their number is checked against this */
    const char *summary;  /* one line, for the list of commands */
    const char *details;  /* more for --help, or NULL; it is wrapped, and may hold newlines */
    const char *example;  /* what follows the tool's name, such as "histogram app.hprof" */
    unsigned uses;        /* enum shared_options */
    const struct option_spec *options; /* its own, or NULL */
    uint64_t default_limit;            /* rows of text; CSV and JSON get all rows, unless */
    bool limit_every_format;           /* ...this is set, as there may be a row for each object */
    bool lists_defects;                /* so no warning repeats them */
    enum exit_status (*run)(struct call *call);
};

struct tool {
    const char *name;
    const char *summary;
    const struct command *const *commands;
    size_t command_count;
    const struct command *fallback; /* runs where the first operand is a file; or NULL */
};

/* All that main() does. */
int tool_main(const struct tool *tool, int argc, char **argv);

/* One run of a command. */
struct call {
    const struct command *command;
    struct output *output;
    const char *const *operands; /* those that were left out are NULL */
    uint64_t limit;              /* --limit, or the command's default; 0 is all */
    /* The rest is the framework's. */
    const struct arguments *arguments;
    struct session *session;
};

/* Its own and the shared options, by name: "class", "output", "force". The last one given wins. */
bool option_given(const struct call *call, const char *name);
const char *option_text(const struct call *call, const char *name); /* as typed, or NULL */
uint64_t option_number(const struct call *call, const char *name, uint64_t otherwise);

/* Reads an operand as an id, with or without 0x. Complains and returns false: then EXIT_USAGE. */
bool call_id(const struct call *call, unsigned operand, uint64_t *id);

/*
 * The dump that operand 0 or 1 names, opened with the shared options on first use and closed by the
 * framework. They complain and return NULL on failure: then return EXIT_FAILED.
 */
struct hprof_heap *call_heap(struct call *call, unsigned operand);
/* Without a scan, so the command itself returns EXIT_DAMAGED where it meets damage. */
const struct hprof_reader *call_reader(struct call *call, unsigned operand);
/* The shared options as the library takes them, progress included. Valid during the call. */
const struct hprof_heap_options *call_heap_options(const struct call *call);

/* A query with --class and the limit. */
struct hprof_query call_query(const struct call *call);
/* EXIT_DONE for HPROF_OK. Otherwise complains of the heap's error and returns EXIT_FAILED. */
enum exit_status call_result(const struct hprof_heap *heap, enum hprof_status status);

/*
 * Ends a text answer with what to run next; a later hint replaces an earlier one. The dump that was
 * opened last and the options that shape answers are put in, and all is quoted for a shell:
 *
 *     call_hint(call, "to see why it is alive", "path", spell(cell_id(id)).text, NULL);
 */
void call_hint(struct call *call, const char *purpose, const char *command, ...)
    __attribute__((sentinel));

/*
 * Runs another command on the same dump and into the same output. The words are its options and
 * its operands after FILE, such as "--limit", "10", NULL.
 */
enum exit_status call_command(struct call *call, const struct command *command, ...)
    __attribute__((sentinel));

/*
 * An object's class, valid until the next call. Where the object is itself a class, text has
 * "class java.util.Map"; CSV and JSON have java.lang.Class, and cell_as_class() in an ONLY_MACHINE
 * column "as_class" says which.
 */
struct cell cell_class_of(struct call *call, const struct hprof_object *object);

static inline struct cell cell_as_class(const struct hprof_object *object)
{
    return cell_text(object->as_class ? object->as_class->name : NULL);
}

#endif
