/*
 * Merges the shortest paths to all objects of some classes into one tree. It marks the nodes on
 * those paths, and then walks down from the root and folds each marked node into a row (fold.h).
 */
#include "analysis/paths/merged.h"

#include "analysis/fold.h"
#include "base/system.h"
#include "index/object_graph.h"
#include "java/runtime_objects.h"

#include <stdio.h>

#define BATCH_SIZE 64
/* The searches for array indexes may together read so many times the size of the heap. */
#define SEARCH_BUDGET_FACTOR 4
/* A row's variant has the kind of edge in its low bits, and a discriminator above them. */
#define EDGE_KIND_BITS 4

/* A node that has its row, but whose children do not have theirs yet. */
struct pending_node {
    uint32_t node, row;
    bool is_namespace;
};

struct path_subtree {
    uint32_t chosen;           /* The paths to so many chosen objects pass the node. */
    uint32_t pending_children; /* So many children have not been added to `chosen` yet. */
};

struct merge_query {
    struct hprof_heap *heap;
    struct hp_query query;
    const struct hp_step_builder *builder;
    struct hp_paths paths;
    struct hp_fold fold;

    struct hp_array unassigned;   /* This is the set of nodes on a path that have no row yet. */
    struct hp_array has_children; /* This is the set of nodes from which a path goes on. */
    struct hp_array stack;        /* It holds `height` items of struct pending_node. */
    uint64_t height;
    struct pending_node parent; /* The children of this node are being assigned to rows. */

    bool *has_one_edge_name; /* It caches the function of that name for each node type. */
    struct hp_map numbers;   /* It gives small numbers to the ids of names and of named roots. */
    uint64_t searched_bytes;
    struct hp_array subtrees; /* It has a struct path_subtree for each node, once weigh() ran. */
};

static void mark_paths(struct merge_query *job)
{
    const struct hprof_heap *heap = job->heap;
    for (uint32_t node = 1; node < heap->ids.nodes; node++) {
        if (!job->query.chosen[hp_class_of(heap, node)->index] ||
            job->paths.parent[node] == HP_UNREACHED)
            continue;
        for (uint32_t at = node; at && !hp_bit(job->unassigned.data, at);
             at = job->paths.parent[at]) {
            hp_bit_set(job->unassigned.data, at);
            hp_bit_set(job->has_children.data, job->paths.parent[at]);
        }
    }
}

static bool is_on_path(const struct merge_query *job, uint32_t node)
{
    return hp_bit(job->has_children.data, node) ||
           (job->query.chosen[hp_class_of(job->heap, node)->index] &&
            hp_parent(job->heap, node) != HP_UNREACHED);
}

/* Each walk goes up from a leaf for as long as it completes a node, so this takes linear time. */
static void count_subtrees(const struct merge_query *job, struct path_subtree *subtrees)
{
    const struct hprof_heap *heap = job->heap;
    for (uint32_t node = 1; node < heap->ids.nodes; node++) {
        if (!is_on_path(job, node))
            continue;
        subtrees[node].chosen = job->query.chosen[hp_class_of(heap, node)->index];
        subtrees[hp_parent(heap, node)].pending_children++;
    }
    for (uint32_t leaf = 1; leaf < heap->ids.nodes; leaf++) {
        if (hp_bit(job->has_children.data, leaf) || !subtrees[leaf].chosen)
            continue;
        for (uint32_t at = leaf; at && !subtrees[at].pending_children; at = hp_parent(heap, at)) {
            subtrees[hp_parent(heap, at)].chosen += subtrees[at].chosen;
            subtrees[hp_parent(heap, at)].pending_children--;
        }
    }
}

static uint64_t weigh(void *context, uint32_t node)
{
    struct merge_query *job = context;
    if (!job->subtrees.data) {
        if (!hp_heap_array(job->heap, &job->subtrees, job->heap->ids.nodes,
                           sizeof(struct path_subtree)))
            return UINT64_MAX;
        count_subtrees(job, job->subtrees.data);
    }
    return ((const struct path_subtree *)job->subtrees.data)[node].chosen;
}

