/*
 * The one attribution that every command shares: it charges each reachable byte to one *owner*.
 *
 * An owner is a reference as a programmer would name it (reference_table.h), such as App.CACHE. It
 * is found in two steps. owner_tree.h gives each object one path from a root, by a search in which
 * the longest-lived roots go first. attribution.h then picks the reference along that path that the
 * program's author can act on. Neither step depends on addresses or on the order of the records.
 *
 * This header has the result as a part of the index. ownership.h runs the steps.
 */
#ifndef HP_ANALYSIS_OWNERS_OWNERS_H
#define HP_ANALYSIS_OWNERS_OWNERS_H

#include "index/index.h"

extern const struct hp_part hp_owners_part;

struct hp_owner {
    uint64_t objects, bytes;
    /* So many entries are in the collections that it refers to. It may be HPROF_ABSENT. */
    uint64_t entries;
    uint64_t name_offset;
    uint32_t anchors; /* The reference leads to so many objects that are charged to it. */
    uint32_t node;    /* This is the one of those under which most bytes lie. */
    enum hprof_holder_kind kind;
    uint32_t unused;
};

struct hp_owners {
    const uint32_t *owner_of;     /* Each node has its owner's number, or 0 if it is unreachable. */
    const uint32_t *parent;       /* Each reachable node has the one before it on its path. */
    const struct hp_owner *items; /* They are numbered from 1, by most bytes and then by name. */
    uint32_t count;               /* This includes the unused number 0. */
    const char *names;
};

static inline const struct hp_owners *hp_owners(const struct hprof_heap *heap)
{
    return hp_part_view(heap, HP_PART_OWNERS);
}

static inline uint32_t hp_owner_of(const struct hprof_heap *heap, uint32_t node)
{
    return hp_owners(heap)->owner_of[node];
}

static inline uint32_t hp_owner_count(const struct hprof_heap *heap)
{
    return hp_owners(heap)->count;
}

/* Returns null for number 0. The name lives as long as the heap. */
static inline const char *hp_owner_name(const struct hprof_heap *heap, uint32_t number)
{
    const struct hp_owners *owners = hp_owners(heap);
    return number ? owners->names + owners->items[number].name_offset : NULL;
}

struct hp_ownership;
/* Makes the part ready from stages that have run anyway. It takes over their large arrays. */
bool hp_owners_adopt(struct hp_ownership *ownership);

#endif
