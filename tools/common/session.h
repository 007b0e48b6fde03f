/*
 * A session holds the state that lasts for one run of a tool, across all the commands that it
 * calls.
 */
#ifndef TOOLS_COMMON_SESSION_H
#define TOOLS_COMMON_SESSION_H

#include <hprof/heap.h>

#include "common/arguments.h"
#include "common/buffer.h"

struct open_dump {
    const char *path;
    struct hprof_heap *heap;
    struct hprof_reader *reader;
    struct buffer archive_damage; /* A warning about the archive that held the dump, if any. */
};

struct session {
    const struct tool *tool;
    const struct arguments *arguments; /* The arguments that the user typed. */
    struct hprof_heap_options options;
    struct hprof_vm_layout layout;
    struct open_dump dumps[MAX_OPERANDS];
    size_t dump_count;
    /* These are about the dumps that were closed early. Each warning ends with a NUL. */
    struct buffer earlier_warnings;
    bool earlier_damage;
    const char *last_path;
    bool bad_options; /* The library rejected the options, which makes the failure a usage error. */
    bool operand_unread; /* The dump failed call_id(), so the failure is not a usage error. */
    struct buffer hint_purpose, hint_command, class_label;
};

/* Passes each warning about the dumps to `visit`. Returns whether a dump is damaged. */
bool session_warnings(const struct session *session, void (*visit)(void *, const char *),
                      void *context);
/* Prints the options that answer those warnings to standard error. */
void session_advise(const struct session *session);
void session_save_indexes(struct session *session);
/* Saves a dump's index and closes it. Its warnings are kept for session_warnings(). */
void session_close_dump(struct session *session, struct open_dump *dump);
void session_close(struct session *session);

#endif
