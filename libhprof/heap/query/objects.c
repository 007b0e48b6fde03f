/* Single objects, and those that retain most. */
#include "heap/query/query.h"

static struct hprof_object describe_unreachable(const struct hprof_heap *heap, uint32_t node)
{
    const struct hp_class *as_class = hp_as_class(heap, node);
    return (struct hprof_object){.id = hp_id(heap, node),
                                 .cls = &hp_class_of(heap, node)->public,
                                 .as_class = as_class ? &as_class->public : NULL,
                                 .shallow = hp_shallow(heap, node),
                                 .retained = HPROF_ABSENT,
                                 .dominator = HPROF_ABSENT};
}

struct hprof_object hp_describe_place(const struct hprof_heap *heap, uint32_t place)
{
    struct hp_tree tree = hp_tree(heap);
    struct hprof_object object = describe_unreachable(heap, tree.node[place]);
    object.retained = tree.retained[place];
    object.dominator = hp_id(heap, tree.node[tree.dominator[place]]);
    return object;
}

struct hprof_object hp_describe(const struct hprof_heap *heap, uint32_t node)
{
    uint32_t place = hp_tree(heap).place[node];
    return place ? hp_describe_place(heap, place) : describe_unreachable(heap, node);
}

struct candidate {
    uint64_t retained;
    uint32_t node, place;
};

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->retained != b->retained ? hp_order(b->retained, a->retained)
                                      : hp_order(a->node, b->node);
}

/* Gathers candidates, and drops the worse half whenever there is no more room. Returns how many. */
static uint64_t select_largest(const struct hprof_heap *heap, const struct hp_query *query,
                               struct candidate *best, uint64_t room)
{
    struct hp_tree tree = hp_tree(heap);
    struct candidate bar = {.node = UINT32_MAX};
    uint64_t count = 0;
    for (uint32_t place = 1; place < tree.places; place++) {
        if (HP_LIKELY(tree.retained[place] < bar.retained))
            continue;
        struct candidate next = {tree.retained[place], tree.node[place], place};
        if (compare_candidates(&next, &bar) > 0 ||
            (query->narrowed && !query->chosen[hp_class_of(heap, next.node)->index]))
            continue;
        best[count++] = next;
        if (count == room) {
            hp_sort(best, count, sizeof *best, compare_candidates);
            count = query->limit;
            bar = best[count - 1];
        }
    }
    hp_sort(best, count, sizeof *best, compare_candidates);
    return hp_min(count, query->limit);
}

static void visit_largest(struct hprof_heap *heap, const struct hp_query *query,
                          hprof_object_fn *visit, void *context)
{
    uint64_t places = hp_tree(heap).places;
    uint64_t room = hp_min(2 * hp_min(query->limit, places), places);
    struct hp_array list;
    if (!hp_make(heap, &list, room, sizeof(struct candidate)))
        return;
    struct candidate *best = list.data;
    uint64_t count = select_largest(heap, query, best, room);
    for (uint64_t i = 0; i < count; i++) {
        struct hprof_object object = hp_describe_place(heap, best[i].place);
        if (!visit(context, &object))
            break;
    }
    hp_array_free(&heap->store, &list);
}

enum hprof_status hprof_heap_objects(struct hprof_heap *heap, const struct hprof_query *given,
                                     hprof_object_fn *visit, void *context)
{
    struct hp_query query;
    if (hp_query_begin(heap, given, &query) && hp_need(heap, HP_PART_TREE))
        visit_largest(heap, &query, visit, context);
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
