/*
 * The framework that both tools share.
 *
 * A tool is a list of commands, and a command is a static descriptor with a run() function
 * (command.h). tool_main() parses the command line against those descriptors (arguments.h), opens
 * a session that owns the dumps (session.h), and passes the command a `struct call` (call.h). The
 * command emits typed cells into tables (output.h), and a renderer prints them as text, CSV or
 * JSON (render.h). A command is one file of this form:
 *
 *     static enum exit_status run(struct call *call)
 *     {
 *         struct hprof_heap *heap = call_heap(call, 0);
 *         if (!heap)
 *             return EXIT_FAILED;
 *         output_table(call->output, &(struct table){.name = "classes", COLUMNS(columns)});
 *         struct hprof_query query = call_query(call);
 *         return call_check(heap, hprof_heap_classes(heap, &query, add_row, call->output));
 *     }
 *
 *     const struct command classes_command = {.name = "classes", .operands = "FILE", ...};
 *
 * After run() returns, the framework warns of any damage and turns EXIT_DONE into EXIT_DAMAGED. It
 * then finishes the output, saves the index and closes the dumps.
 *
 * The function that detects an error prints it (message.h), and its callers only pass the failure
 * on. Running out of memory is the exception, because it ends the process at once (memory.h).
 */
#ifndef TOOLS_COMMON_TOOL_H
#define TOOLS_COMMON_TOOL_H

#include "common/command.h"

/* Runs a tool and returns its exit status. This is all that main() does. */
int tool_main(const struct tool *tool, int argc, char **argv);

#endif
