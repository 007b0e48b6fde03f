#include "analysis/leaks/accumulation.h"

#include "analysis/leaks/chains.h"
#include "analysis/leaks/root_groups.h"
#include "analysis/paths/step.h"
#include "index/object_graph.h"
#include "java/collection.h"
#include "java/runtime_objects.h"

/* A node merely wraps its heaviest child if less than a tenth of its weight lies elsewhere. */
#define WRAPPER_SHARE_DIVISOR 10

struct descent {
    const struct hp_owner_tree *owners;
    uint64_t min_suspect_bytes;
    struct hp_points *points;
    /* These heavy nodes are yet to be examined. They own disjoint bytes, so they always fit. */
    struct hp_chain_cursor stack[HP_MAX_POINTS];
    unsigned height;
};

/* Returns false for a node that is on the stack already, as the graph may list an edge twice. */
static bool push(struct descent *job, struct hp_chain_cursor cursor)
{
    for (unsigned i = 0; i < job->height; i++)
        if (job->stack[i].node == cursor.node)
            return false;
    if (job->height < HP_COUNT(job->stack))
        job->stack[job->height++] = cursor;
    return true;
}

/*
 * A loader's list of classes is never an accumulation point, because its classes have nothing in
 * common. A class that owns its loader is not in such a list, but is what keeps the loader alive.
 */
static bool is_in_class_list(const struct hp_owner_tree *owners, uint32_t node)
{
    const struct hp_class *cls = hp_as_class(owners->heap, node);
    return cls && owners->owner[hp_node(owners->heap, cls->public.loader_id)] != node;
}

/* The same goes for a table of variables. */
static bool is_namespace(const struct hp_owner_tree *owners, uint32_t node)
{
    const struct hprof_heap *heap = owners->heap;
    struct hp_object owner;
    struct hp_edge edge;
    if (!hp_class_of(heap, node)->extras)
        return false;
    if (!hp_find_edge_from(heap, owners->owner[node], hp_id(heap, node), &owner, &edge))
        return false;
    return edge.field && hp_is_namespace_field(edge.field->public.name);
}

/* Whether the node's weight is spread over children that are alike. */
static bool has_wide_fanout(const struct hp_owner_tree *owners, uint32_t node)
{
    const struct hprof_heap *heap = owners->heap;
    const struct hp_class *cls = hp_class_of(heap, node);
    uint32_t child = hp_heaviest_child(owners, node);
    uint64_t weight = hp_weight(owners, node);
    if (!child || hp_weight(owners, child) > weight - weight / WRAPPER_SHARE_DIVISOR)
        return false;
    /* A linked collection is entered from both ends, which splits its weight in two. */
    if (!hp_is_container(cls) && hp_is_collection(cls))
        return true;
    if (hp_weight(owners, child) > weight / 2 || is_in_class_list(owners, child))
        return false;
    if (!hp_is_container(cls) && hp_node_type(heap, child) != hp_node_type(heap, node))
        return false;
    return !is_namespace(owners, node);
}

/* Pushes the heavy children. Returns the weight that is left without them and without classes. */
static uint64_t push_heavy_children(struct descent *job, struct hp_chain_cursor parent)
{
    const struct hp_owner_tree *owners = job->owners;
    const struct hp_graph *graph = hp_object_graph(owners->heap);
    uint64_t remaining = hp_weight(owners, parent.node);
    uint32_t heaviest = hp_heaviest_child(owners, parent.node);
    for (const uint32_t *target = hp_graph_targets(graph, parent.node); *target; target++) {
        struct hp_chain_cursor child = {.node = *target};
        if (owners->owner[child.node] != parent.node)
            continue;
        if (child.node == heaviest)
            child.checked_until = parent.checked_until;
        bool is_heavy = hp_weight(owners, child.node) >= job->min_suspect_bytes;
        if (is_heavy ? push(job, child) : is_in_class_list(owners, child.node))
            remaining -= hp_min(remaining, hp_weight(owners, child.node));
    }
    return remaining;
}

static void examine(struct descent *job, struct hp_chain_cursor cursor)
{
    const struct hp_owner_tree *owners = job->owners;
    if (hp_starts_chain(owners, &cursor)) {
        hp_points_add(job->points, (struct hp_point){.node = hp_chain_head(owners, cursor.node)});
        return;
    }
    if (has_wide_fanout(owners, cursor.node)) {
        hp_points_add(job->points, (struct hp_point){.node = cursor.node});
        return;
    }
    if (push_heavy_children(job, cursor) < job->min_suspect_bytes)
        return;
    bool is_scattered = !hp_is_container(hp_class_of(owners->heap, cursor.node));
    hp_points_add(job->points, (struct hp_point){cursor.node, .is_scattered = is_scattered});
}

bool hp_find_accumulation_points(const struct hp_owner_tree *owners,
                                 const struct hp_thread_table *threads,
                                 const struct hp_leak_threshold *threshold,
                                 struct hp_points *points)
{
    struct hprof_heap *heap = owners->heap;
    if (!hp_heap_array(heap, &points->label_array, heap->ids.nodes, sizeof *points->label))
        return false;
    points->label = points->label_array.data;

    struct hp_heavy_roots roots;
    if (!hp_find_root_groups(owners, threads, threshold, points, &roots))
        return false;
    struct descent job = {owners, threshold->min_suspect_bytes, .points = points};
    for (unsigned i = 0; i < roots.count; i++)
        push(&job, (struct hp_chain_cursor){.node = roots.nodes[i]});
    while (job.height)
        examine(&job, job.stack[--job.height]);
    return true;
}
