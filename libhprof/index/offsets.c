#include "index/offsets.h"

#include "model/pass.h"

struct offsets {
    struct hp_array by_node;
};

struct locating {
    const struct hp_ids *ids;
    uint64_t *offsets;
};

static bool locate(void *context, const struct hp_object *object, unsigned worker,
                   struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct locating *job = context;
    uint64_t *offset = &job->offsets[hp_ids_find(job->ids, object->id)];
    if (!job->ids->has_duplicates || !*offset)
        *offset = object->offset;
    return true;
}

static bool build_offsets(struct hprof_heap *heap, void *self)
{
    struct offsets *offsets = self;
    if (!hp_heap_array(heap, &offsets->by_node, heap->ids.nodes, sizeof(uint64_t)))
        return false;
    return hp_each_object(heap, "locating objects", NULL, locate,
                          &(struct locating){&heap->ids, offsets->by_node.data});
}

static const void *open_offsets(struct hprof_heap *heap, void *self)
{
    (void)heap;
    return ((struct offsets *)self)->by_node.data;
}

const struct hp_part hp_offsets_part = {.id = HP_PART_OFFSETS,
                                        .version = 1,
                                        .size = sizeof(struct offsets),
                                        .columns = HP_COLUMNS(struct offsets),
                                        .build = build_offsets,
                                        .open = open_offsets};

bool hp_object_of(const struct hprof_heap *heap, uint32_t node, struct hp_object *object)
{
    return node && hp_object_at(heap, hp_offsets(heap)[node], object);
}

bool hp_object_with_id(const struct hprof_heap *heap, uint64_t id, struct hp_object *object)
{
    return hp_object_of(heap, hp_node(heap, id), object);
}

bool hp_object_follow_slot(const struct hprof_heap *heap, const struct hp_object *object,
                           struct hp_slot slot, struct hp_object *target)
{
    uint64_t id;
    if (slot.type != HPROF_TYPE_OBJECT || !hp_object_read(heap, object, slot, &id))
        return false;
    return hp_object_with_id(heap, id, target);
}

bool hp_object_follow(const struct hprof_heap *heap, const struct hp_object *object,
                      const char *name, struct hp_object *target)
{
    return hp_object_follow_slot(heap, object, hp_class_slot(object->cls, NULL, name), target);
}
