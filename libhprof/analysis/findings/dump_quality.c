#include "analysis/findings/dump_quality.h"

#include "base/system.h"
#include "index/tree.h"

/* Garbage must also be more than half of the heap. */
#define MIN_GARBAGE_BYTES ((uint64_t)16 << 20)

bool hp_check_damage(const struct hp_finding_sink *sink)
{
    const struct hprof_summary *summary = &sink->heap->summary;
    if (!summary->damaged)
        return true;
    /* Linking decides whether the roots have to be inferred. */
    if (!hp_index_require(sink->heap, &hp_node_table_part))
        return false;
    struct hp_finding finding = {HPROF_FINDING_DAMAGE, .count = HPROF_ABSENT,
                                 .bytes = HPROF_ABSENT};
    hp_finding_append(&finding, "The dump is damaged, and an unknown amount of it is missing. "
                                "Counts and sizes are lower bounds, and the real leak may be in "
                                "the missing part. ");
    if (summary->roots_inferred)
        hp_finding_append(&finding, "Its roots are inferred, so paths, owners and retained sizes "
                                    "are estimates.");
    else
        hp_finding_append(&finding, "Live objects may look unreachable, and paths, owners and "
                                    "retained sizes may be wrong.");
    return hp_finding_report(sink, &finding);
}

static const struct hp_class *largest_garbage_class(struct hprof_heap *heap)
{
    if (!hp_index_require(heap, &hp_dominators_part))
        return NULL;
    uint64_t *bytes = hp_calloc(heap->classes.count, sizeof *bytes);
    if (!bytes) {
        (void)hp_no_memory(heap);
        return NULL;
    }
    const struct hp_tree tree = hp_tree(heap);
    for (uint32_t node = 1; node < heap->ids.nodes; node++)
        if (!hp_is_reachable(&tree, node))
            bytes[hp_class_of(heap, node)->index] += hp_shallow(heap, node);
    const struct hp_class *largest = hp_leading_class(heap, bytes);
    free(bytes);
    return largest;
}

bool hp_check_garbage(const struct hp_finding_sink *sink)
{
    struct hprof_heap *heap = sink->heap;
    /* In a damaged dump, an object may look unreachable only because its holder is missing. */
    if (heap->summary.damaged || heap->summary.bytes < MIN_GARBAGE_BYTES)
        return true;
    if (!hp_index_require(heap, &hp_dominators_part))
        return false;
    const struct hprof_reachability *totals = hp_tree(heap).reachability;
    struct hp_finding finding = {HPROF_FINDING_GARBAGE, .count = totals->unreachable_objects,
                                 .bytes = totals->unreachable_bytes};
    if (finding.bytes < MIN_GARBAGE_BYTES || finding.bytes <= totals->reachable_bytes)
        return true;
    double share =
        (double)finding.bytes / ((double)finding.bytes + (double)totals->reachable_bytes);
    const struct hp_class *largest = largest_garbage_class(heap);
    if (!largest)
        return false;
    hp_finding_append_count(&finding);
    hp_finding_append(&finding,
                      " unreachable %s %.1f%% of the dump's heap, led by %s. That is garbage "
                      "which no collection has freed yet, and not a leak.",
                      finding.count == 1 ? "object makes up" : "objects make up", 100 * share,
                      largest->public.name);
    return hp_finding_report(sink, &finding);
}
