/*
 * The graph does not know which field made an edge. So the few nodes that may have a cleared edge
 * are *filtered*: the search asks this module for their targets, and that reads their records.
 */
#include "analysis/holders/cut.h"

#include "base/system.h"
#include "index/object_graph.h"
#include "index/tree.h"
#include "java/class_names.h"
#include "java/holding.h"
#include "model/class_table.h"

bool hp_cut_is_cleared(void *context, uint32_t reference)
{
    const struct hp_cut *cut = context;
    return reference < cut->states.count && cut->states.items[reference].is_cleared;
}

/* ---- Which edges are cleared ---- */

/* A thread local's value, for one, is cleared both under its own name and under its field's. */
static uint32_t cleared_reference(struct hp_cut *cut, const struct hp_object *source,
                                  const struct hp_edge *edge)
{
    uint32_t reference = hp_reference_of_edge(cut->references, source, edge);
    if (!hp_cut_is_cleared(cut, reference) && edge->field)
        reference = hp_reference_of_field(cut->references, edge->field);
    return hp_cut_is_cleared(cut, reference) ? reference : 0;
}

/* No program can clear the root of a class, and the graph omits the edges to such a class. */
static uint32_t cleared_root(struct hp_cut *cut, uint32_t target, const struct hprof_root *root)
{
    if (hp_node_type(cut->heap, target) == cut->heap->classes.count)
        return 0;
    uint32_t reference = hp_reference_of_root(cut->references, root);
    return hp_cut_is_cleared(cut, reference) ? reference : 0;
}

/* Under the collector's rules, only a strong edge from a held node keeps a held node. */
static bool counts(const struct hp_cut *cut, uint32_t source, uint32_t target, bool is_weak)
{
    return !cut->held || !hp_bit(cut->held, target) || (!is_weak && hp_bit(cut->held, source));
}

/* A cleared edge marks its target as dropped. Any other adds it, whatever the marks say. */
static bool note_edge(struct hp_cut *cut, struct hp_cut_edge edge, bool is_weak)
{
    if (!edge.target || !counts(cut, edge.source, edge.target, is_weak))
        return true;
    if (!edge.reference)
        return HP_PUSH(&cut->targets, edge.target);
    hp_bit_set(cut->dropped.data, edge.target);
    return HP_PUSH(&cut->skipped, edge);
}

static bool note_own_edges(struct hp_cut *cut, uint32_t node)
{
    struct hp_object object;
    if (!hp_object_of(cut->heap, node, &object))
        return true;
    struct hp_edge_cursor edges;
    hp_edges_begin(&edges, cut->heap, &object);
    for (struct hp_edge edge; hp_edges_next(&edges, &edge) && edge.kind != HPROF_VIA_CLASS;) {
        struct hp_cut_edge noted = {cleared_reference(cut, &object, &edge), node,
                                    hp_node(cut->heap, edge.target)};
        if (!note_edge(cut, noted, edge.weak))
            return false;
    }
    return true;
}

static bool note_root_edges(struct hp_cut *cut, uint32_t node)
{
    struct hp_root_edges roots = hp_root_edges_from(cut->heap, node);
    for (size_t i = 0; i < roots.count; i++) {
        struct hprof_root root = hp_root_at(cut->heap, roots.items[i].root);
        uint32_t target = hp_root_edge_target(&roots.items[i]);
        if (!note_edge(cut, (struct hp_cut_edge){cleared_root(cut, target, &root), node, target},
                       false))
            return false;
    }
    if (node || !hp_may_lack_roots(cut->heap))
        return true;
    for (const uint32_t *to = hp_graph_targets(cut->search.graph, 0); *to; to++)
        if (!hp_has_root_edge(cut->heap, 0, *to) &&
            !note_edge(cut, (struct hp_cut_edge){cleared_root(cut, *to, NULL), 0, *to}, false))
            return false;
    return true;
}

static bool list_targets(struct hp_cut *cut, uint32_t node)
{
    size_t first_skipped = cut->skipped.count;
    cut->targets.count = 0;
    bool ok = !hp_bit(cut->sources.data, node) ||
              (note_own_edges(cut, node) && note_root_edges(cut, node));
    const struct hp_graph *graph = cut->search.graph;
    const uint32_t *strong = hp_graph_strong_targets(graph, node);
    for (const uint32_t *to = hp_graph_targets(graph, node); ok && *to; to++)
        if (!hp_bit(cut->dropped.data, *to) && counts(cut, node, *to, to < strong))
            ok = HP_PUSH(&cut->targets, *to);
    for (size_t i = first_skipped; i < cut->skipped.count; i++)
        hp_bit_clear(cut->dropped.data, cut->skipped.items[i].target);
    return ok && HP_PUSH(&cut->targets, 0);
}

