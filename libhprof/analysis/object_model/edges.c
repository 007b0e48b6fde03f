/* The iterators over the object graph and its dominator tree. */
#include "analysis/object_model/iterator.h"
#include "index/inferred_edges.h"
#include "index/instances.h"
#include "index/referrers.h"
#include "index/statics.h"
#include "index/tree.h"
#include "model/edge.h"

/* Sets all of the item but `object`. */
static void describe_edge(const struct hprof_heap *heap, const struct hp_edge *edge,
                          struct hprof_item *item)
{
    item->kind = edge->kind;
    item->is_weak = edge->weak;
    if (edge->kind == HPROF_VIA_FIELD)
        item->field = &edge->field->public;
    else if (edge->kind == HPROF_VIA_STATIC)
        item->field = &hp_statics_of(heap, edge->declarer).items[edge->index].public;
    else
        item->index = edge->index;
    item->has_key = edge->kind == HPROF_VIA_VALUE || edge->kind == HPROF_VIA_ATTRIBUTE;
    if (item->has_key)
        item->key = hp_handle_with_id(heap, edge->name_id);
}

/* ---- Roots ---- */

struct root_iterator {
    struct hprof_iterator base;
    uint64_t next;
    struct hprof_root root;
};

static bool next_root(void *self, struct hprof_item *item)
{
    struct root_iterator *iterator = self;
    const struct hprof_heap *heap = iterator->base.heap;
    if (iterator->next == hp_all_roots_count(heap))
        return false;
    iterator->root = hp_all_roots_at(heap, iterator->next++);
    item->root = &iterator->root;
    item->object = hp_handle_with_id(heap, iterator->root.id);
    return true;
}

struct hprof_iterator *hprof_heap_iterate_roots(struct hprof_heap *heap, struct hprof_error *error)
{
    if (hp_index_require_shared(heap, error, &hp_offsets_part, &hp_all_roots_part))
        return NULL;
    return hp_iterator_create(heap, sizeof(struct root_iterator), next_root, error);
}

/* ---- Outgoing edges ---- */

struct outgoing_iterator {
    struct hprof_iterator base;
    struct hp_object object;
    struct hp_edge_cursor edges;
    struct hp_root_edges roots_left; /* A thread also refers to what is on its stack. */
    struct hprof_root root;
};

static bool next_outgoing(void *self, struct hprof_item *item)
{
    struct outgoing_iterator *iterator = self;
    const struct hprof_heap *heap = iterator->base.heap;
    for (struct hp_edge edge; hp_edges_next(&iterator->edges, &edge);) {
        item->object = hp_handle_with_id(heap, edge.target);
        if (item->object.cls) {
            describe_edge(heap, &edge, item);
            return true;
        }
    }
    if (!iterator->roots_left.count)
        return false;
    iterator->roots_left.count--;
    iterator->root = hp_root_at(heap, iterator->roots_left.items++->root);
    item->kind = HPROF_VIA_ROOT;
    item->root = &iterator->root;
    item->object = hp_handle_with_id(heap, iterator->root.id);
    return true;
}

struct hprof_iterator *hprof_object_iterate_outgoing(struct hprof_handle handle,
                                                     struct hprof_error *error)
{
    struct hp_object object;
    if (hp_handle_decode(handle, &object, error))
        return NULL;
    struct hprof_heap *heap = object.cls->heap;
    if (hp_index_require_shared(heap, error, &hp_root_edges_part, &hp_inferred_edges_part,
                                &hp_statics_part))
        return NULL;
    struct outgoing_iterator *iterator =
        hp_iterator_create(heap, sizeof *iterator, next_outgoing, error);
    if (!iterator)
        return NULL;
    iterator->object = object;
    hp_edges_begin(&iterator->edges, heap, &iterator->object);
    iterator->roots_left = hp_root_edges_from(heap, hp_ids_find(&heap->ids, object.id));
    return &iterator->base;
}

/* ---- Incoming edges ---- */

struct incoming_iterator {
    struct hprof_iterator base;
    struct hp_referrers left;
    struct hp_node_list instances_left; /* Each instance refers to its class. */
    struct hprof_root root;
    /* The latest referrer stays open, so that all of its edges together take one walk over it. */
    uint32_t source_node;
    struct hp_object source;
    struct hp_edge_cursor edges;
};

