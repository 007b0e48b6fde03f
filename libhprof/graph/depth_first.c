#include "graph/depth_first.h"

#define BATCH 256
#define PROGRESS_STEP (1 << 18)
#define PREFETCH_DISTANCE 8
#define NEAR_NODES 256
#define HUB_SLOTS 1024

/* Edges wait here while the preorder numbers of their targets are being prefetched. */
struct batch {
    const uint32_t *preorder;
    struct hp_bucket *buckets;
    struct hp_edge_block *free_block;
    uint32_t source[BATCH], target[BATCH];
};

static void store_edges(struct batch *batch, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        uint32_t target = batch->preorder[batch->target[i]];
        struct hp_bucket *bucket = &batch->buckets[target >> HP_BUCKET_BITS];
        if (HP_UNLIKELY(!bucket->room)) {
            batch->free_block->previous = bucket->last;
            *bucket = (struct hp_bucket){batch->free_block++, HP_BLOCK_EDGES, bucket->blocks + 1};
        }
        uint32_t at = --bucket->room;
        bucket->last->source[at] = batch->source[i];
        bucket->last->target[at] = (uint16_t)target;
    }
}

/* This table finds a hub by its node. Where two share a slot, one counts as an ordinary node. */
struct hub_slot {
    uint32_t node, hub;
};

static void fill_hub_slots(const struct hp_dominators *job, struct hub_slot *slots)
{
    for (unsigned hub = 0; hub < job->hub_count; hub++)
        slots[job->hubs[hub] % HUB_SLOTS] = (struct hub_slot){job->hubs[hub], hub};
}

HP_INLINE bool is_near(uint32_t a, uint32_t b)
{
    return a - b + NEAR_NODES < 2 * NEAR_NODES;
}

/*
 * Returns the node's list. Objects that were allocated together lie together. To miss the cache
 * less, this prefetches the node's neighbours, and moves a near target to the front of the list.
 */
HP_INLINE const uint32_t *enter(const struct hp_graph *graph, uint32_t node)
{
    uint32_t *list = hp_graph_targets(graph, node);
    __builtin_prefetch(list + 32);
    __builtin_prefetch(list + 16);
    __builtin_prefetch(list - 16);
    __builtin_prefetch(graph->first + node + 16);
    __builtin_prefetch(graph->first + node - 16);
    for (unsigned i = 0; i < 4 && list[i]; i++) {
        uint32_t target = list[i];
        if (is_near(target, node)) {
            if (i) {
                list[i] = list[0];
                list[0] = target;
            }
            break;
        }
    }
    return list;
}

static bool walk(struct hp_dominators *job, const struct hp_graph graph, uint64_t *seen,
                 const uint32_t **stack)
{
    struct batch batch = {graph.first, job->buckets.data, .free_block = job->blocks.data};
    uint32_t *parent = job->idom.data;
    uint64_t *steps = job->steps.data, step = 0;
    uint32_t current = 0, reached = 1, depth = 0;
    unsigned waiting = 0, hub_count = job->hub_count;
    uint64_t *hub_sources = job->hub_sources.data;
    struct hub_slot hubs[HUB_SLOTS] = {0};
    fill_hub_slots(job, hubs);
    const uint32_t *next = hp_graph_targets(&graph, 0);
    hp_bit_set(seen, 0);
    graph.first[0] = 0;
    for (;;) {
        uint32_t node = *next++;
        if (!node) {
            if (!depth)
                break;
            step++;
            current = parent[current];
            next = stack[--depth];
            __builtin_prefetch(stack[depth > PREFETCH_DISTANCE ? depth - PREFETCH_DISTANCE : 0]);
        } else if (hp_bit(seen, node)) {
            __builtin_prefetch(&graph.first[node]);
            batch.source[waiting] = current;
            batch.target[waiting] = node;
            struct hub_slot slot = hubs[node % HUB_SLOTS];
            uint64_t is_hub = slot.node == node;
            hub_sources[hp_hub_word(hub_count, slot.hub, current)] |= is_hub << (current % 64);
            if ((waiting += !is_hub) == BATCH) {
                store_edges(&batch, waiting);
                waiting = 0;
            }
        } else {
            stack[depth++] = next;
            __builtin_prefetch(&graph.first[*next]);
            next = enter(&graph, node);
            hp_bit_set(seen, node);
            hp_bit_set(steps, step++);
            parent[reached] = current;
            graph.first[node] = current = reached++;
            if (HP_UNLIKELY(reached % PROGRESS_STEP == 0) &&
                !hp_work_advance(job->work, PROGRESS_STEP, job->work->error))
                return false;
        }
    }
    store_edges(&batch, waiting);
    job->reached = reached;
    hp_array_trim(job->store, &job->blocks,
                  (uint64_t)((char *)batch.free_block - (char *)job->blocks.data));
    return true;
}

static void clear_unseen(struct hp_graph *graph, const uint64_t *seen)
{
    for (uint64_t base = 0; base < graph->nodes; base += 64)
        for (uint64_t left = ~seen[base / 64]; left; left &= left - 1)
            if (base + (unsigned)__builtin_ctzll(left) < graph->nodes)
                graph->first[base + (unsigned)__builtin_ctzll(left)] = 0;
}

static bool make_arrays(struct hp_dominators *job, const struct hp_graph *graph)
{
    uint64_t nodes = graph->nodes, buckets = (nodes >> HP_BUCKET_BITS) + 1;
    uint64_t blocks = (graph->words + nodes) / HP_BLOCK_EDGES + buckets + 1;
    if (!hp_job_array(job, &job->steps, hp_bits_bytes(2 * nodes), 1))
        return false;
    if (!hp_job_array(job, &job->buckets, buckets, sizeof(struct hp_bucket)))
        return false;
    if (!hp_job_array(job, &job->hub_sources, hp_bits_bytes(nodes), hp_max(job->hub_count, 1)))
        return false;
    if (!hp_job_array(job, &job->idom, nodes, sizeof(uint32_t)))
        return false;
    return hp_job_array(job, &job->blocks, blocks, sizeof(struct hp_edge_block));
}

static bool number_nodes(struct hp_dominators *job, struct hp_graph *graph, uint64_t *seen,
                         hp_unseen_fn *gather_unseen)
{
    struct hp_array stack;
    if (!make_arrays(job, graph) || !hp_job_array(job, &stack, graph->nodes, sizeof(uint32_t *)))
        return false;
    bool ok = walk(job, *graph, seen, stack.data);
    hp_array_free(job->store, &stack);
    if (!ok || (gather_unseen && !gather_unseen(job, graph, seen)))
        return false;
    clear_unseen(graph, seen);
    for (unsigned hub = 0; hub < job->hub_count; hub++)
        job->hubs[hub] = graph->first[job->hubs[hub]];
    hp_array_trim(job->store, &job->idom,
                  job->reached * (uint64_t)sizeof(uint32_t) + job->weakly_reachable.bytes);
    return true;
}

bool hp_depth_first(struct hp_dominators *job, struct hp_graph *graph, hp_unseen_fn *gather_unseen)
{
    if (!hp_work_phase(job->work, "walking the graph", graph->nodes))
        return false;
    struct hp_array seen;
    if (!hp_job_array(job, &seen, hp_bits_bytes(graph->nodes), 1))
        return false;
    bool ok = number_nodes(job, graph, seen.data, gather_unseen);
    hp_array_free(job->store, &seen);
    return ok;
}
