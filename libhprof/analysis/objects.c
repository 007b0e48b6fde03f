/* Single objects, and those that retain most. */
#include "heap/index/largest.h"
#include "heap/index/roots.h"
#include "heap/query/query.h"

static struct hprof_object describe(const struct hprof_heap *heap, const struct hp_ranked *object)
{
    uint64_t id = hp_id(heap, object->node);
    bool is_class = object->shape_index == heap->class_count;
    return (struct hprof_object){
        .id = id,
        .cls = &(is_class ? heap->mirror_class : &heap->classes[object->shape_index])->public,
        .as_class = is_class ? hprof_heap_class(heap, id) : NULL,
        .shallow = object->shallow,
        .retained = object->retained,
        .dominator =
            object->retained == HPROF_ABSENT ? HPROF_ABSENT : hp_id(heap, object->dominator)};
}

struct hprof_object hp_describe_place(const struct hprof_heap *heap, uint32_t place)
{
    struct hp_ranked object = hp_rank_place(heap, place);
    return describe(heap, &object);
}

struct hprof_object hp_describe(const struct hprof_heap *heap, uint32_t node)
{
    uint32_t place = hp_tree(heap).place[node];
    return place ? hp_describe_place(heap, place)
                 : describe(heap, &(struct hp_ranked){HPROF_ABSENT, hp_shallow(heap, node), node,
                                                      .shape_index = hp_shape_index(heap, node)});
}

struct listing {
    const struct hprof_heap *heap;
    hprof_object_fn *visit;
    void *context;
};

static bool list_object(void *context, const struct hp_ranked *ranked)
{
    const struct listing *listing = context;
    struct hprof_object object = describe(listing->heap, ranked);
    return listing->visit(listing->context, &object);
}

static void list_largest(struct hprof_heap *heap, const struct hp_query *query,
                         struct listing *listing)
{
    /* Only the whole tree brings the news that roots were inferred. */
    if (query->narrowed || query->limit > HP_LARGEST_SAVED || hp_may_lack_roots(heap)) {
        if (hp_need(heap, HP_PART_TREE))
            hp_each_largest(heap, query->narrowed ? query->chosen : NULL, query->limit, list_object,
                            listing);
    } else if (hp_need(heap, HP_PART_LARGEST)) {
        const struct hp_ranked *saved = HP_COLUMN(heap, HP_LARGEST, struct hp_ranked);
        uint64_t count = hp_min(query->limit, HP_LENGTH(heap, HP_LARGEST, struct hp_ranked));
        for (uint64_t i = 0; i < count && list_object(listing, &saved[i]); i++)
            continue;
    }
}

enum hprof_status hprof_heap_objects(struct hprof_heap *heap, const struct hprof_query *given,
                                     hprof_object_fn *visit, void *context)
{
    struct hp_query query;
    if (hp_query_begin(heap, given, &query))
        list_largest(heap, &query, &(struct listing){heap, visit, context});
    return hp_query_end(heap, &query);
}

enum hprof_status hprof_heap_object(struct hprof_heap *heap, uint64_t id, hprof_object_fn *visit,
                                    void *context)
{
    uint32_t node;
    hp_query_reset(heap);
    if (hp_query_node(heap, id, &node) && hp_need(heap, HP_PART_PLACES)) {
        struct hprof_object object = hp_describe(heap, node);
        visit(context, &object);
    }
    return heap->error.status;
}

enum hprof_status hprof_heap_reachability(struct hprof_heap *heap,
                                          const struct hprof_reachability **out)
{
    hp_query_reset(heap);
    if (hp_need(heap, HP_PART_TREE))
        *out = HP_COLUMN(heap, HP_REACHABILITY, struct hprof_reachability);
    return heap->error.status;
}
