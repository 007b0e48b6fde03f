/* Lists the classes, and the bytes that their objects occupy and retain. */
#include "analysis/histogram.h"

#include "analysis/query.h"
#include "base/system.h"
#include "store/sort.h"

static void visit_classes(const struct hprof_heap *heap, const struct hp_query *query,
                          hprof_class_fn *visit, void *context)
{
    uint64_t remaining = query->limit;
    HP_FOR_EACH_CLASS (cls, heap) {
        if (!query->chosen[cls->index])
            continue;
        if (!visit(context, &cls->public) || --remaining == 0)
            return;
    }
}

enum hprof_status hprof_heap_classes(struct hprof_heap *heap, const struct hprof_query *given,
                                     hprof_class_fn *visit, void *context)
{
    struct hp_query query;
    if (hp_query_begin(heap, given, &query))
        visit_classes(heap, &query, visit, context);
    return hp_query_end(heap, &query);
}

/* An object counts unless it lies in the subtree of the last one that counted for its class. */
uint64_t *hp_retained_by_class(struct hprof_heap *heap, const uint32_t *leader)
{
    if (!hp_index_require(heap, &hp_subtrees_part))
        return NULL;
    uint64_t *retained = hp_calloc(heap->classes.count, sizeof *retained);
    uint32_t *counted_until = hp_calloc(heap->classes.count, sizeof *counted_until);
    if (!retained || !counted_until) {
        free(retained);
        free(counted_until);
        hp_no_memory(heap);
        return NULL;
    }
    struct hp_tree tree = hp_tree(heap);
    for (uint32_t at = 1; at < tree.count; at++) {
        uint32_t node = tree.order[at];
        uint32_t index = hp_class_of(heap, node)->index;
        index = leader ? leader[index] : index;
        if (at >= counted_until[index]) {
            retained[index] += hp_retained_size(&tree, node);
            counted_until[index] = tree.end[node];
        }
    }
    free(counted_until);
    return retained;
}

static int compare_rows(const void *left, const void *right)
{
    const struct hprof_histogram_row *a = left, *b = right;
    int order = hp_order(b->retained, a->retained);
    order = order ? order : hp_order(b->shallow, a->shallow);
    return order ? order : hp_compare_classes(hp_class_from(a->cls), hp_class_from(b->cls));
}

/* Fills in `count` and `shallow`. The rows are by class index. */
static void count_objects(const struct hprof_heap *heap, bool unreachable,
                          struct hprof_histogram_row *rows)
{
    if (!unreachable) {
        HP_FOR_EACH_CLASS (cls, heap)
            rows[cls->index] = (struct hprof_histogram_row){.count = cls->public.count,
                                                            .shallow = cls->public.shallow};
        return;
    }
    const struct hp_tree tree = hp_tree(heap);
    for (uint32_t node = 1; node < heap->ids.nodes; node++) {
        if (hp_is_reachable(&tree, node))
            continue;
        struct hprof_histogram_row *row = &rows[hp_class_of(heap, node)->index];
        row->count++;
        row->shallow += hp_shallow(heap, node);
    }
}

/* `retained` is by class index, or null where the caller did not ask for it. */
static void visit_rows(struct hprof_heap *heap, const struct hp_query *query,
                       const uint64_t *retained, hprof_histogram_fn *visit, void *context)
{
    struct hprof_histogram_row *rows =
        hp_backing_calloc(hp_heap_backing(heap), heap->classes.count, sizeof *rows);
    if (!rows) {
        hp_no_memory(heap);
        return;
    }
    count_objects(heap, query->unreachable, rows);
    size_t count = 0;
    HP_FOR_EACH_CLASS (cls, heap) {
        struct hprof_histogram_row row = rows[cls->index];
        row.cls = &cls->public;
        row.retained = retained ? retained[cls->index] : HPROF_ABSENT;
        if (query->chosen[cls->index] && row.count)
            rows[count++] = row;
    }
    count = hp_sort_least(rows, count, sizeof *rows, query->limit, compare_rows);
    for (size_t i = 0; i < count; i++)
        if (!visit(context, &rows[i]))
            break;
    hp_backing_free(rows);
}

static void visit_histogram(struct hprof_heap *heap, const struct hp_query *query,
                            hprof_histogram_fn *visit, void *context)
{
    if (query->unreachable && !hp_index_require(heap, &hp_dominators_part))
        return;
    bool wants_retained = query->retained && !query->unreachable;
    uint64_t *retained = wants_retained ? hp_retained_by_class(heap, NULL) : NULL;
    if (wants_retained && !retained)
        return;
    visit_rows(heap, query, retained, visit, context);
    free(retained);
}

enum hprof_status hp_compute_histogram(struct hprof_heap *heap, const struct hprof_query *given,
                                       hprof_histogram_fn *visit, void *context)
{
    struct hp_query query;
    if (hp_query_begin(heap, given, &query))
        visit_histogram(heap, &query, visit, context);
    return hp_query_end(heap, &query);
}
