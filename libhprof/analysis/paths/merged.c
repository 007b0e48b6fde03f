/* The paths to all objects of some classes, as one tree. */
#include "analysis/fold.h"
#include "analysis/paths/steps.h"
#include "base/system.h"
#include "index/object_graph.h"
#include "index/paths.h"

#include <stdio.h>

#define BATCH 64
#define SEARCHED_HEAPS 4
#define KIND_BITS 4 /* of a variant, for enum hprof_via_kind */

struct pending {
    uint32_t node, row;
    bool is_namespace;
};

struct merging {
    struct hprof_heap *heap;
    struct hp_query query;
    struct hp_steps steps;
    struct hp_fold fold;
    struct hp_array waiting, inner; /* sets: on a path but in no row yet; with a child on a path */
    struct hp_array stack;          /* of struct pending */
    uint64_t height, searched;
    bool *plain;           /* by a shape's index */
    struct hp_map numbers; /* id of a name or of a named root -> a small number */
    struct pending at;     /* whose children are being put into rows */
};

static void mark_paths(struct merging *job)
{
    const struct hprof_heap *heap = job->heap;
    for (uint32_t node = 1; node < heap->ids.nodes; node++) {
        if (!job->query.chosen[hp_class_of(heap, node)->index] ||
            hp_parent(heap, node) == HP_UNREACHED)
            continue;
        for (uint32_t at = node; at && !hp_bit(job->waiting.data, at); at = hp_parent(heap, at)) {
            hp_bit_set(job->waiting.data, at);
            hp_bit_set(job->inner.data, hp_parent(heap, at));
        }
    }
}

static bool is_waiting_child(const struct merging *job, uint32_t node)
{
    return hp_bit(job->waiting.data, node) && hp_parent(job->heap, node) == job->at.node;
}

static bool add_child(struct merging *job, uint32_t node, enum hprof_via_kind kind, uint64_t which,
                      bool is_namespace)
{
    const struct hp_class *cls = hp_class_of(job->heap, node);
    uint32_t index = hp_fold_child(&job->fold, job->at.row, hp_fold_kind(job->heap, node),
                                   (uint32_t)which << KIND_BITS | kind, !hp_is_container(cls));
    if (!index)
        return false;
    struct hp_row *row = &job->fold.rows.items[index];
    if (!row->count++)
        row->sample = node;
    row->weight += job->query.chosen[cls->index];
    ((uint64_t *)job->waiting.data)[node / 64] &= ~(1ull << node % 64);
    if (hp_bit(job->inner.data, node))
        ((struct pending *)job->stack.data)[job->height++] =
            (struct pending){node, index, is_namespace};
    return true;
}

/* 0 on failure. */
static uint64_t number_of(struct merging *job, uint64_t id)
{
    uint64_t number = hp_map_get(&job->numbers, id);
    if (number)
        return number;
    return hp_map_put(&job->numbers, id, job->numbers.count + 1) || hp_no_memory(job->heap)
               ? job->numbers.count
               : 0;
}

static bool add_by_edge(struct merging *job, const struct hp_edge *via)
{
    uint32_t node = hp_node(job->heap, via->target);
    if (!is_waiting_child(job, node) || (via->weak && hp_is_held(job->heap, node)))
        return true;
    uint64_t which = via->kind == HPROF_VIA_FIELD || via->kind == HPROF_VIA_STATIC ? via->index : 0;
    if ((via->kind == HPROF_VIA_ATTRIBUTE ||
         (via->kind == HPROF_VIA_VALUE && job->at.is_namespace)) &&
        !(which = number_of(job, via->name_id)))
        return false;
    return add_child(job, node, via->kind, which,
                     via->field && hp_is_namespace_field(via->field->public.name));
}

static bool add_by_record(struct merging *job, uint32_t node)
{
    struct hp_object object;
    if (!hp_object_of(job->heap, node, &object))
        return true;
    struct hp_edge_cursor edges;
    hp_edges_begin(&edges, job->heap, &object);
    for (struct hp_edge edge; hp_edges_next(&edges, &edge);)
        if (!add_by_edge(job, &edge))
            return false;
    return true;
}

static bool add_by_root(struct merging *job, uint32_t node)
{
    const struct hprof_root *root = hp_root_of(&job->steps, node, job->at.node);
    uint64_t which = root ? root->kind : 0;
    if (root && root->kind == HPROF_ROOT_JNI_GLOBAL && hp_is_named(job->heap, node) &&
        hp_bit(job->inner.data, node) && !(which = number_of(job, root->id) * 2))
        return false;
    return add_child(job, node, HPROF_VIA_ROOT, which, false);
}

/* Whether all references from an instance go by one name, so that its record need not be read. */
static bool is_plain(const struct hp_class *cls)
{
    unsigned references = 0;
    struct hp_field_cursor fields = hp_fields_of(cls);
    for (struct hp_slot slot; references < 2 && hp_fields_next(&fields, &slot);)
        references += slot.type == HPROF_TYPE_OBJECT;
    return cls->public.element_type || (references < 2 && !cls->extras);
}

static bool reads_record(const struct merging *job, uint32_t node)
{
    return node && !job->plain[hp_node_type(job->heap, node)];
}

