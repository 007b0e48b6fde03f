/* A request is a command line of hprof-stat, and says which part of its answer to keep. */
#ifndef TOOLS_HPROF_STAT_BROWSE_REQUEST_H
#define TOOLS_HPROF_STAT_BROWSE_REQUEST_H

#include "common/call.h"
#include "hprof-stat/browse/answer.h"

#define FIRST_LIMIT 500

struct view_kind {
    const char *title;
    const char *command;
    const char *operand_option; /* The option that takes the operand, or NULL. */
    const char *fixed_option;
    const char *mark_option;      /* The option that takes each marked reference, or NULL. */
    const char *only, *ends_with; /* These select tables, as in struct selection. */
    bool follows_static_fields;   /* A row with such a reference leads to the field's value. */
    bool enters_same_kind; /* Enter on an object opens this kind of view, and not its fields. */
};

struct request {
    const struct view_kind *kind;
    uint64_t subject;      /* The object that the operand names, or 0. */
    struct buffer operand; /* It is empty if the command has none. */
    struct buffer marks;   /* The references that count as cleared. Each ends with a NUL. */
    struct buffer filter;
    uint64_t limit;
};

/* `operand` may be NULL. The marks are left out if that kind of view has no use for them. */
struct request request_create(const struct view_kind *kind, const char *operand,
                              const struct buffer *marks);
struct request request_copy(const struct request *request);
bool request_equals(const struct request *a, const struct request *b);
void request_free(struct request *request);

/* Runs the command on an open heap. If that fails, it reports why and returns NULL. */
struct answer *request_run(struct request *request, struct call *call);
/* Makes the command line the call's hint, and returns it. */
const char *request_command_line(struct request *request, struct call *call);

#endif
