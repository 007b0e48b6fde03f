#include "index/root_edges.h"

#include "model/class_table.h"
#include "store/sort.h"

struct root_edges {
    struct hp_root_edges view;
    struct hp_root_edge *items;
    size_t count;
    struct hp_map thread_nodes; /* It leads from a thread's serial to its node. */
};

static bool map_threads(const struct hprof_heap *heap, struct hp_map *thread_nodes)
{
    for (uint64_t i = 0; i < heap->file.root_records.count; i++) {
        struct hprof_root root = hp_root_at(heap, i);
        uint32_t node = root.kind == HPROF_ROOT_THREAD_OBJECT ? hp_node(heap, root.id) : 0;
        if (node && !hp_map_put(thread_nodes, root.thread_serial, node))
            return false;
    }
    return true;
}

static uint32_t source_of(const struct root_edges *edges, const struct hprof_root *root)
{
    if (!hp_root_is_local(root->kind))
        return 0;
    return (uint32_t)hp_map_get(&edges->thread_nodes, root->thread_serial);
}

static bool build_root_edges(struct hprof_heap *heap, void *self)
{
    struct root_edges *edges = self;
    if (!map_threads(heap, &edges->thread_nodes))
        return hp_no_memory(heap);
    struct hp_backing backing = hp_heap_backing(heap);
    edges->items = hp_backing_calloc(backing, heap->file.root_records.count, sizeof *edges->items);
    if (!edges->items)
        return false;
    for (uint64_t i = 0; i < heap->file.root_records.count; i++) {
        struct hprof_root root = hp_root_at(heap, i);
        uint32_t target = hp_node(heap, root.id);
        edges->view.dangling += root.id && !target;
        struct hp_root_edge edge = {(uint64_t)source_of(edges, &root) << 32 | target, i};
        if (target)
            edges->items[edges->count++] = edge;
    }
    return hp_sort_by_key(backing, edges->items, edges->count, sizeof *edges->items);
}

static const void *open_root_edges(struct hprof_heap *heap, void *self)
{
    (void)heap;
    struct root_edges *edges = self;
    edges->view.items = edges->items;
    edges->view.count = edges->count;
    return edges;
}

static void close_root_edges(void *self)
{
    struct root_edges *edges = self;
    hp_backing_free(edges->items);
    hp_map_free(&edges->thread_nodes);
}

const struct hp_part hp_root_edges_part = {.id = HP_PART_ROOT_EDGES,
                                           .saving = HP_SAVE_NEVER,
                                           .size = sizeof(struct root_edges),
                                           .build = build_root_edges,
                                           .open = open_root_edges,
                                           .close = close_root_edges};

static size_t count_below(struct hp_root_edges edges, uint64_t source, uint32_t target)
{
    return hp_count_below(edges.items, edges.count, sizeof *edges.items, source << 32 | target);
}

struct hp_root_edges hp_root_edges_from(const struct hprof_heap *heap, uint32_t source)
{
    struct hp_root_edges all = hp_root_edges(heap);
    size_t first = count_below(all, source, 0), end = count_below(all, source + 1ull, 0);
    return (struct hp_root_edges){first < end ? all.items + first : NULL, .count = end - first};
}

bool hp_has_root_edge(const struct hprof_heap *heap, uint32_t source, uint32_t target)
{
    struct hp_root_edges all = hp_root_edges(heap);
    size_t at = count_below(all, source, target);
    return at < all.count && all.items[at].nodes == ((uint64_t)source << 32 | target);
}

uint32_t hp_root_source(const struct hprof_heap *heap, const struct hprof_root *root)
{
    return source_of(hp_part_view(heap, HP_PART_ROOT_EDGES), root);
}

uint32_t hp_class_edge(const struct hprof_heap *heap, const struct hp_class *cls)
{
    uint32_t node = hp_class_node(heap, cls);
    return hp_has_root_edge(heap, 0, node) ? 0 : node;
}
