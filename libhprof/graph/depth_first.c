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
        if (target == batch->source[i] + 1)
            continue; /* This repeats the tree's edge to a first child. */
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

/* Objects that were allocated together lie together, so this prefetches the node's neighbours. */
HP_INLINE const uint32_t *enter(const struct hp_graph *graph, uint32_t node, bool prefer_strong)
{
    const uint32_t *list = hp_graph_targets(graph, node);
    __builtin_prefetch(list + 32);
    __builtin_prefetch(list + 16);
    __builtin_prefetch(list - 16);
    __builtin_prefetch(graph->first + node + 16);
    __builtin_prefetch(graph->first + node - 16);
    return prefer_strong && HP_UNLIKELY(hp_bit(graph->weak, node)) ? list + 1 : list;
}

/*
 * Returns the target to try first. To miss the cache less, a near one goes before its turn, and
 * `*list` then stays where it is.
 */
HP_INLINE uint32_t first_target(const uint32_t **list, uint32_t node, const uint64_t *seen)
{
    const uint32_t *targets = *list;
    if (*targets && !is_near(*targets, node))
        for (unsigned i = 1; i < 4 && targets[i]; i++)
            if (is_near(targets[i], node) && !hp_bit(seen, targets[i]))
                return targets[i];
    return *(*list)++;
}

static bool walk(struct hp_dominators *job, const struct hp_graph graph, uint32_t *preorder,
                 uint64_t *seen, const uint32_t **stack)
{
    struct batch batch = {preorder, job->buckets.data, .free_block = job->blocks.data};
    uint32_t *parent = job->idom.data;
    uint64_t *steps = job->steps.data, step = 0;
    uint32_t current = 0, reached = 1, depth = 0;
    unsigned waiting = 0, hub_count = job->hub_count;
    uint64_t *hub_sources = job->hub_sources.data;
    const bool prefer_strong = job->prefer_strong;
    struct hub_slot hubs[HUB_SLOTS] = {0};
    fill_hub_slots(job, hubs);
    const uint32_t *next = hp_graph_targets(&graph, 0);
    hp_bit_set(seen, 0);
    preorder[0] = 0;
    for (uint32_t node = *next++; node || depth;) {
        if (!node) {
            step++;
            current = parent[current];
            next = stack[--depth];
            __builtin_prefetch(stack[depth > PREFETCH_DISTANCE ? depth - PREFETCH_DISTANCE : 0]);
            node = *next++;
        } else if (hp_bit(seen, node)) {
            __builtin_prefetch(&preorder[node]);
            batch.source[waiting] = current;
            batch.target[waiting] = node;
            struct hub_slot slot = hubs[node % HUB_SLOTS];
            uint64_t is_hub = slot.node == node;
            hub_sources[hp_hub_word(hub_count, slot.hub, current)] |= is_hub << (current % 64);
            if ((waiting += !is_hub) == BATCH) {
                store_edges(&batch, waiting);
                waiting = 0;
            }
            node = *next++;
        } else {
            stack[depth++] = next;
            __builtin_prefetch(&graph.first[*next]);
            next = enter(&graph, node, prefer_strong);
            hp_bit_set(seen, node);
            hp_bit_set(steps, step++);
            parent[reached] = current;
            preorder[node] = current = reached++;
            if (HP_UNLIKELY(reached % PROGRESS_STEP == 0) &&
                !hp_work_advance(job->work, PROGRESS_STEP, job->work->error))
                return false;
            node = first_target(&next, node, seen);
        }
    }
    store_edges(&batch, waiting);
    job->reached = reached;
    hp_array_trim(job->store, &job->blocks,
                  (uint64_t)((char *)batch.free_block - (char *)job->blocks.data));
    return true;
}

static void clear_unseen(uint32_t *preorder, uint32_t nodes, const uint64_t *seen)
{
    for (uint64_t base = 0; base < nodes; base += 64)
        for (uint64_t left = ~seen[base / 64]; left; left &= left - 1)
            if (base + (unsigned)__builtin_ctzll(left) < nodes)
                preorder[base + (unsigned)__builtin_ctzll(left)] = 0;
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
    hp_array_populate(&job->idom, job->work);
    return hp_job_array(job, &job->blocks, blocks, sizeof(struct hp_edge_block));
}

static bool number_nodes(struct hp_dominators *job, const struct hp_graph *graph,
                         uint32_t *preorder, uint64_t *seen, hp_unseen_fn *gather_unseen)
{
    struct hp_array stack;
    if (!make_arrays(job, graph) || !hp_job_array(job, &stack, graph->nodes, sizeof(uint32_t *)))
        return false;
    bool ok = walk(job, *graph, preorder, seen, stack.data);
    hp_array_free(job->store, &stack);
    if (!ok || (gather_unseen && !gather_unseen(job, graph, seen)))
        return false;
    clear_unseen(preorder, graph->nodes, seen);
    for (unsigned hub = 0; hub < job->hub_count; hub++)
        job->hubs[hub] = preorder[job->hubs[hub]];
    hp_array_trim(job->store, &job->idom,
                  job->reached * (uint64_t)sizeof(uint32_t) + job->weakly_reachable.bytes);
    return true;
}

bool hp_depth_first(struct hp_dominators *job, const struct hp_graph *graph, uint32_t *preorder,
                    hp_unseen_fn *gather_unseen)
{
    if (!hp_work_phase(job->work, "walking the graph", graph->nodes))
        return false;
    return hp_job_array(job, &job->walked, hp_bits_bytes(graph->nodes), 1) &&
           number_nodes(job, graph, preorder, job->walked.data, gather_unseen);
}
