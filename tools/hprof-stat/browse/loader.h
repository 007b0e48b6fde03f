/*
 * Supplies the answers of views. It keeps the latest answer of each kind of view, and while the
 * user reads, it works ahead on the answers that a key may ask for next.
 */
#ifndef TOOLS_HPROF_STAT_BROWSE_LOADER_H
#define TOOLS_HPROF_STAT_BROWSE_LOADER_H

#include "hprof-stat/browse/view.h"

struct loader {
    struct call *call;
    struct buffer *message; /* It receives the reason for a failure. */
    /* This shows progress while the user waits, and returns false if the user asks to stop. */
    bool (*show_progress)(void *context, const char *text);
    void *context;
    struct buffer kept; /* An array of struct kept_answer. */
};

/* Returns an answer, which the caller releases, or NULL after a failure or an interruption. */
struct answer *loader_get(struct loader *loader, const struct request *request);
/* Loads more rows into a view. */
void loader_extend(struct loader *loader, struct view *view);
/* Takes in finished work and begins more, without waiting. Returns whether work is under way. */
bool loader_work_ahead(struct loader *loader, struct view *view, const struct buffer *marks);
/* Stops all work, after which the call's session may be used again. */
void loader_close(struct loader *loader);

#endif
