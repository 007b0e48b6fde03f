#include "analysis/query.h"

#include "base/options.h"
#include "base/system.h"
#include "model/class_glob.h"

bool hp_query_begin(struct hprof_heap *heap, const struct hprof_query *given,
                    struct hp_query *query)
{
    struct hprof_query options;
    hp_query_reset(heap);
    *query = (struct hp_query){0};
    static const uint8_t zeros[sizeof options.reserved];
    if (!hp_options_copy(&options, sizeof options, given) ||
        memcmp(options.reserved, zeros, sizeof zeros) != 0)
        return hp_fail(&heap->error, HPROF_ERROR_MISUSE, HP_BAD_OPTIONS);
    *query = (struct hp_query){.limit = options.limit ? options.limit : UINT64_MAX,
                               .retained = options.retained,
                               .no_values = options.no_values,
                               .unreachable = options.unreachable,
                               .no_retained = options.no_retained,
                               .narrowed = options.class_glob,
                               .chosen = hp_malloc(heap->classes.count * sizeof *query->chosen)};
    if (!query->chosen)
        return hp_no_memory(heap);
    memset(query->chosen, true, heap->classes.count * sizeof *query->chosen);
    if (!options.class_glob)
        return true;
    return hp_select_classes(heap, options.class_glob, query->chosen, &heap->error);
}

enum hprof_status hp_query_end(struct hprof_heap *heap, struct hp_query *query)
{
    free(query->chosen);
    return heap->error.status;
}

bool hp_query_node(struct hprof_heap *heap, uint64_t id, uint32_t *node)
{
    *node = hp_node(heap, id);
    if (*node)
        return true;
    return hp_fail(&heap->error, HPROF_ERROR_NOT_FOUND,
                   "no object has the id 0x%llx; ids differ from one dump to the next",
                   (unsigned long long)id);
}
