/* What a command can ask for while it runs: its arguments, its dumps and other commands. */
#ifndef TOOLS_COMMON_CALL_H
#define TOOLS_COMMON_CALL_H

#include <hprof/heap.h>

#include "common/command.h"
#include "common/message.h"
#include "common/output.h"
#include "common/progress.h"

/* One run of a command. */
struct call {
    const struct command *command;
    struct output *output;
    const char *const *operands; /* An operand that was left out is NULL. */
    uint64_t limit;              /* --limit, or the command's default. 0 means all rows. */
    /* The remaining members belong to the framework. */
    const struct arguments *arguments;
    struct session *session;
};

/* Runs the command that `arguments` names. */
enum exit_status call_run(struct session *session, const struct arguments *arguments,
                          struct output *output);

/* These look up the command's own and the shared options by name. The last one given wins. */
bool option_given(const struct call *call, const char *name);
/* Returns the value as it was typed, or NULL. */
const char *option_text(const struct call *call, const char *name);
/* Stores the values of an option that repeats, and returns their number. */
size_t option_texts(const struct call *call, const char *name, const char *texts[MAX_REPEATS]);
uint64_t option_number(const struct call *call, const char *name, uint64_t otherwise);

/*
 * Gives the id of the object that an operand names: by its id, as a class, or with a path such as
 * App.CACHE["key"]. That may open the dump. If this prints an error and returns false, return
 * EXIT_USAGE.
 */
bool call_id(struct call *call, unsigned operand, uint64_t *id);

/*
 * Returns the dump that an operand names. It is opened with the shared options on first use,
 * and the framework closes it. If this prints an error and returns NULL, return EXIT_FAILED.
 */
struct hprof_heap *call_heap(struct call *call, unsigned operand);
/* Closes a dump early, to make room for the next. Its warnings still follow the answer. */
void call_close_heap(struct call *call, unsigned operand);
unsigned call_operand_count(const struct call *call);
/* Like call_heap(), but without a scan. The command must return EXIT_DAMAGED if it finds damage. */
const struct hprof_reader *call_reader(struct call *call, unsigned operand);
/* Returns the shared options as the library takes them. They are valid during the call. */
const struct hprof_heap_options *call_heap_options(const struct call *call);

/* Returns a query with --class and the limit. */
struct hprof_query call_query(const struct call *call);
/* Returns EXIT_DONE for HPROF_OK. Otherwise prints the heap's error and returns EXIT_FAILED. */
enum exit_status call_check(const struct hprof_heap *heap, enum hprof_status status);

/*
 * Ends a text answer with the command to run next. A later hint replaces an earlier one. The hint
 * includes the dump that was opened last and the options that affect answers, quoted for a shell.
 *
 *     call_hint(call, "to see why it is alive", "path", format_cell(cell_id(id)).text, NULL);
 */
void call_hint(struct call *call, const char *purpose, const char *command, ...)
    __attribute__((sentinel));
/* Hints at the same command on the same operands, with the options in `words`. NULL ends them. */
void call_hint_again(struct call *call, const char *purpose, const char *const *words);
/* Appends the options that affect answers, for use on another host. A file loses its folder. */
void call_add_portable_options(const struct call *call, struct buffer *line);

/*
 * Runs another command on the same dump and into the same output. `words` has that command's
 * options and its operands after FILE, and ends with NULL.
 */
enum exit_status call_command(struct call *call, const struct command *command,
                              const char *const *words);
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NO_WORDS ((const char *const[]){NULL})

/*
 * Returns a cell with an object's class, which is valid until the next call. For an object that is
 * itself a class, text shows "class java.util.Map". CSV and JSON show java.lang.Class, and name the
 * class in an ONLY_MACHINE column "as_class", which cell_as_class() fills.
 */
struct cell cell_class_of(struct call *call, const struct hprof_object *object);

static inline struct cell cell_as_class(const struct hprof_object *object)
{
    return cell_text(object->as_class ? object->as_class->name : NULL);
}

#endif
