/* Who keeps the buffers alive. */
#include "analysis/native/buffers.h"
#include "index/tree.h"
#include "model/vm_names.h"

struct group {
    struct hprof_buffer_owner row;
    uint32_t largest; /* a node, or 0 */
    uint64_t largest_bytes, key;
};

/* A class object is known by the class that it is. */
static const struct hp_class *known_as(const struct hprof_heap *heap, uint32_t node)
{
    const struct hp_class *as_class = hp_as_class(heap, node);
    return as_class ? as_class : hp_class_of(heap, node);
}

static bool is_of_the_program(const struct hp_class *cls)
{
    return !hp_is_of_jdk(cls->public.name) && !cls->public.element_type;
}

/* `owners` remembers the answer for each place passed, so that a long list is climbed only once. */
static uint32_t owner_of(const struct hprof_heap *heap, uint32_t *owners, uint32_t place)
{
    struct hp_tree tree = hp_tree(heap);
    uint32_t top = place;
    while (!owners[top] && tree.idom[top] && !is_of_the_program(known_as(heap, tree.node[top])))
        top = tree.idom[top];
    uint32_t owner = owners[top] ? owners[top] : top;
    for (; place != top; place = tree.idom[place])
        owners[place] = owner;
    return tree.node[owner];
}

static int compare_owners(const void *left, const void *right)
{
    const struct hp_buffer *a = left, *b = right;
    return a->group != b->group ? hp_order(a->group, b->group) : hp_order(a->owner, b->owner);
}

static bool sort_by_owner(struct hprof_heap *heap, struct hp_buffers *buffers)
{
    struct hp_array owners;
    if (!hp_index_require(heap, &hp_preorder_part) ||
        !hp_heap_array(heap, &owners, hp_tree(heap).count, sizeof(uint32_t)))
        return false;
    for (struct hp_buffer *it = buffers->items; it < buffers->items + buffers->count; it++) {
        uint32_t place = hp_tree(heap).preorder[hp_node(heap, it->id)];
        it->owner = place ? owner_of(heap, owners.data, place) : 0;
        it->group = (uint64_t)it->kind << 32;
        if (it->owner)
            it->group += 2 * known_as(heap, it->owner)->index + 1 + !hp_as_class(heap, it->owner);
    }
    hp_array_free(&heap->store, &owners);
    hp_sort(buffers->items, buffers->count, sizeof *buffers->items, compare_owners);
    return true;
}

/* Adds up the buffers from `*next` on that are of one group. */
static struct group take_group(const struct hp_buffers *buffers, uint64_t *next)
{
    const struct hp_buffer *first = &buffers->items[*next];
    struct group group = {.row.pool = &buffers->pools[first->kind], .key = first->group};
    uint64_t owned = 0;
    for (; *next < buffers->count && buffers->items[*next].group == group.key; ++*next) {
        const struct hp_buffer *it = &buffers->items[*next];
        bool is_new_owner = it == first || it->owner != it[-1].owner;
        owned = (is_new_owner ? 0 : owned) + it->bytes;
        group.row.owners += is_new_owner && it->owner;
        group.row.buffers++;
        group.row.bytes += it->bytes;
        if (it == first || owned > group.largest_bytes) {
            group.largest = it->owner;
            group.largest_bytes = owned;
        }
    }
    return group;
}

static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    return a->row.bytes != b->row.bytes       ? hp_order(b->row.bytes, a->row.bytes)
           : a->row.buffers != b->row.buffers ? hp_order(b->row.buffers, a->row.buffers)
                                              : hp_order(a->key, b->key);
}

static void visit_groups(struct hprof_heap *heap, const struct hp_buffers *buffers,
                         hprof_buffer_owner_fn *visit, void *context)
{
    HP_LIST(struct group) groups = {0};
    bool going = true;
    for (uint64_t next = 0; going && next < buffers->count;)
        going = HP_PUSH(&groups, take_group(buffers, &next)) || hp_no_memory(heap);
    HP_SORT(&groups, compare_groups);
    for (size_t i = 0; going && i < groups.count; i++) {
        struct hprof_buffer_owner row = groups.items[i].row;
        struct hprof_object largest;
        if (groups.items[i].largest) {
            largest = hp_describe(heap, groups.items[i].largest);
            row.largest = &largest;
        }
        row.bytes = buffers->sized ? row.bytes : HPROF_ABSENT;
        going = visit(context, &row);
    }
    free(groups.items);
}

enum hprof_status hprof_heap_buffer_owners(struct hprof_heap *heap, hprof_buffer_owner_fn *visit,
                                           void *context)
{
    struct hp_buffers buffers;
    hp_query_reset(heap);
    if (hp_find_buffers(heap, &buffers) && buffers.count && sort_by_owner(heap, &buffers))
        visit_groups(heap, &buffers, visit, context);
    hp_array_free(&heap->store, &buffers.array);
    return heap->error.status;
}
