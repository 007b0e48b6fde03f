/* Every node in this file is a preorder number. */
#include "graph/semi_nca.h"

#define BUCKET_SIZE (1u << HP_BUCKET_BITS)
#define PREFETCH_DISTANCE 16
/* Where more than one node in so many would have to climb, the dominators are searched for. */
#define NODES_PER_CLIMBER 8

/* The link-eval forest. `min_semi` is the lowest semidominator on the way up to `ancestor`. */
struct link {
    uint32_t ancestor, min_semi;
};

/* The nodes whose semidominator is not their parent, in descending order, while they fit. */
struct climbers {
    struct climber {
        uint32_t node, parent;
    } * items;
    uint64_t count, capacity;
};

struct sorted_edges {
    /* They are sorted by target, with PREFETCH_DISTANCE spare entries before them. */
    uint32_t *sources;
    uint64_t *end; /* This says where the sources of each target end. */
};

static uint32_t bucket_count(const struct hp_dominators *job)
{
    return ((job->reached - 1) >> HP_BUCKET_BITS) + 1;
}

static void sort_bucket(const struct hp_bucket *bucket, uint32_t targets, struct sorted_edges edges)
{
    memset(edges.end, 0, targets * sizeof *edges.end);
    uint32_t from = bucket->room;
    for (const struct hp_edge_block *block = bucket->last; block; block = block->previous, from = 0)
        for (uint32_t i = from; i < HP_BLOCK_EDGES; i++)
            edges.end[block->target[i]]++;
    uint64_t total = 0;
    for (uint32_t i = 0; i < targets; i++) {
        total += edges.end[i];
        edges.end[i] = total - edges.end[i];
    }
    from = bucket->room;
    for (const struct hp_edge_block *block = bucket->last; block; block = block->previous, from = 0)
        for (uint32_t i = from; i < HP_BLOCK_EDGES; i++)
            edges.sources[edges.end[block->target[i]]++] = block->source[i];
}

/* Returns the semidominator that an edge from `source` offers `target`, with path halving. */
HP_INLINE uint32_t evaluate(struct link *links, uint32_t source, uint32_t target)
{
    uint32_t min_semi = source;
    while (source > target) {
        struct link link = links[source];
        if (link.ancestor > target) {
            struct link next = links[link.ancestor];
            link = (struct link){next.ancestor,
                                 next.min_semi < link.min_semi ? next.min_semi : link.min_semi};
            links[source] = link;
        }
        min_semi = link.min_semi < min_semi ? link.min_semi : min_semi;
        source = link.ancestor;
    }
    return min_semi;
}

/* Returns the highest hub that is below `limit`, or 0. */
static uint32_t next_hub(const struct hp_dominators *job, uint64_t limit)
{
    uint32_t next = 0;
    for (unsigned hub = 0; hub < job->hub_count; hub++)
        if (job->hubs[hub] < limit && job->hubs[hub] > next)
            next = job->hubs[hub];
    return next;
}

static uint32_t evaluate_hub(const struct hp_dominators *job, uint32_t target, uint32_t semi)
{
    const uint64_t *sources = job->hub_sources.data;
    for (unsigned hub = 0; hub < job->hub_count; hub++) {
        for (uint32_t base = 0; job->hubs[hub] == target && base < job->reached && semi;
             base += 64) {
            uint64_t left = sources[hp_hub_word(job->hub_count, hub, base)];
            for (; left; left &= left - 1) {
                uint32_t offered =
                    evaluate(job->spare.data, base + (unsigned)__builtin_ctzll(left), target);
                semi = offered < semi ? offered : semi;
            }
        }
    }
    return semi;
}

static void solve_bucket(const struct hp_dominators *job, uint32_t base, uint32_t targets,
                         struct sorted_edges edges, struct climbers *climbers)
{
    uint32_t *parent_or_semi = job->idom.data, hub = next_hub(job, base + (uint64_t)targets);
    struct link *links = job->spare.data;
    const uint32_t *source = edges.sources + edges.end[targets - 1];
    for (uint32_t i = targets; i--;) {
        const uint32_t *first = edges.sources + (i ? edges.end[i - 1] : 0);
        uint32_t target = base + i, semi = parent_or_semi[target];
        for (; source > first && semi; source--) {
            __builtin_prefetch(&links[source[-PREFETCH_DISTANCE]]);
            uint32_t offered = evaluate(links, source[-1], target);
            semi = offered < semi ? offered : semi;
        }
        source = first;
        if (HP_UNLIKELY(target == hub)) {
            semi = evaluate_hub(job, target, semi);
            hub = next_hub(job, hub);
        }
        links[target] = (struct link){parent_or_semi[target], semi};
        if (semi != parent_or_semi[target] && climbers->count++ < climbers->capacity)
            climbers->items[climbers->count - 1] = (struct climber){target, parent_or_semi[target]};
        parent_or_semi[target] = semi;
    }
}

/* Compresses the paths within a finished bucket while it is in the cache, to save misses later. */
static void flatten_bucket(struct link *links, uint32_t base, uint32_t targets)
{
    for (struct link *link = links + base; link < links + base + targets; link++) {
        struct link next = *(link->ancestor >= base ? &links[link->ancestor] : link);
        *link = (struct link){next.ancestor,
                              next.min_semi < link->min_semi ? next.min_semi : link->min_semi};
    }
}

