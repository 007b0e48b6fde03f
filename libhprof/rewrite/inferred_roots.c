#include "rewrite/inferred_roots.h"

#include "index/object_graph.h"
#include "index/offsets.h"
#include "index/root_edges.h"

#include <stdio.h>

bool hp_plan_inferred_roots(struct hp_rewrite *job)
{
    struct hprof_heap *heap = job->heap;
    if (!heap->summary.damaged)
        return true;
    if (!hp_index_require(heap, &hp_object_graph_part, &hp_root_edges_part, &hp_offsets_part))
        return false;
    for (const uint32_t *node = hp_graph_targets(hp_object_graph(heap), 0); *node; node++) {
        struct hp_object object;
        if (hp_has_root_edge(heap, 0, *node) || !hp_object_of(heap, *node, &object))
            continue;
        if (!HP_PUSH(&job->inferred_roots, object.id))
            return hp_no_memory(heap);
    }
    HP_SORT(&job->inferred_roots, hp_compare_u64);
    return true;
}

void hp_rewrite_inferred_roots_metadata(struct hp_rewrite *job)
{
    if (!job->inferred_roots.count)
        return;
    char text[64];
    snprintf(text, sizeof text, HP_METADATA_PREFIX "roots\trecorded=%llu",
             (unsigned long long)job->heap->file.root_records.count);
    hprof_raw_metadata(job->writer, text, strlen(text));
}

bool hp_rewrite_inferred_roots(struct hp_rewrite *job)
{
    for (size_t i = 0; i < job->inferred_roots.count; i++)
        hprof_raw_root(job->writer, HPROF_ROOT_UNKNOWN, job->inferred_roots.items[i], 0, 0);
    return true;
}