static const uint32_t *filter_targets(void *context, uint32_t node)
{
    struct hp_cut *cut = context;
    if (!list_targets(cut, node))
        (void)hp_no_memory(cut->heap);
    return cut->heap->error.status ? NULL : cut->targets.items;
}

/* ---- Which nodes may have a reference ---- */

static void mark_source(struct hp_cut *cut, uint32_t reference, uint32_t node)
{
    cut->states.items[reference].sources++;
    hp_bit_set(cut->sources.data, node);
    hp_bit_set(cut->filtered.data, node);
}

static bool has_field(struct hp_cut *cut, const struct hp_class *cls, uint32_t reference,
                      const char *member)
{
    struct hp_field_cursor fields = hp_fields_of(cls);
    for (struct hp_slot slot; hp_fields_next(&fields, &slot);)
        if (!strcmp(slot.field->public.name, member) &&
            hp_reference_of_field(cut->references, slot.field) == reference)
            return true;
    return false;
}

static bool may_have(struct hp_cut *cut, const struct hp_class *cls, uint32_t reference)
{
    const struct hp_named_reference *named = hp_reference(cut->references, reference);
    if (named->kind == HPROF_HOLDER_THREAD_LOCAL)
        return hp_is_thread_local_entry(cls);
    if (cls->extras & (1 << HP_EXTRA_ENTRIES | 1 << HP_EXTRA_ATTRIBUTES))
        return true;
    if (named->kind == HPROF_HOLDER_VARIABLE)
        return hp_is_variable_class(cls);
    const char *dot = strrchr(named->name, '.');
    return has_field(cut, cls, reference, dot ? dot + 1 : named->name);
}

static bool mark_instances(struct hp_cut *cut, uint32_t reference)
{
    struct hprof_heap *heap = cut->heap;
    bool *is_source = hp_calloc(heap->classes.count + 1ull, sizeof *is_source);
    if (!is_source)
        return hp_no_memory(heap);
    HP_FOR_EACH_CLASS (cls, heap)
        is_source[cls->index] = cls->objects && may_have(cut, cls, reference);
    const struct hp_node_table table = *hp_node_table(heap);
    for (uint32_t node = 1; node < heap->ids.nodes; node++)
        if (is_source[hp_table_type(&table, node)])
            mark_source(cut, reference, node);
    free(is_source);
    return !heap->error.status;
}

static void mark_classes(struct hp_cut *cut, uint32_t reference, const char *spelling)
{
    char name[HP_NAME_SIZE];
    HP_FOR_EACH_CLASS (cls, cut->heap) {
        if (*cls->public.name != *spelling)
            continue;
        hp_stable_class_name(cls->public.name, name);
        size_t length = strlen(name);
        if (!strncmp(name, spelling, length) && spelling[length] == '.')
            mark_source(cut, reference, hp_class_node(cut->heap, cls));
    }
}

static bool mark_sources(struct hp_cut *cut, uint32_t reference)
{
    const struct hp_named_reference *named = hp_reference(cut->references, reference);
    struct hp_root_edges roots = hp_root_edges(cut->heap);
    switch (named->kind) {
    case HPROF_HOLDER_STATIC:
        mark_classes(cut, reference, named->name);
        return true;
    case HPROF_HOLDER_LOCAL:
    case HPROF_HOLDER_THREAD:
    case HPROF_HOLDER_ROOT:
        mark_source(cut, reference, 0);
        for (size_t i = 0; i < roots.count; i++)
            mark_source(cut, reference, hp_root_edge_source(&roots.items[i]));
        return true;
    default:
        return mark_instances(cut, reference);
    }
}

bool hp_cut_clear(struct hp_cut *cut, uint32_t reference)
{
    while (cut->states.count <= reference)
        if (!HP_PUSH(&cut->states, (struct hp_cut_state){0}))
            return hp_no_memory(cut->heap);
    hp_cut_set(cut, reference, true);
    return mark_sources(cut, reference);
}

/* ---- Searching ---- */

