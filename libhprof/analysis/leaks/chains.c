#include "analysis/leaks/chains.h"

#include "index/nodes.h"
#include "java/collection.h"
#include "java/runtime_objects.h"

#define MAX_OBJECTS_PER_LINK 4
#define MIN_LINKS 3
#define MIN_NESTED_CONTAINERS 16 /* Containers need more links, since ordinary data nests too. */
#define MAX_WEIGHT_DROP 3        /* One step may divide the weight by at most this much. */
#define MAX_TAIL_TENTHS 7 /* The weight must fall below so many tenths of the first node's. */

static uint32_t min_links(const struct hp_class *cls)
{
    return hp_is_container(cls) || hp_is_collection(cls) ? MIN_NESTED_CONTAINERS : MIN_LINKS;
}

/* Returns the next node of the same type on the heavy path, or 0 where the chain ends. */
static uint32_t next_link(const struct hp_owner_tree *owners, uint32_t node, uint32_t type)
{
    for (unsigned i = 0; i < MAX_OBJECTS_PER_LINK; i++) {
        uint32_t child = hp_heaviest_child(owners, node);
        if (!child || hp_weight(owners, child) < hp_weight(owners, node) / MAX_WEIGHT_DROP)
            return 0;
        if (hp_node_type(owners->heap, child) == type)
            return child;
        node = child;
    }
    return 0;
}

bool hp_starts_chain(const struct hp_owner_tree *owners, struct hp_chain_cursor *cursor)
{
    const struct hprof_heap *heap = owners->heap;
    uint32_t first = cursor->node, type = hp_node_type(heap, first);
    if (cursor->checked_until == first)
        cursor->checked_until = 0;
    if (cursor->checked_until || type == heap->classes.count)
        return false;

    uint32_t links = 0, needed = min_links(hp_class_of(heap, first)), last = first;
    uint64_t max_tail_weight = hp_weight(owners, first) / 10 * MAX_TAIL_TENTHS;
    for (uint32_t link = next_link(owners, first, type); link;
         link = next_link(owners, link, type)) {
        if (++links >= needed && hp_weight(owners, link) < max_tail_weight)
            return true;
        last = link;
    }
    cursor->checked_until = links >= needed ? last : 0;
    return false;
}

uint32_t hp_chain_head(const struct hp_owner_tree *owners, uint32_t first)
{
    uint32_t owner = owners->owner[first];
    if (!owner)
        return first;
    const struct hp_class *cls = hp_class_of(owners->heap, owner);
    return !hp_is_container(cls) && hp_is_collection(cls) ? owner : first;
}
