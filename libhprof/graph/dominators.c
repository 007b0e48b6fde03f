#include "graph/fringe.h"

#define BUCKET_SIZE (1u << HP_BUCKET_BITS)
#define AHEAD 16

/* The forest of places that are done: `least` is the least semidominator below `ancestor`. */
struct link {
    uint32_t ancestor, least;
};

/* The places whose semidominator is not their parent, descending, as long as they are few. */
struct climbers {
    struct climber {
        uint32_t place, parent;
    } * items;
    uint64_t count, room;
};

struct sorted_edges {
    uint32_t *sources; /* by target, with AHEAD entries to spare before them */
    uint64_t *end;     /* for each target of the bucket */
};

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

/* The best semidominator that an edge from `source` offers `target`. Halves the path on its way. */
HP_INLINE uint32_t evaluate(struct link *links, uint32_t source, uint32_t target)
{
    uint32_t least = source;
    while (source > target) {
        struct link link = links[source];
        if (link.ancestor > target) {
            struct link above = links[link.ancestor];
            link =
                (struct link){above.ancestor, above.least < link.least ? above.least : link.least};
            links[source] = link;
        }
        least = link.least < least ? link.least : least;
        source = link.ancestor;
    }
    return least;
}

/* The highest place of a hub that is below `limit`, or 0. */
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
    uint32_t *above = job->above.data, hub = next_hub(job, base + (uint64_t)targets);
    struct link *links = job->spare.data;
    const uint32_t *source = edges.sources + edges.end[targets - 1];
    for (uint32_t i = targets; i--;) {
        const uint32_t *first = edges.sources + (i ? edges.end[i - 1] : 0);
        uint32_t target = base + i, semi = above[target];
        for (; source > first && semi; source--) {
            __builtin_prefetch(&links[source[-AHEAD]]);
            uint32_t offered = evaluate(links, source[-1], target);
            semi = offered < semi ? offered : semi;
        }
        source = first;
        if (HP_UNLIKELY(target == hub)) {
            semi = evaluate_hub(job, target, semi);
            hub = next_hub(job, hub);
        }
        links[target] = (struct link){above[target], semi};
        if (semi != above[target] && climbers->count++ < climbers->room)
            climbers->items[climbers->count - 1] = (struct climber){target, above[target]};
        above[target] = semi;
    }
}

/* While a finished bucket is in the cache, links all of it past itself: that spares misses later.
 */
static void flatten_bucket(struct link *links, uint32_t base, uint32_t targets)
{
    for (struct link *link = links + base; link < links + base + targets; link++) {
        struct link above = *(link->ancestor >= base ? &links[link->ancestor] : link);
        *link =
            (struct link){above.ancestor, above.least < link->least ? above.least : link->least};
    }
}

static bool find_semidominators(struct hp_dominators *job, struct climbers *climbers)
{
    const struct hp_bucket *buckets = job->buckets.data;
    uint32_t count = ((job->reached - 1) >> HP_BUCKET_BITS) + 1;
    uint64_t most_blocks = 0;
    for (uint32_t i = 0; i < count; i++)
        most_blocks = hp_max(most_blocks, buckets[i].blocks);
    struct hprof_error *error = job->work->error;
    struct hp_array sources = {0}, ends = {0};
    bool ok = hp_array_make(job->store, &ends, hp_min(BUCKET_SIZE, job->reached) * sizeof(uint64_t),
                            error) &&
              hp_array_make(job->store, &job->spare,
                            job->above.bytes / sizeof(uint32_t) * sizeof(struct link), error) &&
              hp_array_make(job->store, &sources,
                            (most_blocks * HP_BLOCK_EDGES + AHEAD) * sizeof(uint32_t), error);
    while (ok && count--) {
        struct sorted_edges edges = {(uint32_t *)sources.data + AHEAD, ends.data};
        uint32_t base = count << HP_BUCKET_BITS;
        uint32_t targets = (uint32_t)hp_min(BUCKET_SIZE, job->reached - base);
        sort_bucket(&buckets[count], targets, edges);
        solve_bucket(job, base, targets, edges, climbers);
        flatten_bucket(job->spare.data, base, targets);
        ok = hp_work_advance(job->work, targets, error);
    }
    hp_array_free(job->store, &sources);
    hp_array_free(job->store, &ends);
    hp_array_free(job->store, &job->blocks);
    hp_array_free(job->store, &job->hub_sources);
    return ok;
}