void hp_cut_reset(struct hp_cut *cut)
{
    cut->states.count = 0;
    memset(cut->sources.data, 0, cut->sources.bytes);
    uint64_t *filtered = cut->filtered.data;
    for (uint64_t i = 0; i < HP_ARRAY_COUNT(cut->filtered, uint64_t); i++)
        filtered[i] = cut->held ? cut->search.graph->weak[i] | ~cut->held[i] : 0;
}

bool hp_cut_open(struct hp_cut *cut, struct hp_reference_table *references,
                 const struct hp_root_table *roots)
{
    struct hprof_heap *heap = references->heap;
    *cut =
        (struct hp_cut){heap, references, roots,
                        .held = heap->options.edges == HPROF_EDGES_GC ? hp_tree(heap).held : NULL};
    if (!hp_search_open(&cut->search, hp_object_graph(heap), &heap->store, &heap->work))
        return false;
    if (!hp_heap_node_set(heap, &cut->sources) || !hp_heap_node_set(heap, &cut->filtered) ||
        !hp_heap_node_set(heap, &cut->dropped))
        return false;
    if (!hp_heap_node_set(heap, &cut->scanned) || !hp_heap_node_set(heap, &cut->marked))
        return false;
    cut->search.filter = (struct hp_search_filter){cut->filtered.data, filter_targets, cut};
    hp_cut_reset(cut);
    return true;
}

void hp_cut_close(struct hp_cut *cut)
{
    if (!cut->heap)
        return;
    hp_search_close(&cut->search);
    hp_array_free(&cut->heap->store, &cut->sources);
    hp_array_free(&cut->heap->store, &cut->filtered);
    hp_array_free(&cut->heap->store, &cut->dropped);
    hp_array_free(&cut->heap->store, &cut->parent_array);
    hp_array_free(&cut->heap->store, &cut->scanned);
    hp_array_free(&cut->heap->store, &cut->marked);
    free(cut->skipped.items);
    free(cut->states.items);
    free(cut->targets.items);
}

bool hp_cut_run(struct hp_cut *cut, const uint64_t *removed)
{
    struct hp_search *search = &cut->search;
    uint64_t words = HP_ARRAY_COUNT(cut->sources, uint64_t);
    if (!search->parent && !hp_heap_node_array(cut->heap, &cut->parent_array, sizeof(uint32_t)))
        return false;
    search->parent = cut->parent_array.data;
    hp_search_reset(search);
    cut->skipped.count = 0;
    if (removed)
        memcpy(search->reached, removed, words * sizeof *removed);
    if (!hp_work_phase(&cut->heap->work, "tracing what would stay", cut->heap->ids.nodes))
        return false;
    hp_search_add(search, 0, 0);
    if (!hp_search_all(search))
        return false;
    for (uint64_t i = 0; removed && i < words; i++)
        search->reached[i] &= ~removed[i];
    return true;
}

void hp_cut_restart(struct hp_cut *cut)
{
    hp_search_reset(&cut->search);
    cut->skipped.count = 0;
    hp_cut_mark(cut);
    hp_bit_set(cut->search.reached, 0);
}

void hp_cut_mark(struct hp_cut *cut)
{
    memcpy(cut->marked.data, cut->search.reached, cut->marked.bytes);
    cut->skipped_at_mark = cut->skipped.count;
    hp_cut_rewind(cut);
}

void hp_cut_rewind(struct hp_cut *cut)
{
    memcpy(cut->search.reached, cut->marked.data, cut->marked.bytes);
    memcpy(cut->scanned.data, cut->marked.data, cut->marked.bytes);
    cut->skipped.count = cut->skipped_at_mark;
}

bool hp_cut_resume(struct hp_cut *cut, uint64_t *budget)
{
    for (size_t i = 0; i < cut->skipped.count; i++)
        if (!hp_cut_is_cleared(cut, cut->skipped.items[i].reference))
            hp_bit_set(cut->search.reached, cut->skipped.items[i].target);
    return hp_work_phase(&cut->heap->work, "tracing what would stay", cut->heap->ids.nodes) &&
           hp_search_sweep(&cut->search, cut->scanned.data, budget);
}

static bool hides_edge(void *cut, const struct hp_object *source, const struct hp_edge *edge)
{
    return cleared_reference(cut, source, edge);
}

static bool hides_root(void *context, const struct hprof_root *root)
{
    struct hp_cut *cut = context;
    return cleared_root(cut, hp_node(cut->heap, root->id), root);
}

struct hp_step_filter hp_cut_step_filter(struct hp_cut *cut)
{
    return (struct hp_step_filter){hides_edge, hides_root, cut};
}
