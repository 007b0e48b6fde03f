/* Classes, and what their objects occupy and retain. */
#include "analysis/query.h"
#include "base/system.h"
#include "index/tree.h"

enum hprof_status hprof_heap_classes(struct hprof_heap *heap, const struct hprof_query *given,
                                     hprof_class_fn *visit, void *context)
{
    struct hp_query query;
    bool go_on = hp_query_begin(heap, given, &query);
    for (uint32_t i = 0; go_on && query.limit && i < heap->classes.count; i++) {
        if (query.chosen[i]) {
            go_on = visit(context, &heap->classes.items[i].public);
            query.limit--;
        }
    }
    return hp_query_end(heap, &query);
}

/* An object counts for its group unless it lies in the subtree of the last one that did. */
uint64_t *hp_retained_by_class(struct hprof_heap *heap, const uint32_t *leader)
{
    if (!hp_index_require(heap, &hp_subtrees_part))
        return NULL;
    uint64_t *retained = hp_calloc(heap->classes.count, sizeof(uint64_t) + sizeof(uint32_t));
    if (!retained) {
        hp_no_memory(heap);
        return NULL;
    }
    uint32_t *covered = (uint32_t *)(retained + heap->classes.count);
    struct hp_tree tree = hp_tree(heap);
    for (uint32_t at = 1; at < tree.count; at++) {
        uint32_t place = tree.order[at], index = hp_class_of(heap, tree.node[place])->index;
        index = leader ? leader[index] : index;
        if (at >= covered[index]) {
            retained[index] += tree.retained[place];
            covered[index] = tree.end[place];
        }
    }
    return retained;
}

static bool add_retained(struct hprof_heap *heap, struct hprof_histogram_row *rows)
{
    uint64_t *retained = hp_retained_by_class(heap, NULL);
    if (!retained)
        return false;
    for (uint32_t i = 0; i < heap->classes.count; i++)
        rows[i].retained = retained[i];
    free(retained);
    return true;
}

static int compare_rows(const void *left, const void *right)
{
    const struct hprof_histogram_row *a = left, *b = right;
    int order = hp_order(b->retained, a->retained);
    return order ? order : hp_compare_classes(hp_class_from(a->cls), hp_class_from(b->cls));
}

static void visit_rows(const struct hprof_heap *heap, const struct hp_query *query,
                       struct hprof_histogram_row *rows, hprof_histogram_fn *visit, void *context)
{
    size_t count = 0;
    for (uint32_t i = 0; i < heap->classes.count; i++)
        if (query->chosen[i] && heap->classes.items[i].public.count)
            rows[count++] = (struct hprof_histogram_row){
                &heap->classes.items[i].public, query->retained ? rows[i].retained : HPROF_ABSENT};
    hp_sort(rows, count, sizeof *rows, compare_rows);
    for (size_t i = 0; i < hp_min(count, query->limit) && visit(context, &rows[i]); i++)
        continue;
}

enum hprof_status hprof_heap_histogram(struct hprof_heap *heap, const struct hprof_query *given,
                                       hprof_histogram_fn *visit, void *context)
{
    struct hp_query query;
    struct hprof_histogram_row *rows = NULL;
    if (hp_query_begin(heap, given, &query) &&
        ((rows = hp_calloc(heap->classes.count, sizeof *rows)) || hp_no_memory(heap)) &&
        (!query.retained || add_retained(heap, rows)))
        visit_rows(heap, &query, rows, visit, context);
    free(rows);
    return hp_query_end(heap, &query);
}
