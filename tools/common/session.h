/* What lasts for one run of a tool, through all the commands that it calls. */
#ifndef TOOLS_COMMON_SESSION_H
#define TOOLS_COMMON_SESSION_H

#include "common/arguments.h"
#include "common/buffer.h"

#define MAX_DUMPS 2

struct open_dump {
    const char *path;
    struct hprof_heap *heap;
    struct hprof_reader *reader;
};

struct session {
    const struct tool *tool;
    const struct arguments *arguments; /* those that the user typed */
    struct hprof_heap_options options;
    struct hprof_vm_layout layout;
    struct open_dump dumps[MAX_DUMPS];
    const char *last_path;
    bool bad_options; /* the library refused them */
    struct buffer hint_purpose, hint_command, class_label;
};

enum exit_status session_run(struct session *session, const struct arguments *arguments,
                             struct output *output);
/* Hands each warning about the open dumps to `visit`. Returns whether one is damaged. */
bool session_warnings(const struct session *session, void (*visit)(void *, const char *),
                      void *context);
/* Prints the options that answer those warnings to standard error. */
void session_advise(const struct session *session);
void session_save_indexes(struct session *session);
void session_close(struct session *session);

#endif
