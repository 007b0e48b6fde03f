/* What our own writer's metadata says of sizes. Like the rest of a dump, it may be nonsense. */
#ifndef HP_LOAD_SIZES_RECORDED_H
#define HP_LOAD_SIZES_RECORDED_H

#include "model/heap.h"

/* False where the file has no layout record, or one that is not sane. */
bool hp_recorded_layout(const struct hprof_heap *heap, struct hprof_vm_layout *vm);
/* HPROF_ABSENT where the file has none. */
uint64_t hp_recorded_size(const struct hp_class *cls, bool classic);
uint64_t hp_recorded_mirror_size(const struct hp_class *cls);
enum hprof_size_source hp_recorded_source(const struct hp_class *cls);
bool hp_has_classic_sizes(const struct hprof_heap *heap);

/* Takes the first number off a list such as "12,16". False at its end, or where `*list` is null. */
bool hp_take_number(const char **list, uint32_t *number);

#endif
