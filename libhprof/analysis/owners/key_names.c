#include "analysis/owners/key_names.h"

#include "index/object_graph.h"
#include "index/offsets.h"
#include "java/class_names.h"
#include "java/holding.h"
#include "model/class_table.h"
#include "model/mapping.h"

#include <stdio.h>

/* Of several names, the first in the alphabet wins, which does not depend on addresses. */
static bool offer(struct hp_thread_local_names *names, uint32_t node, const char *first,
                  const char *separator, const char *second)
{
    size_t size = strlen(first) + strlen(separator) + strlen(second) + 1;
    char *name = hp_arena_take(&names->arena, size);
    if (!name)
        return false;
    snprintf(name, size, "%s%s%s", first, separator, second);
    const char *known = hp_map_pointer(&names->by_node, node);
    return (known && strcmp(known, name) <= 0) ||
           hp_map_put(&names->by_node, node, (uintptr_t)name);
}

/* Offers the name of each field or static of a node that leads to one of `keys`. */
static bool offer_edges(struct hprof_heap *heap, struct hp_thread_local_names *names,
                        uint32_t source, const uint64_t *keys)
{
    struct hp_object object;
    if (!hp_object_of(heap, source, &object))
        return true;
    struct hp_edge_cursor edges;
    hp_edges_begin(&edges, heap, &object);
    for (struct hp_edge edge; hp_edges_next(&edges, &edge);) {
        uint32_t target = hp_node(heap, edge.target);
        if (!edge.declarer || edge.weak || !hp_bit(keys, target))
            continue;
        const char *name = edge.field ? edge.field->public.name
                                      : hp_static_name(heap, edge.declarer, edge.name_id, "?");
        if (!name || !offer(names, target, edge.declarer->public.name, ".", name))
            return hp_no_memory(heap);
    }
    return true;
}

static bool leads_to_any(const struct hp_graph *graph, uint32_t source, const uint64_t *keys)
{
    for (const uint32_t *target = hp_graph_strong_targets(graph, source); *target; target++)
        if (hp_bit(keys, *target))
            return true;
    return false;
}

/* Sets the ThreadLocals that have no name yet. `is_key` has room for a bit for each node type. */
static void mark_keys(const struct hprof_heap *heap, const struct hp_thread_local_names *names,
                      uint64_t *is_key, uint64_t *keys)
{
    HP_FOR_EACH_CLASS (cls, heap)
        if (cls->objects && hp_is_thread_local_class(cls))
            hp_bit_set(is_key, cls->index);
    for (uint32_t node = 1; node < heap->ids.nodes; node++)
        if (hp_bit(is_key, hp_node_type(heap, node)) && !hp_map_get(&names->by_node, node))
            hp_bit_set(keys, node);
}

static bool offer_all(struct hprof_heap *heap, struct hp_thread_local_names *names,
                      const uint64_t *keys)
{
    const struct hp_graph *graph = hp_object_graph(heap);
    if (!names->has_statics) {
        HP_FOR_EACH_CLASS (cls, heap) {
            uint32_t node = hp_class_node(heap, cls);
            if (node && leads_to_any(graph, node, keys) && !offer_edges(heap, names, node, keys))
                return false;
        }
        return names->has_statics = true;
    }
    for (uint32_t node = 1; node < heap->ids.nodes; node++) {
        if (!leads_to_any(graph, node, keys) || hp_is_storage_class(hp_class_of(heap, node)))
            continue;
        if (!offer_edges(heap, names, node, keys))
            return false;
    }
    return names->has_fields = true;
}

/* The first call reads the statics. The second reads every edge, which is seldom needed. */
static bool find_more_names(struct hprof_heap *heap, struct hp_thread_local_names *names)
{
    struct hp_array keys = {0}, is_key = {0};
    bool ok = hp_heap_node_set(heap, &keys) &&
              hp_heap_array(heap, &is_key, hp_bits_bytes(heap->classes.count + 1ull), 1);
    if (ok) {
        mark_keys(heap, names, is_key.data, keys.data);
        ok = offer_all(heap, names, keys.data);
    }
    hp_array_free(&heap->store, &keys);
    hp_array_free(&heap->store, &is_key);
    return ok;
}

const char *hp_thread_local_name(struct hprof_heap *heap, struct hp_thread_local_names *names,
                                 const struct hp_object *key)
{
    uint32_t node = hp_node(heap, key->id);
    while (!hp_map_get(&names->by_node, node) && !names->has_fields)
        if (!find_more_names(heap, names))
            return NULL;
    if (!hp_map_get(&names->by_node, node) && !offer(names, node, "of", " ", key->cls->public.name))
        (void)hp_no_memory(heap);
    return hp_map_pointer(&names->by_node, node);
}

void hp_thread_local_names_free(struct hp_thread_local_names *names)
{
    hp_map_free(&names->by_node);
    hp_arena_free(&names->arena);
}
