/* A view is a command line, the answer that it gave, and the user's place in that answer. */
#ifndef TOOLS_HPROF_STAT_BROWSE_VIEW_H
#define TOOLS_HPROF_STAT_BROWSE_VIEW_H

#include "common/call.h"
#include "hprof-stat/browse/lines.h"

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

struct view {
    struct view *parent;
    const struct view_kind *kind;
    uint64_t subject;      /* The object that the view is about, or 0. */
    struct buffer operand; /* It is empty if the command has none. */
    struct buffer marks;   /* The references that count as cleared. Each ends with a NUL. */
    struct buffer filter;
    uint64_t limit;

    struct answer answer;
    struct lines lines;
    size_t cursor; /* The index of the selected item. */
    size_t top;    /* The index of the first visible line. */
};

/* `operand` may be NULL. The view has no answer yet. */
struct view *view_create(const struct view_kind *kind, const char *operand,
                         const struct buffer *marks);
void view_free(struct view *view);

/* Runs the command. If that fails or is interrupted, it reports why and keeps the old answer. */
bool view_load(struct view *view, struct call *call);
/* Makes the view's command line the call's hint, and returns it. */
const char *view_command_line(struct view *view, struct call *call);

/* Returns the selected item, or NULL if there is none. */
const struct item *view_selected(const struct view *view);
/* Returns the index of the selected item's first line. */
size_t view_cursor_line(const struct view *view);
/* Moves by lines. If that reaches the end of a list that has more rows, it loads them. */
void view_move(struct view *view, struct call *call, ptrdiff_t distance, size_t page);

#endif