/* Returns false for the virtual root, which has no record. */
static bool open_source(struct incoming_iterator *iterator, uint32_t node)
{
    if (node && node == iterator->source_node)
        return true;
    if (!hp_object_of(iterator->base.heap, node, &iterator->source))
        return false;
    iterator->source_node = node;
    hp_edges_begin(&iterator->edges, iterator->base.heap, &iterator->source);
    return true;
}

static void describe_referrer(struct incoming_iterator *iterator, uint64_t entry,
                              struct hprof_item *item)
{
    const struct hprof_heap *heap = iterator->base.heap;
    if (!open_source(iterator, hp_referrer_node(entry))) {
        iterator->root = hp_all_roots_at(heap, hp_referrer_position(entry));
        item->kind = HPROF_VIA_ROOT;
        item->root = &iterator->root;
        item->object = hp_handle_of(heap, hp_root_source(heap, &iterator->root));
        return;
    }
    item->object = hp_handle_of(heap, hp_referrer_node(entry));
    hp_edges_seek(&iterator->edges, hp_referrer_position(entry));
    struct hp_edge edge;
    if (hp_edges_next(&iterator->edges, &edge))
        describe_edge(heap, &edge, item);
}

static bool next_incoming(void *self, struct hprof_item *item)
{
    struct incoming_iterator *iterator = self;
    if (iterator->left.count) {
        iterator->left.count--;
        describe_referrer(iterator, *iterator->left.entries++, item);
        return true;
    }
    if (!iterator->instances_left.count)
        return false;
    iterator->instances_left.count--;
    item->kind = HPROF_VIA_CLASS;
    item->object = hp_handle_of(iterator->base.heap, *iterator->instances_left.nodes++);
    return true;
}

struct hprof_iterator *hprof_object_iterate_incoming(struct hprof_handle handle,
                                                     struct hprof_error *error)
{
    struct hp_object object;
    if (hp_handle_decode(handle, &object, error))
        return NULL;
    struct hprof_heap *heap = object.cls->heap;
    if (hp_index_require_shared(heap, error, &hp_referrers_part, &hp_statics_part))
        return NULL;
    if (object.as_class && hp_index_require_shared(heap, error, &hp_instances_part))
        return NULL;
    struct incoming_iterator *iterator =
        hp_iterator_create(heap, sizeof *iterator, next_incoming, error);
    if (!iterator)
        return NULL;
    iterator->left = hp_referrers_of(heap, hp_ids_find(&heap->ids, object.id));
    if (object.as_class)
        iterator->instances_left = hp_instances_of(heap, object.as_class);
    return &iterator->base;
}

/* ---- Dominated objects ---- */

struct dominated_iterator {
    struct hprof_iterator base;
    struct hp_tree tree;
    uint32_t next, end; /* These are positions in tree.order. */
};

static bool next_dominated(void *self, struct hprof_item *item)
{
    struct dominated_iterator *iterator = self;
    if (iterator->next >= iterator->end)
        return false;
    uint32_t child = iterator->tree.order[iterator->next];
    iterator->next = iterator->tree.end[child];
    item->object = hp_handle_of(iterator->base.heap, child);
    return true;
}

static struct hprof_iterator *iterate_dominated(struct hprof_heap *heap, uint32_t node,
                                                struct hprof_error *error)
{
    if (hp_index_require_shared(heap, error, &hp_offsets_part, &hp_subtrees_part))
        return NULL;
    struct dominated_iterator *iterator =
        hp_iterator_create(heap, sizeof *iterator, next_dominated, error);
    if (!iterator)
        return NULL;
    iterator->tree = hp_tree(heap);
    if (!node || hp_is_reachable(&iterator->tree, node)) {
        iterator->next = iterator->tree.begin[node] + 1;
        iterator->end = iterator->tree.end[node];
    }
    return &iterator->base;
}

struct hprof_iterator *hprof_object_iterate_dominated(struct hprof_handle handle,
                                                      struct hprof_error *error)
{
    struct hp_object object;
    if (hp_handle_decode(handle, &object, error))
        return NULL;
    struct hprof_heap *heap = object.cls->heap;
    return iterate_dominated(heap, hp_ids_find(&heap->ids, object.id), error);
}

struct hprof_iterator *hprof_heap_iterate_dominated(struct hprof_heap *heap,
                                                    struct hprof_error *error)
{
    return iterate_dominated(heap, 0, error);
}
