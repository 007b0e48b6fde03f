/*
 * The library states the cause of an error and its remedy in its own terms. This module adds the
 * option or command that applies the remedy. It decides from the error's status and from what the
 * tool was doing, and never from the text of the message.
 */
#ifndef TOOLS_COMMON_ADVICE_H
#define TOOLS_COMMON_ADVICE_H

#include <hprof/heap.h>

/* What the tool had asked of the library when the error occurred. */
enum activity {
    OPENING_READER,
    OPENING_HEAP,
    QUERYING_HEAP,
    SAVING_INDEX,
};

/*
 * Returns text to append to the error's message, which is empty if no option helps. `path` is the
 * dump that was being opened, and is NULL for the other activities.
 */
const char *advice_for_error(const struct hprof_error *error, enum activity activity,
                             const char *path);

/* Returns how to reach the file's other dumps, or NULL if it has none or the user chose one. */
const char *advice_for_other_dumps(const struct hprof_heap *heap,
                                   const struct hprof_heap_options *options);

/* Returns how to repair the defects that the library says rewriting repairs. */
const char *advice_for_defects(void);

#endif
