#include "analysis/findings/finalizer_backlog.h"

#include "analysis/describe.h"
#include "analysis/selection.h"
#include "base/system.h"
#include "index/offsets.h"
#include "java/references.h"

#define MIN_WAITING_OBJECTS 1000

struct backlog {
    struct hprof_heap *heap;
    /* These three arrays are indexed by class. */
    bool *chosen;
    struct hp_reference_layout *layouts;
    uint64_t *waiting;
    struct hp_reference_queues queues;
    struct hp_selection selection;
    struct hp_finding finding;
};

/* Returns the number of final references. */
static uint64_t choose_classes(struct backlog *backlog)
{
    uint64_t references = 0;
    HP_FOR_EACH_CLASS (cls, backlog->heap) {
        struct hp_reference_layout *layout = &backlog->layouts[cls->index];
        if (!cls->objects || !hp_reference_layout(cls, layout))
            continue;
        backlog->chosen[cls->index] = layout->kind == HPROF_REFERENCE_FINAL;
        references += backlog->chosen[cls->index] ? cls->objects : 0;
    }
    return references;
}

/*
 * Returns the node that a reference is waiting to finalize, or 0. An object that is not queued yet
 * counts if its reference dominates it, which needs no search of the graph.
 */
static uint32_t waiting_node(const struct backlog *backlog, const struct hp_object *object)
{
    const struct hprof_heap *heap = backlog->heap;
    struct hp_reference reference =
        hp_read_reference(heap, object, &backlog->layouts[object->cls->index], &backlog->queues);
    if (reference.zombie)
        return hp_node(heap, reference.zombie);
    uint32_t referent = hp_node(heap, reference.referent);
    if (!referent || reference.is_queued)
        return referent;
    return hp_describe(heap, referent).dominator == object->id ? referent : 0;
}

static bool find_waiting(struct backlog *backlog)
{
    struct hprof_heap *heap = backlog->heap;
    backlog->layouts =
        hp_backing_calloc(hp_heap_backing(heap), heap->classes.count, sizeof *backlog->layouts);
    backlog->waiting = hp_calloc(heap->classes.count, sizeof *backlog->waiting);
    if (!backlog->chosen || !backlog->layouts || !backlog->waiting)
        return hp_no_memory(heap);
    if (choose_classes(backlog) < MIN_WAITING_OBJECTS)
        return true;
    if (!hp_index_require(heap, &hp_dominators_part, &hp_offsets_part))
        return false;
    if (!hp_select(heap, backlog->chosen, &backlog->selection))
        return false;
    backlog->queues = hp_reference_queues(heap);
    struct hp_tree tree = hp_tree(heap);
    struct hp_object object;
    for (uint64_t at = 0; hp_selection_next(heap, &backlog->selection, &at, &object);) {
        uint32_t node = waiting_node(backlog, &object);
        if (!node)
            continue;
        backlog->waiting[hp_class_of(heap, node)->index]++;
        backlog->finding.bytes += hp_retained_size(&tree, node);
        if (!hp_finding_add(heap, &backlog->finding, node, 1))
            return false;
    }
    return true;
}

static bool report_backlog(const struct hp_finding_sink *sink, struct backlog *backlog)
{
    struct hp_finding *finding = &backlog->finding;
    if (finding->count < MIN_WAITING_OBJECTS)
        return true;
    hp_finding_append_count(finding);
    hp_finding_append(finding, " objects, led by %s, are waiting for the finalizer thread.",
                      hp_leading_class(sink->heap, backlog->waiting)->public.name);
    return hp_finding_report(sink, finding);
}

bool hp_check_finalizers(const struct hp_finding_sink *sink)
{
    bool *chosen = hp_calloc(sink->heap->classes.count, sizeof *chosen);
    struct backlog backlog = {
        .heap = sink->heap, .chosen = chosen, .finding.kind = HPROF_FINDING_FINALIZERS};
    bool goes_on = find_waiting(&backlog);
    if (goes_on)
        goes_on = report_backlog(sink, &backlog);
    hp_finding_free(&backlog.finding);
    hp_selection_free(sink->heap, &backlog.selection);
    free(chosen);
    hp_backing_free(backlog.layouts);
    free(backlog.waiting);
    return goes_on;
}
