/* The finalizer backlog: the objects that are waiting for their finalizer to run, by class. */
#include "analysis/query.h"
#include "analysis/references/reachability.h"
#include "base/system.h"
#include "index/tree.h"
#include "model/pass.h"

struct backlog {
    struct hp_reference_search search;
    uint64_t waiting;
    struct hprof_finalizer_row *rows; /* They are indexed by class until they are sorted. */
};

/* Returns the node that a reference is waiting to finalize, or 0. */
static uint32_t waiting_node(const struct hp_reference_search *search,
                             const struct hp_object *object)
{
    if (hp_searched_kind(search, object) != HPROF_REFERENCE_FINAL)
        return 0;
    struct hp_reference reference = hp_searched_reference(search, object);
    uint32_t zombie = hp_node(search->heap, reference.zombie);
    if (zombie)
        return zombie;
    uint32_t referent = hp_node(search->heap, reference.referent);
    return reference.is_queued || !hp_bit(search->search.reached, referent) ? referent : 0;
}

static bool count_waiting(void *context, const struct hp_object *object, unsigned worker,
                          struct hprof_error *error)
{
    (void)worker, (void)error;
    struct backlog *backlog = context;
    hp_add_to_total(&backlog->waiting, waiting_node(&backlog->search, object) != 0);
    return true;
}

static bool add_to_row(void *context, const struct hp_object *object, unsigned worker,
                       struct hprof_error *error)
{
    (void)worker, (void)error;
    struct backlog *backlog = context;
    const struct hprof_heap *heap = backlog->search.heap;
    uint32_t node = waiting_node(&backlog->search, object);
    if (!node)
        return true;
    struct hprof_finalizer_row *row = &backlog->rows[hp_class_of(heap, node)->index];
    struct hp_tree tree = hp_tree(heap);
    hp_add_to_total(&row->count, 1);
    hp_add_to_total(&row->queued, hp_searched_reference(&backlog->search, object).is_queued);
    hp_add_to_total(&row->shallow, hp_shallow(heap, node));
    hp_add_to_total(&row->retained, hp_retained_size(&tree, node));
    return true;
}

/* Most heaps have no backlog, so the dominator tree is built only once one has been found. */
static bool find_backlog(struct hprof_heap *heap, struct backlog *backlog)
{
    if (!hp_reference_search_open(&backlog->search, heap))
        return false;
    backlog->rows =
        hp_backing_calloc(hp_heap_backing(heap), heap->classes.count, sizeof *backlog->rows);
    if (!backlog->rows)
        return hp_no_memory(heap);
    struct hp_reached softly_reachable;
    if (!hp_follow_references(&backlog->search, 1u << HPROF_REFERENCE_SOFT, &softly_reachable))
        return false;
    const bool *is_reference = backlog->search.is_reference;
    if (!hp_each_object(heap, "reading finalizers", is_reference, count_waiting, backlog))
        return false;
    if (!backlog->waiting)
        return true;
    if (!hp_index_require(heap, &hp_dominators_part))
        return false;
    return hp_each_object(heap, "measuring finalizers", is_reference, add_to_row, backlog);
}

static int compare_rows(const void *left, const void *right)
{
    const struct hprof_finalizer_row *a = left, *b = right;
    int order = hp_order(b->retained, a->retained);
    return order ? order : hp_order(hp_class_from(a->cls)->index, hp_class_from(b->cls)->index);
}

static void visit_rows(struct backlog *backlog, const struct hp_query *query,
                       hprof_finalizer_fn *visit, void *context)
{
    struct hprof_finalizer_row *rows = backlog->rows;
    size_t count = 0;
    HP_FOR_EACH_CLASS (cls, backlog->search.heap) {
        struct hprof_finalizer_row row = rows[cls->index];
        if (!row.count || !query->chosen[cls->index])
            continue;
        row.cls = &cls->public;
        if (!backlog->search.queues.exist)
            row.queued = HPROF_ABSENT;
        rows[count++] = row;
    }
    hp_sort(rows, count, sizeof *rows, compare_rows);
    for (size_t i = 0; i < hp_min(count, query->limit); i++)
        if (!visit(context, &rows[i]))
            return;
}

enum hprof_status hp_compute_finalizers(struct hprof_heap *heap, const struct hprof_query *given,
                                        hprof_finalizer_fn *visit, void *context)
{
    struct backlog backlog = {0};
    struct hp_query query;
    if (hp_query_begin(heap, given, &query) && find_backlog(heap, &backlog))
        visit_rows(&backlog, &query, visit, context);
    hp_backing_free(backlog.rows);
    hp_reference_search_close(&backlog.search);
    return hp_query_end(heap, &query);
}
