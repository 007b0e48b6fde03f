#include "index/instances.h"

#include "model/pass.h"

struct instances {
    struct hp_array nodes; /* Each is a uint32_t. */
    struct hp_array end;   /* For each class index, a uint32_t says where its nodes end. */
};

struct classifying {
    const struct hprof_heap *heap;
    uint32_t *class_of;
};

static bool classify(void *context, const struct hp_object *object, unsigned worker,
                     struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct classifying *job = context;
    if (hp_is_first_record(job->heap, object))
        job->class_of[hp_ids_find(&job->heap->ids, object->id)] = object->cls->index;
    return true;
}

/* This is a counting sort. `end` holds each class's count, then its start, and at last its end. */
static void sort_by_class(const struct hprof_heap *heap, const uint32_t *class_of,
                          const struct instances *instances)
{
    uint32_t *end = instances->end.data, *nodes = instances->nodes.data;
    for (uint32_t node = 1; node < heap->ids.nodes; node++)
        end[class_of[node]]++;
    for (uint32_t i = 0, total = 0; i < heap->classes.count; i++) {
        total += end[i];
        end[i] = total - end[i];
    }
    for (uint32_t node = 1; node < heap->ids.nodes; node++)
        nodes[end[class_of[node]]++] = node;
}

static bool build_instances(struct hprof_heap *heap, void *self)
{
    struct instances *instances = self;
    if (!hp_index_require(heap, &hp_offsets_part))
        return false;
    if (!hp_heap_array(heap, &instances->end, heap->classes.count, sizeof(uint32_t)) ||
        !hp_heap_array(heap, &instances->nodes, heap->ids.nodes, sizeof(uint32_t)))
        return false;
    struct hp_array class_of;
    if (!hp_heap_array(heap, &class_of, heap->ids.nodes, sizeof(uint32_t)))
        return false;
    struct classifying job = {heap, class_of.data};
    bool ok = hp_each_object(heap, "grouping objects by class", NULL, classify, &job);
    if (ok)
        sort_by_class(heap, class_of.data, instances);
    hp_array_free(&heap->store, &class_of);
    return ok;
}

static const void *open_instances(struct hprof_heap *heap, void *self)
{
    return hp_index_require(heap, &hp_offsets_part) ? self : NULL;
}

const struct hp_part hp_instances_part = {.id = HP_PART_INSTANCES,
                                          .version = 1,
                                          .size = sizeof(struct instances),
                                          .columns = HP_COLUMNS(struct instances),
                                          .packed_columns = 1,
                                          .build = build_instances,
                                          .open = open_instances};

struct hp_node_list hp_instances_of(const struct hprof_heap *heap, const struct hp_class *cls)
{
    const struct instances *instances = hp_part_view(heap, HP_PART_INSTANCES);
    const uint32_t *end = instances->end.data;
    uint32_t begin = cls->index ? end[cls->index - 1] : 0;
    return (struct hp_node_list){(const uint32_t *)instances->nodes.data + begin,
                                 end[cls->index] - begin};
}
