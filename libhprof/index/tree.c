#include "index/tree.h"

#include "graph/dominators.h"
#include "graph/forest.h"
#include "index/object_graph.h"
#include "model/class_table.h"
#include "model/pass.h"

/* ---- Dominators and retained sizes ---- */

struct dominators {
    struct hp_array reachability, reachable, held, idom, retained;
};

/* The solver's result is by preorder number, in which a dominator comes before what it dominates.
 */
struct renumbering {
    struct hprof_heap *heap;
    uint32_t *by_node; /* Each node has its preorder number here, and in the end its dominator. */
    uint64_t *reachable;
    const uint32_t *idom;
    uint32_t *node;
    struct hp_numbers retained;
};

static void list_nodes(void *context, uint32_t begin, uint32_t end)
{
    const struct renumbering job = *(struct renumbering *)context;
    for (uint32_t node = begin; node < end; node++) {
        if (!job.by_node[node])
            continue;
        job.node[job.by_node[node]] = node;
        hp_bit_set(job.reachable, node);
    }
}

static void look_up_dominators(void *context, uint32_t begin, uint32_t end)
{
    const struct renumbering job = *(struct renumbering *)context;
    const struct hp_node_table table = *hp_node_table(job.heap);
    for (uint32_t node = begin; node < end; node++) {
        uint32_t preorder = job.by_node[node];
        if (!preorder)
            continue;
        job.by_node[node] = job.node[job.idom[preorder]];
        hp_number_set(job.retained, node, hp_table_size(&table, node));
    }
}

