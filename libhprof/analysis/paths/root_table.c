#include "analysis/paths/root_table.h"

#include "index/root_edges.h"
#include "store/sort.h"

/* Roots are ranked by how long they live. The remaining kinds follow these, in their own order. */
enum {
    RANK_THREAD,
    RANK_STICKY_CLASS,
    RANK_JNI_GLOBAL,
    RANK_FRAME
};

static uint32_t kind_rank(enum hprof_root_kind kind)
{
    switch (kind) {
    case HPROF_ROOT_THREAD_OBJECT:
        return RANK_THREAD;
    case HPROF_ROOT_STICKY_CLASS:
        return RANK_STICKY_CLASS;
    case HPROF_ROOT_JNI_GLOBAL:
        return RANK_JNI_GLOBAL;
    default:
        return hp_root_has_frame(kind) ? RANK_FRAME : RANK_FRAME + kind;
    }
}

/* Outer frames outlive inner ones. An unknown frame is UINT32_MAX, and wraps to rank last. */
static uint32_t frame_rank(const struct hprof_root *root)
{
    return hp_root_has_frame(root->kind) ? UINT32_MAX - (root->frame + 1) : 0;
}

static int compare_entries(const void *left, const void *right)
{
    const struct hp_root_entry *a = left, *b = right;
    int order = hp_order(kind_rank(a->root.kind), kind_rank(b->root.kind));
    order = order ? order : hp_order(frame_rank(&a->root), frame_rank(&b->root));
    order = order ? order : hp_order(a->root.thread_serial, b->root.thread_serial);
    return order ? order : hp_order(a->root.kind, b->root.kind);
}

/* Few roots make the same edge, so few are compared. */
static bool sort_entries(struct hprof_heap *heap, struct hp_root_entry *entries, size_t count)
{
    if (!hp_sort_by_key(hp_heap_backing(heap), entries, count, sizeof *entries))
        return false;
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && entries[next].nodes == entries[first].nodes)
            next++;
        hp_sort(entries + first, next - first, sizeof *entries, compare_entries);
    }
    return true;
}

static uint64_t sort_key(uint32_t source, uint32_t target)
{
    return (uint64_t)target << 32 | source;
}

bool hp_root_table_open(struct hprof_heap *heap, struct hp_root_table *table)
{
    struct hp_root_entry *entries =
        hp_backing_calloc(hp_heap_backing(heap), heap->summary.roots, sizeof *entries);
    *table = (struct hp_root_table){.entries.items = entries};
    if (!entries)
        return false;
    for (uint64_t i = 0; i < heap->summary.roots; i++) {
        struct hprof_root root = hp_root_at(heap, i);
        uint32_t target = hp_node(heap, root.id);
        if (!target)
            continue;
        entries[table->entries.count++] =
            (struct hp_root_entry){sort_key(hp_root_source(heap, &root), target), root};
    }
    return sort_entries(heap, entries, table->entries.count);
}

void hp_root_table_close(struct hp_root_table *table)
{
    hp_backing_free(table->entries.items);
}

static size_t lower_bound(const struct hp_root_table *table, uint64_t key)
{
    return hp_count_below(table->entries.items, table->entries.count, sizeof(struct hp_root_entry),
                          key);
}

size_t hp_roots_of_target(const struct hp_root_table *table, uint32_t target, size_t *first)
{
    *first = lower_bound(table, sort_key(0, target));
    return lower_bound(table, sort_key(0, target + 1)) - *first;
}

const struct hprof_root *hp_root_between(const struct hp_root_table *table, uint32_t source,
                                         uint32_t target)
{
    uint64_t key = sort_key(source, target);
    size_t at = lower_bound(table, key);
    if (at == table->entries.count || table->entries.items[at].nodes != key)
        return NULL;
    return &table->entries.items[at].root;
}
