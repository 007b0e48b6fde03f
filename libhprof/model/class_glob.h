/* Selects classes by a name or a pattern, spelled as people type it. */
#ifndef HP_MODEL_CLASS_GLOB_H
#define HP_MODEL_CLASS_GLOB_H

#include "model/heap.h"

/*
 * Sets `selected`, which has an entry for each class index, by the rules that the `class_glob` of
 * struct hprof_query describes. Where nothing matches, it overwrites `error`, which may be null,
 * with the closest names.
 */
bool hp_select_classes(const struct hprof_heap *heap, const char *typed, bool *selected,
                       struct hprof_error *error);

#endif
