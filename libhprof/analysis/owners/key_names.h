/* Names a ThreadLocal after the field that holds it: a static one, or else one of an instance. */
#ifndef HP_ANALYSIS_OWNERS_KEY_NAMES_H
#define HP_ANALYSIS_OWNERS_KEY_NAMES_H

#include "model/object.h"

/* It starts zeroed, and is filled on demand. */
struct hp_thread_local_names {
    struct hp_map by_node;
    struct hp_arena arena;
    bool has_statics, has_fields;
};

/*
 * Returns "Class.field", or "of Class" with the key's own class where no field holds it. It returns
 * null on failure. This needs hp_object_graph_part and hp_offsets_part.
 */
const char *hp_thread_local_name(struct hprof_heap *heap, struct hp_thread_local_names *names,
                                 const struct hp_object *key);
void hp_thread_local_names_free(struct hp_thread_local_names *names);

#endif
