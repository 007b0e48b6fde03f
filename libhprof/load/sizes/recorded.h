/* Reads the sizes in the metadata of our own writer. It is as untrusted as the rest of a dump. */
#ifndef HP_LOAD_SIZES_RECORDED_H
#define HP_LOAD_SIZES_RECORDED_H

#include "load/sizes/sizes.h"

/* Returns false if the file has no layout record, or if the layout in it is not valid. */
bool hp_recorded_layout(const struct hprof_heap *heap, struct hprof_vm_layout *vm);
/* A rewritten dump keeps the evidence for its original's layout, so that a guess stays a guess. */
const char *hp_recorded_evidence(const struct hprof_heap *heap, enum hp_fact fact);

/* Whether the CLASS_DUMP records have HotSpot's packed lengths in place of real sizes. */
bool hp_has_classic_sizes(const struct hprof_heap *heap);
/* Returns HPROF_ABSENT if the file has no size for the class. */
uint64_t hp_recorded_size(const struct hp_class *cls, bool has_classic_sizes);
uint64_t hp_recorded_mirror_size(const struct hp_class *cls);
enum hprof_size_source hp_recorded_source(const struct hp_class *cls);

#endif