static bool is_unassigned_child(const struct merge_query *job, uint32_t node)
{
    return hp_bit(job->unassigned.data, node) && job->paths.parent[node] == job->parent.node;
}

static bool add_child(struct merge_query *job, uint32_t node, enum hprof_via_kind kind,
                      uint64_t discriminator, bool is_namespace)
{
    const struct hp_class *cls = hp_class_of(job->heap, node);
    uint32_t index = hp_fold_child(&job->fold, job->parent.row, hp_fold_kind(job->heap, node),
                                   (uint32_t)discriminator << EDGE_KIND_BITS | kind, node,
                                   !hp_is_container(cls));
    if (!index)
        return false;
    struct hp_fold_row *row = &job->fold.rows.items[index];
    if (!row->count++)
        row->sample = node;
    row->weight += job->query.chosen[cls->index];
    ((uint64_t *)job->unassigned.data)[node / 64] &= ~(1ull << node % 64);
    if (hp_bit(job->has_children.data, node))
        ((struct pending_node *)job->stack.data)[job->height++] =
            (struct pending_node){node, index, is_namespace};
    return true;
}

/* Returns the same small number for the same id each time, or 0 on failure. */
static uint64_t number_of(struct merge_query *job, uint64_t id)
{
    uint64_t number = hp_map_get(&job->numbers, id);
    if (number)
        return number;
    if (hp_map_put(&job->numbers, id, job->numbers.count + 1))
        return job->numbers.count;
    hp_no_memory(job->heap);
    return 0;
}

/* Each field, static, attribute and variable gets its own row. Elements and entries share one. */
static bool add_by_edge(struct merge_query *job, const struct hp_edge *edge)
{
    uint32_t node = hp_node(job->heap, edge->target);
    if (!is_unassigned_child(job, node) || (edge->weak && hp_bit(job->paths.held, node)))
        return true;
    bool is_variable = edge->kind == HPROF_VIA_VALUE && job->parent.is_namespace;
    uint64_t discriminator = 0;
    if (edge->kind == HPROF_VIA_FIELD || edge->kind == HPROF_VIA_STATIC) {
        discriminator = edge->index;
    } else if (edge->kind == HPROF_VIA_ATTRIBUTE || is_variable) {
        discriminator = number_of(job, edge->name_id);
        if (!discriminator)
            return false;
    }
    bool is_namespace = edge->field && hp_is_namespace_field(edge->field->public.name);
    return add_child(job, node, edge->kind, discriminator, is_namespace);
}

static bool add_by_named_edges(struct merge_query *job, const struct hp_object *object)
{
    struct hp_edge_cursor edges;
    hp_edges_begin(&edges, job->heap, object);
    for (struct hp_edge edge; hp_edges_next(&edges, &edge);) {
        bool is_named = edge.declarer || edge.kind == HPROF_VIA_ATTRIBUTE;
        if (is_named && !add_by_edge(job, &edge))
            return false;
    }
    return true;
}

/* The key of an entry is held back until its value has been added. */
static bool add_by_all_edges(struct merge_query *job, const struct hp_object *object)
{
    struct hp_edge key = {0};
    struct hp_edge_cursor edges;
    hp_edges_begin(&edges, job->heap, object);
    for (struct hp_edge edge; hp_edges_next(&edges, &edge);) {
        if (key.target && (edge.kind != HPROF_VIA_VALUE || edge.index != key.index)) {
            if (!add_by_edge(job, &key))
                return false;
            key.target = 0;
        }
        if (edge.kind == HPROF_VIA_KEY)
            key = edge;
        else if (!add_by_edge(job, &edge))
            return false;
    }
    return !key.target || add_by_edge(job, &key);
}

/*
 * A child gets the row of the first edge to it, so the edges that a programmer would name go first.
 * The cursor yields fields first anyway, but not statics or attributes.
 */
static bool add_by_record(struct merge_query *job, uint32_t node)
{
    struct hp_object object;
    if (!hp_object_of(job->heap, node, &object))
        return true;
    bool has_late_names = object.as_class || object.extras.tails[HP_EXTRA_ATTRIBUTES].count;
    if (has_late_names && !add_by_named_edges(job, &object))
        return false;
    return add_by_all_edges(job, &object);
}

