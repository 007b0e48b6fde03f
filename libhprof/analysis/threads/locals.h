/* Lists a thread's thread locals. Each is named after a static field that holds its key. */
#ifndef HP_ANALYSIS_THREADS_LOCALS_H
#define HP_ANALYSIS_THREADS_LOCALS_H

#include "analysis/threads/row.h"
#include "model/object.h"

/* Finds the first static field that holds an object. It starts zeroed and fills on first use. */
struct hp_key_names {
    bool is_filled;
    struct hp_map by_id;
    struct hp_arena arena;
};

void hp_key_names_free(struct hp_key_names *names);

/* Links the thread locals that have a value to `*link`, with the most retained bytes first. */
bool hp_list_thread_locals(struct hp_thread_row_builder *builder, struct hp_key_names *names,
                           const struct hp_object *thread, const struct hprof_thread_local **link);

#endif