static bool add_children(struct merging *job, const struct hp_graph *graph)
{
    uint32_t node = job->at.node;
    bool holds_roots = !node || hp_map_get(&job->steps.threads.by_node, node);
    bool by_record = reads_record(job, node) || (node && holds_roots);
    if (by_record && !add_by_record(job, node))
        return false;
    if (by_record && !holds_roots)
        return true;
    for (const uint32_t *target = hp_graph_targets(graph, node); *target; target++)
        if (is_waiting_child(job, *target) &&
            !(holds_roots ? add_by_root(job, *target)
                          : add_child(job, *target, HPROF_VIA_ELEMENT, 0, false)))
            return false;
    return true;
}

/* Takes several nodes off the stack at once, so that their misses of the cache overlap. */
static bool add_batch(struct merging *job, const struct hp_graph *graph)
{
    const uint64_t *offsets = hp_offsets(job->heap);
    struct pending batch[BATCH];
    size_t count = hp_min(job->height, BATCH);
    job->height -= count;
    memcpy(batch, (struct pending *)job->stack.data + job->height, count * sizeof *batch);
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(reads_record(job, batch[i].node)
                               ? (const void *)(job->heap->file.bytes + offsets[batch[i].node])
                               : hp_graph_targets(graph, batch[i].node));
    for (size_t i = 0; i < count; i++) {
        job->at = batch[i];
        if (!add_children(job, graph))
            return false;
    }
    return true;
}

static bool merge(struct merging *job)
{
    struct hprof_heap *heap = job->heap;
    const struct hp_graph graph = *hp_object_graph(heap);
    if (!hp_heap_array(heap, &job->waiting, hp_bits_bytes(heap->ids.nodes), 1) ||
        !hp_heap_array(heap, &job->inner, hp_bits_bytes(heap->ids.nodes), 1) ||
        !hp_heap_array(heap, &job->stack, heap->ids.nodes, sizeof(struct pending)))
        return false;
    if (!(job->plain = hp_calloc(heap->classes.count + 1ull, sizeof *job->plain)))
        return hp_no_memory(heap);
    for (uint32_t i = 0; i < heap->classes.count; i++)
        job->plain[i] = heap->classes.items[i].objects && is_plain(&heap->classes.items[i]);
    mark_paths(job);
    for (job->height = 1; job->height;)
        if (!add_batch(job, &graph))
            return false;
    return hp_fold_select(&job->fold, job->query.limit + (job->query.limit < UINT64_MAX));
}

/* Takes from a step what is true of its sample alone. */
static void generalize(struct hp_step *step)
{
    enum hprof_via_kind kind = step->public.kind;
    step->public.label = step->public.thread = step->public.frame = NULL;
    if (kind == HPROF_VIA_ROOT)
        snprintf(step->via, sizeof step->via, "%s root", hprof_root_kind_name(step->public.root));
    else if (kind == HPROF_VIA_ELEMENT || kind == HPROF_VIA_VALUE)
        step->public.via = "[*]";
}

/* Many rows may lie below one long array, so the search for their indexes has a budget. */
static bool name_reference(struct merging *job, struct hp_step *step)
{
    uint32_t from = hp_parent(job->heap, step->node);
    struct hp_object array;
    if (hp_object_of(job->heap, from, &array) && array.cls->public.element_type &&
        array.cls->public.id != step->object.id &&
        (job->searched += array.length) > SEARCHED_HEAPS * job->heap->file.heap_bytes)
        return hp_step_by_edge(&job->steps, &array, &(struct hp_edge){.kind = HPROF_VIA_ELEMENT},
                               true, step);
    return hp_step_from(&job->steps, from, step);
}

static void visit_rows(struct merging *job, hprof_step_fn *visit, void *context)
{
    for (uint32_t index = 0; (index = hp_fold_next(&job->fold, index));) {
        const struct hp_row *row = &job->fold.rows.items[index];
        struct hp_step step;
        if (!row->total) /* a link of a chain, whose objects count in the row above */
            continue;
        hp_step_begin(&job->steps, row->sample, &step);
        if (!name_reference(job, &step))
            return;
        if (row->count > 1)
            generalize(&step);
        step.public.depth = row->depth - 1;
        step.public.objects = row->count;
        step.public.count = row->total;
        if (!visit(context, &step.public))
            return;
    }
}

enum hprof_status hprof_heap_merged_paths(struct hprof_heap *heap, const struct hprof_query *given,
                                          hprof_step_fn *visit, void *context)
{
    struct merging job = {.heap = heap};
    if (hp_query_begin(heap, given, &job.query) &&
        hp_index_require(heap, HP_STEP_PARTS, &hp_paths_part, &hp_object_graph_part) &&
        hp_steps_open(heap, &job.query, &job.steps) && hp_fold_begin(heap, UINT64_MAX, &job.fold) &&
        merge(&job))
        visit_rows(&job, visit, context);
    hp_array_free(&heap->store, &job.waiting);
    hp_array_free(&heap->store, &job.inner);
    hp_array_free(&heap->store, &job.stack);
    free(job.plain);
    hp_map_free(&job.numbers);
    hp_fold_end(&job.fold);
    hp_steps_close(&job.steps);
    return hp_query_end(heap, &job.query);
}
