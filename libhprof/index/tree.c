#include "index/tree.h"

#include "graph/dominators.h"
#include "model/class_table.h"

#define NODES_PER_TASK (1 << 18)

/* ---- Inverting a numbering, on all threads ---- */

struct inversion {
    const struct hprof_heap *heap;
    uint64_t count;
    const uint32_t *from; /* An entry of 0 stands for none. */
    uint32_t *to;
    uint64_t *sizes; /* Unless it is null, `from` is by node, and this receives their sizes. */
};

static bool invert_task(void *context, uint64_t task, unsigned worker, struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct inversion job = *(struct inversion *)context;
    uint64_t end = hp_min(job.count, (task + 1) * NODES_PER_TASK);
    for (uint64_t i = task * NODES_PER_TASK; i < end; i++) {
        uint32_t at = job.from[i];
        if (!at)
            continue;
        job.to[at] = (uint32_t)i;
        if (job.sizes)
            job.sizes[at] = hp_shallow(job.heap, (uint32_t)i);
    }
    return true;
}

static bool invert(struct hprof_heap *heap, struct inversion job)
{
    job.heap = heap;
    return hp_work_run(&heap->work, job.count / NODES_PER_TASK + 1, invert_task, &job);
}

/* ---- Dominators and retained sizes ---- */

struct dominators {
    struct hp_array reachability, node, idom, retained;
};

/* A class object without a size is not in the histogram, so it is counted on neither side. */
static bool count_reachable(struct hprof_heap *heap, struct dominators *tree,
                            const uint32_t *preorder)
{
    uint64_t objects = HP_ARRAY_COUNT(tree->node, uint32_t) - 1;
    uint64_t bytes = *(const uint64_t *)tree->retained.data;
    HP_FOR_EACH_CLASS (cls, heap) {
        uint32_t node = cls->mirror_size ? 0 : hp_class_node(heap, cls);
        objects -= node && preorder[node] && hp_node_type(heap, node) == heap->classes.count;
    }
    if (!hp_heap_array(heap, &tree->reachability, 1, sizeof(struct hprof_reachability)))
        return false;
    const struct hp_link_totals *totals = hp_node_table(heap)->totals;
    *(struct hprof_reachability *)tree->reachability.data =
        (struct hprof_reachability){.reachable_objects = objects,
                                    .reachable_bytes = bytes,
                                    .unreachable_objects = heap->summary.objects - objects,
                                    .unreachable_bytes = heap->summary.bytes - bytes,
                                    .dangling_references = totals->dangling_references,
                                    .dangling_roots = totals->dangling_roots};
    return true;
}

static bool sum_retained(struct hprof_heap *heap, struct dominators *tree,
                         struct hp_dominators *job, const uint32_t *preorder)
{
    tree->idom = job->idom;
    tree->retained = job->spare;
    job->idom = job->spare = (struct hp_array){0};
    const uint32_t *idom = tree->idom.data;
    uint64_t *retained = tree->retained.data;
    if (!hp_work_phase(&heap->work, "adding up retained sizes", 1))
        return false;
    if (!hp_heap_array(heap, &tree->node, job->reached, sizeof(uint32_t)))
        return false;
    struct inversion to_nodes = {
        .count = heap->ids.nodes, .from = preorder, .to = tree->node.data, .sizes = retained};
    if (!invert(heap, to_nodes))
        return false;
    retained[0] = 0;
    for (uint32_t at = job->reached; --at;)
        retained[idom[at]] += retained[at];
    return count_reachable(heap, tree, preorder);
}

/* Each object has an edge to its class, so the commonest classes are the graph's hubs. */
static void list_hubs(const struct hprof_heap *heap, struct hp_dominators *job)
{
    HP_FOR_EACH_CLASS (cls, heap) {
        uint32_t node = cls->objects > heap->ids.nodes / HP_MAX_HUBS ? hp_class_node(heap, cls) : 0;
        if (node && job->hub_count < HP_MAX_HUBS)
            job->hubs[job->hub_count++] = node;
    }
}

/* The walk destroys its graph, so this links one of its own, and frees the edges in time. */
static bool solve(struct hprof_heap *heap, struct dominators *tree, struct hp_dominators *job,
                  struct hp_graph_columns *columns)
{
    if (!hp_build_graph(heap, columns))
        return false;
    struct hp_graph graph = hp_graph_in(heap, columns);
    if (!hp_dominators_walk(job, &graph))
        return false;
    hp_array_free(&heap->store, &columns->pool);
    hp_array_free(&heap->store, &columns->weak);
    uint32_t *preorder = columns->first.data;
    return hp_dominators_solve(job, preorder) && sum_retained(heap, tree, job, preorder);
}

