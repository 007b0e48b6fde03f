/* Describes a single object, and lists the objects that retain most or the largest garbage. */
#include "analysis/query.h"
#include "index/top_k.h"
#include "model/roots.h"

struct object_visitor {
    const struct hprof_heap *heap;
    hprof_object_fn *visit;
    void *context;
};

static bool visit_ranked(void *context, const struct hp_ranked *ranked)
{
    const struct object_visitor *visitor = context;
    struct hprof_object object = hp_describe_ranked(visitor->heap, ranked);
    return visitor->visit(visitor->context, &object);
}

/* The saved list does not record that roots were inferred. Only the whole tree does. */
static bool saved_list_suffices(const struct hprof_heap *heap, const struct hp_query *query)
{
    return !query->narrowed && query->limit <= HP_LARGEST_SAVED && !hp_may_lack_roots(heap);
}

static void visit_saved_list(struct hprof_heap *heap, uint64_t limit,
                             struct object_visitor *visitor)
{
    if (!hp_index_require(heap, &hp_largest_part))
        return;
    const struct hp_largest *largest = hp_largest(heap);
    for (uint64_t i = 0; i < hp_min(limit, largest->count); i++)
        if (!visit_ranked(visitor, &largest->items[i]))
            return;
}

static void visit_unreachable(struct hprof_heap *heap, const struct hp_query *query,
                              const struct object_visitor *visitor)
{
    if (!hp_index_require(heap, &hp_dominators_part))
        return;
    const struct hp_tree tree = hp_tree(heap);
    uint64_t unreachable = heap->ids.nodes - tree.count;
    struct hp_top_k top;
    if (!unreachable || !hp_top_k_begin(heap, &top, query->limit, unreachable))
        return;
    for (uint32_t node = 1; node < heap->ids.nodes; node++)
        if (!hp_is_reachable(&tree, node) && query->chosen[hp_class_of(heap, node)->index])
            hp_top_k_offer(&top, (struct hp_candidate){hp_shallow(heap, node), .node = node});
    hp_top_k_sort(&top);
    for (uint64_t i = 0; i < top.count; i++) {
        struct hprof_object object = hp_describe(heap, top.items[i].node);
        if (!visitor->visit(visitor->context, &object))
            break;
    }
    hp_array_free(&heap->store, &top.array);
}

static void visit_largest(struct hprof_heap *heap, const struct hp_query *query,
                          struct object_visitor *visitor)
{
    if (query->unreachable)
        visit_unreachable(heap, query, visitor);
    else if (saved_list_suffices(heap, query))
        visit_saved_list(heap, query->limit, visitor);
    else if (hp_index_require(heap, &hp_dominators_part))
        hp_each_largest(heap, query->narrowed ? query->chosen : NULL, query->limit, visit_ranked,
                        visitor);
}

enum hprof_status hprof_heap_objects(struct hprof_heap *heap, const struct hprof_query *given,
                                     hprof_object_fn *visit, void *context)
{
    struct hp_query query;
    if (hp_query_begin(heap, given, &query))
        visit_largest(heap, &query, &(struct object_visitor){heap, visit, context});
    return hp_query_end(heap, &query);
}

enum hprof_status hprof_heap_object(struct hprof_heap *heap, uint64_t id, hprof_object_fn *visit,
                                    void *context)
{
    uint32_t node;
    hp_query_reset(heap);
    if (hp_query_node(heap, id, &node) && hp_index_require(heap, &hp_dominators_part)) {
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
