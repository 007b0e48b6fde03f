#include "analysis/describe.h"

struct hprof_object hp_describe_ranked(const struct hprof_heap *heap,
                                       const struct hp_ranked *object)
{
    uint64_t id = hp_id(heap, object->node);
    bool is_class = object->type == heap->classes.count;
    bool is_reachable = object->retained != HPROF_ABSENT;
    return (struct hprof_object){.id = id,
                                 .cls = &hp_class_of_type(heap, object->type)->public,
                                 .as_class = is_class ? hprof_heap_class(heap, id) : NULL,
                                 .shallow = object->shallow,
                                 .retained = object->retained,
                                 .dominator = is_reachable ? hp_id(heap, object->dominator_node)
                                                           : HPROF_ABSENT};
}

struct hprof_object hp_describe_shallow(const struct hprof_heap *heap, uint32_t node)
{
    struct hp_ranked object = {.retained = HPROF_ABSENT,
                               .shallow = hp_shallow(heap, node),
                               .node = node,
                               .type = hp_node_type(heap, node)};
    return hp_describe_ranked(heap, &object);
}

struct hprof_object hp_describe(const struct hprof_heap *heap, uint32_t node)
{
    struct hp_tree tree = hp_tree(heap);
    if (!hp_is_reachable(&tree, node))
        return hp_describe_shallow(heap, node);
    struct hp_ranked object = hp_ranked_at(heap, node);
    return hp_describe_ranked(heap, &object);
}
