/*
 * Finds who keeps the buffers alive. A buffer's owner is the one that every command uses. Its
 * *keeper* is the nearest object of a class outside the JDK on the path that gave it this owner, or
 * else the top of that path.
 */
#include "analysis/owners/owners.h"
#include "analysis/native/pools.h"
#include "analysis/query.h"
#include "model/vm_names.h"

/* The buffers of one kind and one owner whose keepers are of one type. */
struct owner_group {
    struct hprof_buffer_owner row;
    uint32_t owner, keeper_type;
    uint32_t largest_keeper; /* It is 0 for the buffers that are unreachable. */
    uint64_t largest_bytes;
};

/* A class object counts as the class that it stands for, and not as a java.lang.Class. */
static const struct hp_class *effective_class(const struct hprof_heap *heap, uint32_t node)
{
    const struct hp_class *as_class = hp_as_class(heap, node);
    return as_class ? as_class : hp_class_of(heap, node);
}

static bool is_application_object(const struct hprof_heap *heap, uint32_t node)
{
    const struct hp_class *cls = effective_class(heap, node);
    return !hp_is_of_jdk(cls->public.name) && !cls->public.element_type;
}

/* Each class has two types, one for its class object and one for its instances. No keeper is 0. */
static uint32_t keeper_type(const struct hprof_heap *heap, uint32_t keeper)
{
    if (!keeper)
        return 0;
    return 2 * effective_class(heap, keeper)->index + (hp_as_class(heap, keeper) ? 1 : 2);
}

/* `cache` keeps the answer for each node passed, so a long list is climbed only once. */
static uint32_t find_keeper(const struct hprof_heap *heap, uint32_t *cache, uint32_t node)
{
    const uint32_t *parent = hp_owners(heap)->parent;
    uint32_t top = node;
    while (!cache[top] && parent[top] && !is_application_object(heap, top))
        top = parent[top];
    uint32_t keeper = cache[top] ? cache[top] : top;
    for (; node != top; node = parent[node])
        cache[node] = keeper;
    return keeper;
}

static int compare_group_keys(const struct hp_pooled_buffer *a, const struct hp_pooled_buffer *b)
{
    int order = hp_order(a->buffer.kind, b->buffer.kind);
    order = order ? order : hp_order(a->owner, b->owner);
    return order ? order : hp_order(a->keeper_type, b->keeper_type);
}

static int compare_keepers(const void *left, const void *right)
{
    const struct hp_pooled_buffer *a = left, *b = right;
    int order = compare_group_keys(a, b);
    return order ? order : hp_order(a->keeper, b->keeper);
}

static bool sort_by_owner(struct hprof_heap *heap, struct hp_buffer_pools *pools)
{
    if (!hp_index_require(heap, &hp_dominators_part, &hp_owners_part))
        return false;
    struct hp_array cache;
    if (!hp_heap_array(heap, &cache, heap->ids.nodes, sizeof(uint32_t)))
        return false;
    for (uint64_t i = 0; i < pools->count; i++) {
        struct hp_pooled_buffer *pooled = &pools->buffers[i];
        uint32_t node = hp_node(heap, pooled->buffer.id);
        pooled->owner = node ? hp_owner_of(heap, node) : 0;
        pooled->keeper = pooled->owner ? find_keeper(heap, cache.data, node) : 0;
        pooled->keeper_type = keeper_type(heap, pooled->keeper);
    }
    hp_array_free(&heap->store, &cache);
    hp_sort(pools->buffers, pools->count, sizeof *pools->buffers, compare_keepers);
    return true;
}

/* Adds up the group that begins at `*next`, and moves that index past it. */
static struct owner_group next_group(const struct hp_buffer_pools *pools, uint64_t *next)
{
    const struct hp_pooled_buffer *first = &pools->buffers[*next];
    struct owner_group group = {.row.pool = &pools->rows[first->buffer.kind],
                                .owner = first->owner,
                                .keeper_type = first->keeper_type};
    uint64_t keeper_bytes = 0;
    for (; *next < pools->count && !compare_group_keys(first, &pools->buffers[*next]); ++*next) {
        const struct hp_pooled_buffer *pooled = &pools->buffers[*next];
        if (pooled == first || pooled->keeper != pooled[-1].keeper) {
            keeper_bytes = 0;
            group.row.owners += pooled->keeper != 0;
        }
        keeper_bytes += pooled->buffer.bytes;
        group.row.buffers++;
        group.row.bytes += pooled->buffer.bytes;
        if (pooled == first || keeper_bytes > group.largest_bytes) {
            group.largest_keeper = pooled->keeper;
            group.largest_bytes = keeper_bytes;
        }
    }
    return group;
}

static int compare_groups(const void *left, const void *right)
{
    const struct owner_group *a = left, *b = right;
    int order = hp_order(b->row.bytes, a->row.bytes);
    order = order ? order : hp_order(b->row.buffers, a->row.buffers);
    order = order ? order : hp_order(a->row.pool->kind, b->row.pool->kind);
    order = order ? order : hp_order(a->owner, b->owner);
    return order ? order : hp_order(a->keeper_type, b->keeper_type);
}

static void visit_groups(struct hprof_heap *heap, const struct hp_buffer_pools *pools,
                         hprof_buffer_owner_fn *visit, void *context)
{
    HP_LIST(struct owner_group) groups = {0};
    for (uint64_t next = 0; next < pools->count;) {
        if (!HP_PUSH(&groups, next_group(pools, &next))) {
            free(groups.items);
            (void)hp_no_memory(heap);
            return;
        }
    }
    HP_SORT(&groups, compare_groups);
    for (size_t i = 0; i < groups.count; i++) {
        struct hprof_buffer_owner row = groups.items[i].row;
        row.owner = hp_owner_name(heap, groups.items[i].owner);
        struct hprof_object largest;
        if (groups.items[i].largest_keeper) {
            largest = hp_describe(heap, groups.items[i].largest_keeper);
            row.largest = &largest;
        }
        if (!pools->has_sizes)
            row.bytes = HPROF_ABSENT;
        if (!visit(context, &row))
            break;
    }
    free(groups.items);
}

enum hprof_status hp_compute_buffer_owners(struct hprof_heap *heap, hprof_buffer_owner_fn *visit,
                                           void *context)
{
    struct hp_buffer_pools pools;
    hp_query_reset(heap);
    if (hp_find_buffers(heap, &pools) && pools.count && sort_by_owner(heap, &pools))
        visit_groups(heap, &pools, visit, context);
    hp_buffer_pools_free(heap, &pools);
    return heap->error.status;
}
