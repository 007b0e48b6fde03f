/* Finds classes in a heap, and reads what their CLASS_DUMP records hold. */
#ifndef HP_MODEL_CLASS_TABLE_H
#define HP_MODEL_CLASS_TABLE_H

#include "model/heap.h"

/* Where several classes have one name, a dumped one is preferred, and then the boot loader's. */
static inline unsigned hp_class_preference(const struct hp_class *cls)
{
    return (cls->record ? 2u : 0u) + !cls->public.loader_id;
}

/* Finds a class by its name in Java source. Returns null where there is none. */
struct hp_class *hp_class_named(const struct hprof_heap *heap, const char *name);

/* Returns the node of the class object, or 0 where the class has no CLASS_DUMP. */
static inline uint32_t hp_class_node(const struct hprof_heap *heap, const struct hp_class *cls)
{
    return cls->record ? hp_node(heap, cls->public.id) : 0;
}

/* Decodes the CLASS_DUMP. Where there is none, all of `record` is zero. */
void hp_class_record(const struct hprof_heap *heap, const struct hp_class *cls,
                     struct hprof_record *record);

/* Whether the class, which may be null, has this static field. The name must be ASCII. */
bool hp_class_static(const struct hprof_heap *heap, const struct hp_class *cls, const char *name,
                     struct hprof_member *member);

void hp_class_table_free(struct hp_class_table *classes);

#endif
