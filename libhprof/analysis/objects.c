/* Single objects, and those that retain most. */
#include "analysis/query.h"
#include "index/largest.h"
#include "index/root_edges.h"

static struct hprof_object describe(const struct hprof_heap *heap, const struct hp_ranked *object)
{
    uint64_t id = hp_id(heap, object->node);
    bool is_class = object->type == heap->classes.count;
    return (struct hprof_object){
        .id = id,
        .cls = &(is_class ? heap->classes.mirror : &heap->classes.items[object->type])->public,
        .as_class = is_class ? hprof_heap_class(heap, id) : NULL,
        .shallow = object->shallow,
        .retained = object->retained,
        .dominator =
            object->retained == HPROF_ABSENT ? HPROF_ABSENT : hp_id(heap, object->dominator_node)};
}

struct hprof_object hp_describe_preorder(const struct hprof_heap *heap, uint32_t place)
{
    struct hp_ranked object = hp_ranked_at(heap, place);
    return describe(heap, &object);
}

struct hprof_object hp_describe(const struct hprof_heap *heap, uint32_t node)
{
    uint32_t place = hp_tree(heap).preorder[node];
    return place ? hp_describe_preorder(heap, place)
                 : describe(heap, &(struct hp_ranked){HPROF_ABSENT, hp_shallow(heap, node), node,
                                                      .type = hp_node_type(heap, node)});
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
        if (hp_index_require(heap, &hp_dominators_part))
            hp_each_largest(heap, query->narrowed ? query->chosen : NULL, query->limit, list_object,
                            listing);
    } else if (hp_index_require(heap, &hp_largest_part)) {
        const struct hp_ranked *saved = hp_largest(heap)->items;
        uint64_t count = hp_min(query->limit, hp_largest(heap)->count);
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
    if (hp_query_node(heap, id, &node) && hp_index_require(heap, &hp_preorder_part)) {
        struct hprof_object object = hp_describe(heap, node);
        visit(context, &object);
    }
    return heap->error.status;
}

enum hprof_status hprof_heap_reachability(struct hprof_heap *heap,
                                          const struct hprof_reachability **out)
{
    hp_query_reset(heap);
    if (hp_index_require(heap, &hp_dominators_part))
        *out = hp_tree(heap).reachability;
    return heap->error.status;
}
