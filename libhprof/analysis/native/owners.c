/*
 * Finds who keeps the buffers alive. A buffer's owner is its nearest dominator of a class outside
 * the JDK, or else its topmost dominator.
 */
#include "analysis/native/pools.h"
#include "analysis/query.h"
#include "index/tree.h"
#include "model/vm_names.h"

/* The buffers of one kind whose owners are of one type. */
struct owner_group {
    struct hprof_buffer_owner row;
    uint32_t owner_type;
    uint32_t largest_owner; /* It is 0 for the buffers that are unreachable. */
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

/* Each class has two types, one for its class object and one for its instances. No owner is 0. */
static uint32_t owner_type(const struct hprof_heap *heap, uint32_t owner)
{
    if (!owner)
        return 0;
    return 2 * effective_class(heap, owner)->index + (hp_as_class(heap, owner) ? 1 : 2);
}

/* `cache` keeps the answer for each preorder number passed, so a long list is climbed only once. */
static uint32_t find_owner(const struct hprof_heap *heap, uint32_t *cache, uint32_t preorder)
{
    struct hp_tree tree = hp_tree(heap);
    uint32_t top = preorder;
    while (!cache[top] && tree.idom[top] && !is_application_object(heap, tree.node[top]))
        top = tree.idom[top];
    uint32_t owner = cache[top] ? cache[top] : top;
    for (; preorder != top; preorder = tree.idom[preorder])
        cache[preorder] = owner;
    return tree.node[owner];
}

static int compare_group_keys(const struct hp_pooled_buffer *a, const struct hp_pooled_buffer *b)
{
    int order = hp_order(a->buffer.kind, b->buffer.kind);
    return order ? order : hp_order(a->owner_type, b->owner_type);
}

static int compare_owners(const void *left, const void *right)
{
    const struct hp_pooled_buffer *a = left, *b = right;
    int order = compare_group_keys(a, b);
    return order ? order : hp_order(a->owner, b->owner);
}

static bool sort_by_owner(struct hprof_heap *heap, struct hp_buffer_pools *pools)
{
    if (!hp_index_require(heap, &hp_preorder_part))
        return false;
    struct hp_tree tree = hp_tree(heap);
    struct hp_array cache;
    if (!hp_heap_array(heap, &cache, tree.count, sizeof(uint32_t)))
        return false;
    for (uint64_t i = 0; i < pools->count; i++) {
        struct hp_pooled_buffer *pooled = &pools->buffers[i];
        uint32_t preorder = tree.preorder[hp_node(heap, pooled->buffer.id)];
        pooled->owner = preorder ? find_owner(heap, cache.data, preorder) : 0;
        pooled->owner_type = owner_type(heap, pooled->owner);
    }
    hp_array_free(&heap->store, &cache);
    hp_sort(pools->buffers, pools->count, sizeof *pools->buffers, compare_owners);
    return true;
}

/* Adds up the group that begins at `*next`, and moves that index past it. */
static struct owner_group next_group(const struct hp_buffer_pools *pools, uint64_t *next)
{
    const struct hp_pooled_buffer *first = &pools->buffers[*next];
    struct owner_group group = {.row.pool = &pools->rows[first->buffer.kind],
                                .owner_type = first->owner_type};
    uint64_t owner_bytes = 0;
    for (; *next < pools->count && !compare_group_keys(first, &pools->buffers[*next]); ++*next) {
        const struct hp_pooled_buffer *pooled = &pools->buffers[*next];
        if (pooled == first || pooled->owner != pooled[-1].owner) {
            owner_bytes = 0;
            group.row.owners += pooled->owner != 0;
        }
        owner_bytes += pooled->buffer.bytes;
        group.row.buffers++;
        group.row.bytes += pooled->buffer.bytes;
        if (pooled == first || owner_bytes > group.largest_bytes) {
            group.largest_owner = pooled->owner;
            group.largest_bytes = owner_bytes;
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
    return order ? order : hp_order(a->owner_type, b->owner_type);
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
        struct hprof_object largest;
        if (groups.items[i].largest_owner) {
            largest = hp_describe(heap, groups.items[i].largest_owner);
            row.largest = &largest;
        }
        if (!pools->has_sizes)
            row.bytes = HPROF_ABSENT;
        if (!visit(context, &row))
            break;
    }
    free(groups.items);
}

enum hprof_status hprof_heap_buffer_owners(struct hprof_heap *heap, hprof_buffer_owner_fn *visit,
                                           void *context)
{
    struct hp_buffer_pools pools;
    hp_query_reset(heap);
    if (hp_find_buffers(heap, &pools) && pools.count && sort_by_owner(heap, &pools))
        visit_groups(heap, &pools, visit, context);
    hp_buffer_pools_free(heap, &pools);
    return heap->error.status;
}