static bool build_dominators(struct hprof_heap *heap, void *self)
{
    struct hp_graph_columns columns = {0};
    struct hp_dominators job = {.store = &heap->store,
                                .work = &heap->work,
                                .prefer_strong = heap->options.edges == HPROF_EDGES_GC};
    list_hubs(heap, &job);
    bool ok = solve(heap, self, &job, &columns);
    hp_graph_columns_free(heap, &columns);
    hp_dominators_free(&job);
    return ok;
}

static const void *open_dominators(struct hprof_heap *heap, void *self)
{
    return hp_index_require(heap, &hp_node_table_part) ? self : NULL;
}

const struct hp_part hp_dominators_part = {.id = HP_PART_DOMINATORS,
                                           .version = 1,
                                           .size = sizeof(struct dominators),
                                           .columns = HP_COLUMNS(struct dominators),
                                           .build = build_dominators,
                                           .open = open_dominators};

/* ---- The parts that are derived from the tree ---- */

struct preorder {
    struct hp_array by_node;
};

struct subtrees {
    struct hp_array begin, end, order;
};

static const void *open_with_tree(struct hprof_heap *heap, void *self)
{
    return hp_index_require(heap, &hp_dominators_part) ? self : NULL;
}

static bool build_preorder(struct hprof_heap *heap, void *self)
{
    struct hp_array *by_node = &((struct preorder *)self)->by_node;
    if (!hp_index_require(heap, &hp_dominators_part))
        return false;
    if (!hp_heap_array(heap, by_node, heap->ids.nodes, sizeof(uint32_t)))
        return false;
    struct hp_tree tree = hp_tree(heap);
    return invert(heap,
                  (struct inversion){.count = tree.count, .from = tree.node, .to = by_node->data});
}

const struct hp_part hp_preorder_part = {.id = HP_PART_PREORDER,
                                         .version = 1,
                                         .size = sizeof(struct preorder),
                                         .columns = HP_COLUMNS(struct preorder),
                                         .build = build_preorder,
                                         .open = open_with_tree};

static void lay_out_subtrees(const struct hp_tree *tree, uint32_t *begin, uint32_t *end)
{
    /* `end` first counts the descendants, and then marks where the next child goes. */
    for (uint32_t at = tree->count; --at;)
        end[tree->idom[at]] += end[at] + 1;
    end[0] = 1;
    for (uint32_t at = 1; at < tree->count; at++) {
        begin[at] = end[tree->idom[at]];
        end[tree->idom[at]] += end[at] + 1;
        end[at] = begin[at] + 1;
    }
}

static bool build_subtrees(struct hprof_heap *heap, void *self)
{
    struct subtrees *subtrees = self;
    if (!hp_index_require(heap, &hp_dominators_part))
        return false;
    if (!hp_work_phase(&heap->work, "ordering the tree", 1))
        return false;
    struct hp_tree tree = hp_tree(heap);
    if (!hp_heap_array(heap, &subtrees->begin, tree.count, sizeof(uint32_t)) ||
        !hp_heap_array(heap, &subtrees->end, tree.count, sizeof(uint32_t)) ||
        !hp_heap_array(heap, &subtrees->order, tree.count, sizeof(uint32_t)))
        return false;
    lay_out_subtrees(&tree, subtrees->begin.data, subtrees->end.data);
    struct inversion to_order = {
        .count = tree.count, .from = subtrees->begin.data, .to = subtrees->order.data};
    return invert(heap, to_order);
}

const struct hp_part hp_subtrees_part = {.id = HP_PART_SUBTREES,
                                         .version = 1,
                                         .size = sizeof(struct subtrees),
                                         .columns = HP_COLUMNS(struct subtrees),
                                         .build = build_subtrees,
                                         .open = open_with_tree};

/* Another thread may be completing one of the optional parts. */
static const void *optional_view(const struct hprof_heap *heap, enum hp_part_id id)
{
    return __atomic_load_n(&heap->index->views[id], __ATOMIC_ACQUIRE);
}

struct hp_tree hp_tree(const struct hprof_heap *heap)
{
    const struct dominators *dominators = hp_part_view(heap, HP_PART_DOMINATORS);
    const struct preorder *preorder = optional_view(heap, HP_PART_PREORDER);
    const struct subtrees *subtrees = optional_view(heap, HP_PART_SUBTREES);
    struct hp_tree tree = {.count = (uint32_t)HP_ARRAY_COUNT(dominators->node, uint32_t),
                           .node = dominators->node.data,
                           .idom = dominators->idom.data,
                           .retained = dominators->retained.data,
                           .reachability = dominators->reachability.data};
    if (preorder)
        tree.preorder = preorder->by_node.data;
    if (subtrees) {
        tree.begin = subtrees->begin.data;
        tree.end = subtrees->end.data;
        tree.order = subtrees->order.data;
    }
    return tree;
}