/*
 * The textbook's last step: a dominator is the first above the parent that does not pass the
 * semidominator. In most heaps few places need it, but it is quadratic on a queue whose items a
 * list holds too, so it gives up after linear work. What it has settled by then stays valid.
 */
static bool climb_to_dominators(const struct hp_dominators *job, const struct climbers *climbers)
{
    uint32_t *above = job->above.data, steps = job->reached;
    if (climbers->count > climbers->room)
        return false;
    for (uint64_t i = climbers->count; i--;) {
        uint32_t place = climbers->items[i].place, at = climbers->items[i].parent;
        for (; at > above[place]; at = above[at])
            if (!steps--)
                return false;
        above[place] = at;
    }
    return true;
}

/* The last of an ascending chain that is at most `place`. The answer is mostly near the end. */
HP_INLINE uint32_t last_at_most(const uint32_t *chain, uint32_t last, uint32_t place)
{
    uint64_t low = last, high = last;
    for (uint64_t step = 1; chain[low] > place; step *= 2) {
        high = low - 1;
        low = low > step ? low - step : 0;
    }
    while (low < high) {
        uint64_t middle = (low + high + 1) / 2;
        if (chain[middle] <= place)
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
 * The same for any graph: replays the walk with the dominators of the current place in `chain`,
 * where a search takes the place of the climb.
 */
static void search_for_dominators(const struct hp_dominators *job, uint32_t *chain,
                                  struct undo *undo)
{
    const uint64_t *steps = job->steps.data;
    uint32_t *above = job->above.data, last = 0, at;
    uint32_t far = 0; /* the result of the last search, which the next one often repeats */
    uint64_t step = 0;
    for (uint32_t place = 1; place < job->reached; place++) {
        while (!hp_bit(steps, step++)) {
            undo--;
            chain[last] = undo->overwritten;
            last = undo->last;
        }
        if (chain[last] <= above[place])
            at = last;
        else if (far >= last || chain[far] > above[place] || chain[far + 1] <= above[place])
            at = far = last_at_most(chain, last, above[place]);
        else
            at = far;
        above[place] = chain[at];
        *undo++ = (struct undo){last, chain[at + 1]};
        last = at + 1;
        chain[last] = place;
    }
}

bool hp_dominators_solve(struct hp_dominators *job, uint32_t *places)
{
    struct hprof_error *error = job->work->error;
    struct hp_array list = {0}, chain = {0};
    uint64_t room = job->reached / 8;
    bool ok = hp_work_phase(job->work, "finding dominators", job->reached) &&
              hp_array_make(job->store, &list, room * sizeof(struct climber), error);
    struct climbers climbers = {list.data, .room = room};
    ok = ok && find_semidominators(job, &climbers);
    if (ok && !climb_to_dominators(job, &climbers)) {
        ok = hp_array_make(job->store, &chain, (job->reached + 1ull) * sizeof(uint32_t), error);
        if (ok)
            search_for_dominators(job, chain.data, job->spare.data);
    }
    hp_array_free(job->store, &list);
    hp_array_free(job->store, &chain);
    return ok && hp_fringe_solve(job, places);
}

void hp_dominators_free(struct hp_dominators *job)
{
    struct hp_array *arrays[] = {&job->above,      &job->steps,       &job->buckets,
                                 &job->blocks,     &job->hub_sources, &job->spare,
                                 &job->weak_edges, &job->fringe,      &job->fringe_edges};
    for (size_t i = 0; i < HP_COUNT(arrays); i++)
        hp_array_free(job->store, arrays[i]);
}
