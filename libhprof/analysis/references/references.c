/* Counts the references of each kind by their state, and measures what only they keep alive. */
#include "analysis/query.h"
#include "analysis/references/reachability.h"
#include "model/metadata.h"
#include "model/pass.h"

#define ALL_KINDS ((1u << HP_REFERENCE_KINDS) - 1)

struct summary {
    struct hp_reference_search search;
    struct hprof_reference_row rows[HP_REFERENCE_KINDS];
};

static bool count_reference(void *context, const struct hp_object *object, unsigned worker,
                            struct hprof_error *error)
{
    (void)worker, (void)error;
    struct summary *summary = context;
    struct hp_reference reference = hp_searched_reference(&summary->search, object);
    struct hprof_reference_row *row = &summary->rows[hp_searched_kind(&summary->search, object)];
    hp_add_to_total(&row->count, 1);
    hp_add_to_total(&row->cleared, !reference.referent);
    hp_add_to_total(&row->queued, reference.is_queued);
    return true;
}

/* The kinds are numbered from the strongest to the weakest. */
static bool measure_kinds(struct summary *summary)
{
    struct hp_reached by_all, by_stronger = {0};
    if (!hp_follow_references(&summary->search, ALL_KINDS, &by_all))
        return false;
    for (unsigned kind = 0; kind < HP_REFERENCE_KINDS; kind++) {
        struct hprof_reference_row *row = &summary->rows[kind];
        if (!row->count)
            continue;
        unsigned this_kind = 1u << kind, stronger_kinds = this_kind - 1;
        struct hp_reached by_others, by_this_or_stronger;
        if (!hp_follow_references(&summary->search, ALL_KINDS & ~this_kind, &by_others))
            return false;
        if (!hp_follow_references(&summary->search, this_kind | stronger_kinds,
                                  &by_this_or_stronger))
            return false;
        row->held = by_all.bytes - by_others.bytes;
        row->held_objects = by_all.objects - by_others.objects;
        row->kept = by_this_or_stronger.bytes - by_stronger.bytes;
        by_stronger = by_this_or_stronger;
    }
    return true;
}

/* Adds what the runtime recorded about its reference processing. */
static void add_recorded_figures(const struct hprof_heap *heap, struct hprof_reference_row *row)
{
    row->processed = row->nanoseconds = HPROF_ABSENT;
    for (const struct hp_metadata_record *record = NULL;
         (record = hp_metadata_next(heap, record, "references"));) {
        const char *kind = hp_metadata_text(record, "kind");
        if (kind && !strcmp(kind, hprof_reference_kind_name(row->kind))) {
            row->processed = hp_metadata_number(record, "processed");
            row->nanoseconds = hp_metadata_number(record, "nanoseconds");
        }
    }
}

static bool summarize(struct hprof_heap *heap, struct summary *summary)
{
    if (!hp_reference_search_open(&summary->search, heap))
        return false;
    if (!hp_each_object(heap, "reading references", summary->search.is_reference, count_reference,
                        summary))
        return false;
    for (unsigned kind = 0; kind < HP_REFERENCE_KINDS; kind++) {
        struct hprof_reference_row *row = &summary->rows[kind];
        row->kind = kind;
        if (!summary->search.queues.exist)
            row->queued = HPROF_ABSENT;
        add_recorded_figures(heap, row);
    }
    return measure_kinds(summary);
}

enum hprof_status hp_compute_references(struct hprof_heap *heap, hprof_reference_fn *visit,
                                        void *context)
{
    struct summary summary = {0};
    hp_query_reset(heap);
    if (summarize(heap, &summary))
        for (unsigned kind = 0; kind < HP_REFERENCE_KINDS; kind++)
            if (!visit(context, &summary.rows[kind]))
                break;
    hp_reference_search_close(&summary.search);
    return heap->error.status;
}
