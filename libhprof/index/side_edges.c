#include "index/side_edges.h"

#include "index/object_graph.h"
#include "index/root_edges.h"
#include "model/pass.h"

/* The edges are grouped by their source's *block*, which is one word of a set. */
#define BLOCK_NODES 64

struct side_edges {
    struct hp_array class_nodes; /* For each type, a uint32_t is its objects' class edge, or 0. */
    struct hp_array direct;      /* This is the set of nodes that their dominator has an edge to. */
    struct hp_array starts;      /* For each block and one more, a uint64_t is its first edge. */
    struct hp_array targets;     /* Each edge has a uint32_t. */
    struct hp_array sources;     /* Each edge has a byte, which is its source within the block. */
};

static const struct side_edges *side_edges(const struct hprof_heap *heap)
{
    return hp_part_view(heap, HP_PART_SIDE_EDGES);
}

/* ---- Building ---- */

struct sifting {
    const struct hprof_heap *heap;
    const struct side_edges *part;
};

/* The first pass counts each block's edges, and the second lists them. */
HP_INLINE void sift(const struct sifting *job, uint32_t begin, uint32_t end, bool is_listing)
{
    const struct hp_graph graph = *hp_object_graph(job->heap);
    const struct hp_node_table table = *hp_node_table(job->heap);
    const uint32_t *idom = hp_tree(job->heap).idom, *class_nodes = job->part->class_nodes.data;
    uint64_t *starts = job->part->starts.data, at = is_listing ? starts[begin / BLOCK_NODES] : 0;
    uint32_t *targets = job->part->targets.data;
    uint8_t *sources = job->part->sources.data;
    for (uint32_t source = begin; source < end; source++) {
        uint32_t class_node = source ? class_nodes[hp_table_type(&table, source)] : 0;
        for (const uint32_t *to = hp_graph_targets(&graph, source); *to; to++) {
            if (*to == class_node)
                continue;
            if (idom[*to] == source) {
                if (is_listing)
                    hp_bit_set_shared(job->part->direct.data, *to);
            } else if (is_listing) {
                targets[at] = *to;
                sources[at++] = source % BLOCK_NODES;
            } else {
                starts[source / BLOCK_NODES + 1]++;
            }
        }
    }
}

static void count_edges(void *job, uint32_t begin, uint32_t end)
{
    sift(job, begin, end, false);
}

static void list_edges(void *job, uint32_t begin, uint32_t end)
{
    sift(job, begin, end, true);
}

static bool list_class_nodes(struct hprof_heap *heap, struct side_edges *part)
{
    if (!hp_heap_array(heap, &part->class_nodes, heap->classes.count + 1ull, sizeof(uint32_t)))
        return false;
    HP_FOR_EACH_CLASS (cls, heap)
        ((uint32_t *)part->class_nodes.data)[cls->index] = hp_class_edge(heap, cls);
    return true;
}

static bool build_side_edges(struct hprof_heap *heap, void *self)
{
    struct side_edges *part = self;
    if (!hp_index_require(heap, &hp_root_edges_part, &hp_object_graph_part, &hp_dominators_part))
        return false;
    uint64_t blocks = (heap->ids.nodes - 1) / BLOCK_NODES + 1;
    if (!hp_work_phase(&heap->work, "sifting references", 1) || !list_class_nodes(heap, part))
        return false;
    if (!hp_heap_node_set(heap, &part->direct) ||
        !hp_heap_array(heap, &part->starts, blocks + 1, sizeof(uint64_t)))
        return false;
    struct sifting job = {heap, part};
    hp_each_node_range(heap, count_edges, &job);
    uint64_t *starts = part->starts.data;
    for (uint64_t i = 0; i < blocks; i++)
        starts[i + 1] += starts[i];
    if (!hp_heap_array(heap, &part->targets, starts[blocks], sizeof(uint32_t)) ||
        !hp_heap_array(heap, &part->sources, starts[blocks], 1))
        return false;
    hp_each_node_range(heap, list_edges, &job);
    return true;
}

static const void *open_side_edges(struct hprof_heap *heap, void *self)
{
    return hp_index_require(heap, &hp_dominators_part) ? self : NULL;
}

const struct hp_part hp_side_edges_part = {.id = HP_PART_SIDE_EDGES,
                                           .version = 1,
                                           .size = sizeof(struct side_edges),
                                           .columns = HP_COLUMNS(struct side_edges),
                                           .build = build_side_edges,
                                           .open = open_side_edges};

/* ---- Asking ---- */

struct referrer_search {
    const struct hprof_heap *heap;
    uint32_t node;
    uint64_t *found;
};

static void mark_side_sources(void *context, uint32_t begin, uint32_t end)
{
    const struct referrer_search job = *(struct referrer_search *)context;
    const struct side_edges *part = side_edges(job.heap);
    const uint64_t *starts = part->starts.data;
    const uint32_t *targets = part->targets.data;
    const uint8_t *sources = part->sources.data;
    for (uint64_t block = begin / BLOCK_NODES; block * BLOCK_NODES < end; block++)
        for (uint64_t i = starts[block], last = starts[block + 1]; i < last; i++)
            if (HP_UNLIKELY(targets[i] == job.node))
                hp_bit_set(job.found, block * BLOCK_NODES + sources[i]);
}

static void mark_instances(void *context, uint32_t begin, uint32_t end)
{
    const struct referrer_search job = *(struct referrer_search *)context;
    const struct hp_node_table table = *hp_node_table(job.heap);
    const uint32_t *class_nodes = side_edges(job.heap)->class_nodes.data;
    for (uint32_t node = (uint32_t)hp_max(begin, 1); node < end; node++)
        if (class_nodes[hp_table_type(&table, node)] == job.node)
            hp_bit_set(job.found, node);
}

static bool has_class_edges(const struct hprof_heap *heap, uint32_t node)
{
    const uint32_t *class_nodes = side_edges(heap)->class_nodes.data;
    for (uint32_t i = 0; i < heap->classes.count; i++)
        if (class_nodes[i] == node)
            return true;
    return false;
}

bool hp_find_referrers(struct hprof_heap *heap, uint32_t node, struct hp_array *sources)
{
    if (!hp_heap_node_set(heap, sources))
        return false;
    struct referrer_search job = {heap, node, sources->data};
    hp_each_node_range(heap, mark_side_sources, &job);
    if (has_class_edges(heap, node))
        hp_each_node_range(heap, mark_instances, &job);
    if (hp_bit(side_edges(heap)->direct.data, node))
        hp_bit_set(job.found, hp_tree(heap).idom[node]);
    hp_bit_clear(job.found, 0);
    return true;
}

bool hp_is_root_target(const struct hprof_heap *heap, uint32_t node)
{
    return hp_bit(side_edges(heap)->direct.data, node) && !hp_tree(heap).idom[node];
}