/* Roots of one kind share a row, except that a named root with children gets its own. */
static bool add_by_root(struct merge_query *job, uint32_t node)
{
    const struct hprof_root *root = hp_root_between(&job->builder->roots, job->parent.node, node);
    if (!root)
        return add_child(job, node, HPROF_VIA_ROOT, 0, false);
    bool is_named = root->kind == HPROF_ROOT_JNI_GLOBAL && hp_is_named(job->heap, node);
    if (!is_named || !hp_bit(job->has_children.data, node))
        return add_child(job, node, HPROF_VIA_ROOT, root->kind, false);
    /* The number is doubled to keep it apart from HPROF_ROOT_JNI_GLOBAL, which is 1. */
    uint64_t number = number_of(job, root->id);
    return number && add_child(job, node, HPROF_VIA_ROOT, 2 * number, false);
}

/* Whether all edges of an instance have the same name, so that its record need not be read. */
static bool has_one_edge_name(const struct hp_class *cls)
{
    unsigned references = 0;
    struct hp_field_cursor fields = hp_fields_of(cls);
    for (struct hp_slot slot; references < 2 && hp_fields_next(&fields, &slot);)
        references += slot.type == HPROF_TYPE_OBJECT;
    return cls->public.element_type || (references < 2 && !cls->extras);
}

static bool reads_record(const struct merge_query *job, uint32_t node)
{
    return node && !job->has_one_edge_name[hp_node_type(job->heap, node)];
}

static bool add_children(struct merge_query *job, const struct hp_graph *graph)
{
    uint32_t node = job->parent.node;
    bool has_root_edges = !node || hp_is_thread_node(&job->builder->threads, node);
    bool by_record = reads_record(job, node) || (node && has_root_edges);
    if (by_record && !add_by_record(job, node))
        return false;
    if (by_record && !has_root_edges)
        return true;
    for (const uint32_t *target = hp_graph_targets(graph, node); *target; target++) {
        if (!is_unassigned_child(job, *target))
            continue;
        bool ok = has_root_edges ? add_by_root(job, *target)
                                 : add_child(job, *target, HPROF_VIA_ELEMENT, 0, false);
        if (!ok)
            return false;
    }
    return true;
}

/* Takes several nodes off the stack at once, so that their cache misses overlap. */
static bool add_batch(struct merge_query *job, const struct hp_graph *graph)
{
    struct pending_node batch[BATCH_SIZE];
    size_t count = hp_min(job->height, BATCH_SIZE);
    job->height -= count;
    memcpy(batch, (struct pending_node *)job->stack.data + job->height, count * sizeof *batch);
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(reads_record(job, batch[i].node)
                               ? (const void *)hp_near_record(job->heap, batch[i].node)
                               : hp_graph_targets(graph, batch[i].node));
    for (size_t i = 0; i < count; i++) {
        job->parent = batch[i];
        if (!add_children(job, graph))
            return false;
    }
    return true;
}

static bool allocate(struct merge_query *job)
{
    struct hprof_heap *heap = job->heap;
    if (!hp_heap_node_set(heap, &job->unassigned))
        return false;
    if (!hp_heap_node_set(heap, &job->has_children))
        return false;
    if (!hp_heap_array(heap, &job->stack, heap->ids.nodes, sizeof(struct pending_node)))
        return false;
    job->has_one_edge_name = hp_calloc(heap->classes.count + 1ull, sizeof(bool));
    if (!job->has_one_edge_name)
        return hp_no_memory(heap);
    /* The top row is not visited, so it does not count towards the caller's limit. */
    uint64_t limit = job->query.limit == UINT64_MAX ? UINT64_MAX : job->query.limit + 1;
    return hp_fold_begin(heap, (struct hp_fold_options){UINT64_MAX, limit, weigh, job}, &job->fold);
}

