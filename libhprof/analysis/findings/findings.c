/* Answers hprof_heap_findings(). finding.h explains the model. */
#include "analysis/findings/dump_quality.h"
#include "analysis/findings/finalizer_backlog.h"
#include "analysis/findings/native_memory.h"
#include "analysis/findings/open_resources.h"
#include "analysis/findings/similar_threads.h"
#include "analysis/query.h"

const char *hprof_finding_kind_name(enum hprof_finding_kind kind)
{
    static const char *const names[] = {
        [HPROF_FINDING_DAMAGE] = "damage",
        [HPROF_FINDING_GARBAGE] = "garbage",
        [HPROF_FINDING_THREADS] = "threads",
        [HPROF_FINDING_VIRTUAL_THREADS] = "virtual-threads",
        [HPROF_FINDING_DIRECT_BUFFERS] = "direct-buffers",
        [HPROF_FINDING_MAPPED_BUFFERS] = "mapped-buffers",
        [HPROF_FINDING_WRAPPED_BUFFERS] = "wrapped-buffers",
        [HPROF_FINDING_MEMORY_SEGMENTS] = "memory-segments",
        [HPROF_FINDING_DEFLATERS] = "deflaters",
        [HPROF_FINDING_INFLATERS] = "inflaters",
        [HPROF_FINDING_ZIP_FILES] = "zip-files",
        [HPROF_FINDING_FILE_DESCRIPTORS] = "file-descriptors",
        [HPROF_FINDING_FINALIZERS] = "finalizers",
    };
    return (unsigned)kind < HP_COUNT(names) ? names[kind] : NULL;
}

enum hprof_status hp_compute_findings(struct hprof_heap *heap, hprof_finding_fn *visit,
                                      void *context)
{
    static bool (*const checks[])(const struct hp_finding_sink *) = {
        hp_check_damage,        hp_check_garbage,   hp_check_threads,
        hp_check_native_memory, hp_check_resources, hp_check_finalizers,
    };
    const struct hp_finding_sink sink = {heap, visit, context};
    hp_query_reset(heap);
    for (size_t i = 0; i < HP_COUNT(checks); i++)
        if (!checks[i](&sink))
            break;
    return heap->error.status;
}