/* A class object without a size is not in the histogram, so it is counted on neither side. */
static bool count_reachable(struct hprof_heap *heap, struct dominators *tree, uint64_t objects,
                            uint64_t bytes)
{
    HP_FOR_EACH_CLASS (cls, heap) {
        uint32_t node = cls->mirror_size ? 0 : hp_class_node(heap, cls);
        objects -=
            hp_bit(tree->reachable.data, node) && hp_node_type(heap, node) == heap->classes.count;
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
                         struct hp_dominators *solver)
{
    if (!hp_work_phase(&heap->work, "adding up retained sizes", 1))
        return false;
    if (!hp_heap_array(heap, &solver->spare, solver->reached, sizeof(uint32_t)) ||
        !hp_heap_node_set(heap, &tree->reachable) || !hp_heap_sizes(heap, &tree->retained))
        return false;
    struct renumbering job = {heap,
                              tree->idom.data,
                              tree->reachable.data,
                              solver->idom.data,
                              solver->spare.data,
                              hp_sizes_in(heap, &tree->retained)};
    hp_each_node_range(heap, list_nodes, &job);
    hp_each_node_range(heap, look_up_dominators, &job);
    for (uint32_t preorder = solver->reached; --preorder;) {
        uint32_t node = job.node[preorder];
        uint32_t upcoming = job.node[preorder > HP_LOOKAHEAD ? preorder - HP_LOOKAHEAD : 0];
        hp_number_prefetch(job.retained, upcoming);
        hp_number_add(job.retained, job.node[job.idom[preorder]], hp_number(job.retained, node));
    }
    uint64_t bytes = hp_number(job.retained, 0);
    hp_number_set(job.retained, 0, 0);
    return count_reachable(heap, tree, solver->reached - 1, bytes);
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

/* The walk numbers the nodes in place of their lists' positions, and the edges are then freed. */
static bool walk_own_graph(struct hprof_heap *heap, struct hp_dominators *job,
                           struct hp_array *preorder)
{
    struct hp_graph_columns columns = {0};
    bool ok = hp_build_graph(heap, &columns, false);
    if (ok) {
        struct hp_graph graph = hp_graph_in(heap, &columns);
        ok = hp_dominators_walk(job, &graph, graph.first);
    }
    *preorder = columns.first;
    columns.first = (struct hp_array){0};
    hp_graph_columns_free(heap, &columns);
    return ok;
}

static bool walk(struct hprof_heap *heap, struct hp_dominators *job, struct hp_array *preorder)
{
    if (heap->options.keep_graph && !hp_index_require(heap, &hp_object_graph_part))
        return false;
    if (!hp_object_graph(heap))
        return walk_own_graph(heap, job, preorder);
    return hp_heap_node_array(heap, preorder, sizeof(uint32_t)) &&
           hp_dominators_walk(job, hp_object_graph(heap), preorder->data);
}

static bool build_dominators(struct hprof_heap *heap, void *self)
{
    struct dominators *tree = self;
    struct hp_dominators job = {.store = &heap->store,
                                .work = &heap->work,
                                .prefer_strong = heap->options.edges == HPROF_EDGES_GC};
    list_hubs(heap, &job);
    bool ok = walk(heap, &job, &tree->idom) && hp_dominators_solve(&job, tree->idom.data) &&
              sum_retained(heap, tree, &job);
    tree->held = job.walked;
    job.walked = (struct hp_array){0};
    hp_dominators_free(&job);
    return ok;
}

struct opened_tree {
    struct dominators columns;
    struct hp_tree view;
};

static const void *open_dominators(struct hprof_heap *heap, void *self)
{
    struct opened_tree *tree = self;
    const struct dominators *columns = &tree->columns;
    tree->view = (struct hp_tree){.count = 1,
                                  .reachable = columns->reachable.data,
                                  .held = columns->held.data,
                                  .reachability = columns->reachability.data,
                                  .idom = columns->idom.data,
                                  .retained = hp_sizes_in(heap, &columns->retained)};
    for (uint64_t i = 0; i < HP_ARRAY_COUNT(columns->reachable, uint64_t); i++)
        tree->view.count += hp_popcount(tree->view.reachable[i]);
    return hp_index_require(heap, &hp_node_table_part) ? &tree->view : NULL;
}

const struct hp_part hp_dominators_part = {.id = HP_PART_DOMINATORS,
                                           .version = 2,
                                           .size = sizeof(struct opened_tree),
                                           .columns = HP_COLUMNS(struct dominators),
                                           .build = build_dominators,
                                           .open = open_dominators};

/* ---- Subtrees ---- */

struct subtrees {
    struct hp_array begin, end, order;
};

static void lay_out_subtrees(const struct hp_tree *tree, const uint32_t *top_down, uint32_t *begin,
                             uint32_t *end)
{
    /* `end` first counts the descendants, and then marks where the next child goes. */
    for (uint32_t i = tree->count; --i;)
        end[tree->idom[top_down[i]]] += end[top_down[i]] + 1;
    end[0] = 1;
    for (uint32_t i = 1; i < tree->count; i++) {
        uint32_t node = top_down[i];
        begin[node] = end[tree->idom[node]];
        end[tree->idom[node]] += end[node] + 1;
        end[node] = begin[node] + 1;
    }
}

static void invert_begin(void *context, uint32_t first, uint32_t end)
{
    const struct subtrees *subtrees = context;
    const uint32_t *begin = subtrees->begin.data;
    uint32_t *order = subtrees->order.data;
    for (uint32_t node = first; node < end; node++)
        if (begin[node])
            order[begin[node]] = node;
}

static bool build_subtrees(struct hprof_heap *heap, void *self)
{
    struct subtrees *subtrees = self;
    if (!hp_index_require(heap, &hp_dominators_part))
        return false;
    if (!hp_work_phase(&heap->work, "ordering the tree", 1))
        return false;
    struct hp_tree tree = hp_tree(heap);
    struct hp_array pending;
    if (!hp_heap_node_array(heap, &subtrees->begin, sizeof(uint32_t)) ||
        !hp_heap_node_array(heap, &subtrees->end, sizeof(uint32_t)) ||
        !hp_heap_array(heap, &subtrees->order, tree.count, sizeof(uint32_t)) ||
        !hp_heap_copy_node_set(heap, &pending, tree.reachable))
        return false;
    uint32_t *top_down = subtrees->order.data;
    hp_order_top_down(tree.idom, heap->ids.nodes, pending.data, top_down + 1);
    hp_array_free(&heap->store, &pending);
    lay_out_subtrees(&tree, top_down, subtrees->begin.data, subtrees->end.data);
    hp_each_node_range(heap, invert_begin, subtrees);
    return true;
}

static const void *open_subtrees(struct hprof_heap *heap, void *self)
{
    return hp_index_require(heap, &hp_dominators_part) ? self : NULL;
}

const struct hp_part hp_subtrees_part = {.id = HP_PART_SUBTREES,
                                         .version = 2,
                                         .size = sizeof(struct subtrees),
                                         .columns = HP_COLUMNS(struct subtrees),
                                         .build = build_subtrees,
                                         .open = open_subtrees};

struct hp_tree hp_tree(const struct hprof_heap *heap)
{
    struct hp_tree tree = *(const struct hp_tree *)hp_part_view(heap, HP_PART_DOMINATORS);
    /* Another thread may be completing this part. */
    const struct subtrees *subtrees =
        __atomic_load_n(&heap->index->views[HP_PART_SUBTREES], __ATOMIC_ACQUIRE);
    if (subtrees) {
        tree.begin = subtrees->begin.data;
        tree.end = subtrees->end.data;
        tree.order = subtrees->order.data;
    }
    return tree;
}