static bool fold_paths(struct merge_query *job)
{
    const struct hp_graph graph = *hp_object_graph(job->heap);
    mark_paths(job);
    *(struct pending_node *)job->stack.data = (struct pending_node){0}; /* This is the root. */
    job->height = 1;
    while (job->height)
        if (!add_batch(job, &graph))
            return false;
    return true;
}

static bool build_rows(struct merge_query *job)
{
    struct hprof_heap *heap = job->heap;
    if (!allocate(job))
        return false;
    HP_FOR_EACH_CLASS (cls, heap)
        job->has_one_edge_name[cls->index] = cls->objects && has_one_edge_name(cls);
    if (!fold_paths(job))
        return false;
    if (hp_fold_needs_recount(&job->fold) && !fold_paths(job))
        return false;
    return hp_fold_select(&job->fold);
}

/* Removes from a step whatever is true only of the row's sample. */
static void generalize(struct hp_step *step)
{
    enum hprof_via_kind kind = step->public.kind;
    step->public.label = step->public.thread = step->public.frame = NULL;
    if (kind == HPROF_VIA_ROOT)
        snprintf(step->edge_name, sizeof step->edge_name, "%s root",
                 hprof_root_kind_name(step->public.root));
    else if (kind == HPROF_VIA_ELEMENT || kind == HPROF_VIA_VALUE)
        step->public.via = "[*]";
}

/* Many rows may lie below one long array, so the search for their indexes has a budget. */
static bool name_edge(struct merge_query *job, struct hp_step *step)
{
    uint32_t source = job->paths.parent[step->node];
    struct hp_object array;
    bool is_array = hp_object_of(job->heap, source, &array) && array.cls->public.element_type;
    if (is_array && array.cls->public.id != step->object.id) {
        job->searched_bytes += array.length;
        if (job->searched_bytes > SEARCH_BUDGET_FACTOR * job->heap->file.heap_bytes)
            return hp_step_set_edge(job->builder, &array,
                                    &(struct hp_edge){.kind = HPROF_VIA_ELEMENT}, true, step);
    }
    return hp_step_set_source(job->builder, source, step);
}

static void visit_rows(struct merge_query *job, hprof_step_fn *visit, void *context)
{
    for (uint32_t index = hp_fold_next(&job->fold, 0); index;
         index = hp_fold_next(&job->fold, index)) {
        const struct hp_fold_row *row = &job->fold.rows.items[index];
        struct hp_step step;
        /* Such a row is a link of a chain, whose objects are counted in a row above it. */
        if (!row->total)
            continue;
        hp_step_begin(job->builder, row->sample, &step);
        if (!name_edge(job, &step))
            return;
        if (row->count > 1)
            generalize(&step);
        step.public.depth = row->depth - 1;
        step.public.objects = row->count;
        step.public.count = row->total;
        if (!visit(context, &step.public))
            return;
    }
}

void hp_visit_merged_paths(const struct hp_step_builder *builder, const struct hp_paths *paths,
                           const struct hp_query *query, hprof_step_fn *visit, void *context)
{
    struct hprof_heap *heap = builder->heap;
    struct merge_query job = {heap, *query, builder, .paths = *paths};
    if (build_rows(&job))
        visit_rows(&job, visit, context);
    hp_array_free(&heap->store, &job.unassigned);
    hp_array_free(&heap->store, &job.has_children);
    hp_array_free(&heap->store, &job.stack);
    hp_array_free(&heap->store, &job.subtrees);
    free(job.has_one_edge_name);
    hp_map_free(&job.numbers);
    hp_fold_end(&job.fold);
}

enum hprof_status hp_compute_merged_paths(struct hprof_heap *heap, const struct hprof_query *given,
                                          hprof_step_fn *visit, void *context)
{
    struct hp_query query;
    struct hp_step_builder builder = {0};
    bool is_ready = hp_query_begin(heap, given, &query) &&
                    hp_index_require(heap, HP_STEP_PARTS, &hp_paths_part, &hp_object_graph_part);
    if (is_ready && hp_step_builder_open(heap, query.no_values, &builder))
        hp_visit_merged_paths(&builder, hp_paths(heap), &query, visit, context);
    hp_step_builder_close(&builder);
    return hp_query_end(heap, &query);
}