static bool solve_buckets(struct hp_dominators *job, struct climbers *climbers,
                          struct sorted_edges edges)
{
    const struct hp_bucket *buckets = job->buckets.data;
    for (uint32_t count = bucket_count(job); count--;) {
        uint32_t base = count << HP_BUCKET_BITS;
        uint32_t targets = (uint32_t)hp_min(BUCKET_SIZE, job->reached - base);
        sort_bucket(&buckets[count], targets, edges);
        solve_bucket(job, base, targets, edges, climbers);
        flatten_bucket(job->spare.data, base, targets);
        if (!hp_work_advance(job->work, targets, job->work->error))
            return false;
    }
    return true;
}

static bool find_semidominators(struct hp_dominators *job, struct climbers *climbers)
{
    const struct hp_bucket *buckets = job->buckets.data;
    uint64_t max_blocks = 0;
    for (uint32_t i = 0; i < bucket_count(job); i++)
        max_blocks = hp_max(max_blocks, buckets[i].blocks);
    if (!hp_job_array(job, &job->spare, HP_ARRAY_COUNT(job->idom, uint32_t), sizeof(struct link)))
        return false;
    hp_array_populate(&job->spare, job->work);
    struct hp_array sources = {0}, ends = {0};
    bool ok = hp_job_array(job, &ends, hp_min(BUCKET_SIZE, job->reached), sizeof(uint64_t)) &&
              hp_job_array(job, &sources, max_blocks * HP_BLOCK_EDGES + PREFETCH_DISTANCE,
                           sizeof(uint32_t));
    if (ok)
        ok = solve_buckets(
            job, climbers,
            (struct sorted_edges){(uint32_t *)sources.data + PREFETCH_DISTANCE, ends.data});
    hp_array_free(job->store, &sources);
    hp_array_free(job->store, &ends);
    hp_array_free(job->store, &job->blocks);
    hp_array_free(job->store, &job->hub_sources);
    return ok;
}

/*
 * This is the textbook's last step: it climbs the dominator tree from a node's parent until it is
 * at or above the semidominator. In most heaps few nodes need that. But it is quadratic on a queue
 * whose items are also in a list, so it gives up after linear work. Its results up to then stay
 * valid.
 */
static bool climb_to_dominators(const struct hp_dominators *job, const struct climbers *climbers)
{
    uint32_t *idom = job->idom.data, steps = job->reached;
    if (climbers->count > climbers->capacity)
        return false;
    for (uint64_t i = climbers->count; i--;) {
        uint32_t node = climbers->items[i].node, at = climbers->items[i].parent;
        for (; at > idom[node]; at = idom[at])
            if (!steps--)
                return false;
        idom[node] = at;
    }
    return true;
}

/* Finds the last entry of an ascending chain that is at most `node`. It is mostly near the end. */
HP_INLINE uint32_t last_at_most(const uint32_t *chain, uint32_t last, uint32_t node)
{
    uint64_t low = last, high = last;
    for (uint64_t step = 1; chain[low] > node; step *= 2) {
        high = low - 1;
        low = low > step ? low - step : 0;
    }
    while (low < high) {
        uint64_t middle = (low + high + 1) / 2;
        if (chain[middle] <= node)
            low = middle;
        else
            high = middle - 1;
    }
    return (uint32_t)low;
}

struct undo {
    uint32_t last, overwritten;
};

/*
 * This does the same for any graph. It replays the depth-first search with the dominators of the
 * current node in `chain`, where a binary search replaces the climb.
 */
static void search_for_dominators(const struct hp_dominators *job, uint32_t *chain,
                                  struct undo *undo)
{
    const uint64_t *steps = job->steps.data;
    uint32_t *idom = job->idom.data, last = 0, at;
    uint32_t far = 0; /* The next search often has the same result as this last one. */
    uint64_t step = 0;
    for (uint32_t node = 1; node < job->reached; node++) {
        while (!hp_bit(steps, step++)) {
            undo--;
            chain[last] = undo->overwritten;
            last = undo->last;
        }
        if (chain[last] <= idom[node])
            at = last;
        else if (far >= last || chain[far] > idom[node] || chain[far + 1] <= idom[node])
            at = far = last_at_most(chain, last, idom[node]);
        else
            at = far;
        idom[node] = chain[at];
        *undo++ = (struct undo){last, chain[at + 1]};
        last = at + 1;
        chain[last] = node;
    }
}

static bool find_dominators(struct hp_dominators *job, const struct climbers *climbers)
{
    if (climb_to_dominators(job, climbers))
        return true;
    struct hp_array chain;
    if (!hp_job_array(job, &chain, job->reached + 1ull, sizeof(uint32_t)))
        return false;
    search_for_dominators(job, chain.data, job->spare.data);
    hp_array_free(job->store, &chain);
    return true;
}

bool hp_semi_nca(struct hp_dominators *job)
{
    if (!hp_work_phase(job->work, "finding dominators", job->reached))
        return false;
    struct hp_array list;
    uint64_t capacity = job->reached / NODES_PER_CLIMBER;
    if (!hp_job_array(job, &list, capacity, sizeof(struct climber)))
        return false;
    struct climbers climbers = {list.data, .capacity = capacity};
    bool ok = find_semidominators(job, &climbers) && find_dominators(job, &climbers);
    hp_array_free(job->store, &list);
    hp_array_free(job->store, &job->spare);
    hp_array_free(job->store, &job->steps);
    return ok;
}
