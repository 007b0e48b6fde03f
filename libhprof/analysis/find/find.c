/* Reports the hits of a search, each with its owner and the text around the match. */
#include "analysis/find/excerpt.h"
#include "analysis/find/hits.h"
#include "analysis/owners/owners.h"
#include "analysis/query.h"
#include "base/append.h"
#include "base/options.h"
#include "index/offsets.h"
#include "model/edge.h"
#include "model/mapping.h"
#include "model/names.h"

/* Beyond so many edges a referrer is named by its class, so that many hits stay cheap. */
#define MAX_SEARCHED_EDGES 4096

struct report {
    struct hprof_heap *heap;
    struct hp_query query;
    struct hp_pattern pattern;
    struct hp_matcher *matcher;
    struct hp_array hits;
    uint64_t total, reported;
    hprof_hit_fn *visit;
    void *context;
};

/* Returns the first hit from `node` on, or 0 where there is none. */
static uint32_t next_hit(const struct report *report, uint64_t node)
{
    const uint64_t *hits = report->hits.data;
    while (node < report->heap->ids.nodes) {
        uint64_t rest = hits[node / 64] >> node % 64;
        if (rest)
            return (uint32_t)node + (uint32_t)__builtin_ctzll(rest);
        node += 64 - node % 64;
    }
    return 0;
}

static bool is_chosen(const struct report *report, uint32_t node)
{
    const struct hprof_heap *heap = report->heap;
    if (!report->query.narrowed)
        return true;
    const struct hp_class *cls = hp_record_class(heap, heap->file.bytes + hp_offset_of(heap, node));
    return cls && report->query.chosen[cls->index];
}

static bool find_field_edge(const struct hprof_heap *heap, const struct hp_object *source,
                            uint64_t target, struct hp_edge *edge)
{
    if (source->cls->public.element_type)
        return false;
    struct hp_edge_cursor edges;
    hp_edges_begin(&edges, heap, source);
    for (unsigned i = 0; i < MAX_SEARCHED_EDGES && hp_edges_next(&edges, edge); i++)
        if (edge->target == target && edge->declarer)
            return true;
    return false;
}

static const char *name_referrer(struct hprof_heap *heap, uint32_t node, uint64_t id,
                                 char out[HP_NAME_SIZE])
{
    struct hp_object parent;
    if (!hp_owner_of(heap, node) || !hp_object_of(heap, hp_owners(heap)->parent[node], &parent))
        return NULL;
    struct hp_edge edge;
    if (!find_field_edge(heap, &parent, id, &edge))
        return parent.cls->public.name;
    const char *field = edge.field ? edge.field->public.name
                                   : hp_static_name(heap, edge.declarer, edge.name_id, "<static>");
    if (!field)
        return NULL;
    *out = '\0';
    hp_append(out, HP_NAME_SIZE, "%s.%s", edge.declarer->public.name, field);
    return out;
}

/* Returns false to stop. */
static bool report_hit(struct report *report, uint32_t node)
{
    struct hprof_heap *heap = report->heap;
    struct hp_object object;
    struct hp_string text;
    size_t end;
    if (!hp_object_of(heap, node, &object) ||
        !hp_match_object(heap, report->matcher, &object, &text, &end))
        return true;
    char value[HP_EXCERPT_SIZE], referrer[HP_NAME_SIZE];
    bool is_bytes = object.cls->public.element_type == HPROF_TYPE_BYTE;
    hp_excerpt(text, end, is_bytes && text.encoding == HPROF_ENCODING_LATIN1, value);
    struct hprof_hit hit = {.id = object.id,
                            .cls = &object.cls->public,
                            .owner = hp_owner_name(heap, hp_owner_of(heap, node)),
                            .referrer = name_referrer(heap, node, object.id, referrer),
                            .value = value,
                            .total = report->total};
    if (heap->error.status || !report->visit(report->context, &hit))
        return false;
    return ++report->reported < report->query.limit;
}

static bool report_hits(struct report *report, bool reachable)
{
    for (uint32_t node = 0; (node = next_hit(report, (uint64_t)node + 1));) {
        bool is_reachable = hp_owner_of(report->heap, node);
        if (is_reachable == reachable && is_chosen(report, node) && !report_hit(report, node))
            return false;
    }
    return true;
}

static bool run(struct report *report, const struct hprof_find_query *given)
{
    struct hprof_heap *heap = report->heap;
    struct hprof_find_query options;
    if (!hp_options_copy(&options, sizeof options, given))
        return hp_fail(&heap->error, HPROF_ERROR_MISUSE, HP_BAD_OPTIONS);
    struct hprof_query narrowing = {sizeof narrowing, options.class_glob, .limit = options.limit};
    if (!hp_query_begin(heap, &narrowing, &report->query))
        return false;
    if (!hp_pattern_compile(&options, &report->pattern, &heap->error))
        return false;
    if (heap->file.redacted)
        return hp_fail(&heap->error, HPROF_ERROR_NOT_FOUND,
                       "the dump is redacted, so it has no text to search");
    if (!hp_find_hits(heap, &report->pattern, &report->hits))
        return false;

    for (uint32_t node = 0; (node = next_hit(report, (uint64_t)node + 1));)
        report->total += is_chosen(report, node);
    if (!report->total)
        return true;
    report->matcher = hp_matcher_create(&report->pattern);
    if (!report->matcher)
        return hp_no_memory(heap);
    if (!hp_index_require(heap, &hp_owners_part))
        return false;
    return report_hits(report, true) && report_hits(report, false);
}

enum hprof_status hprof_heap_find(struct hprof_heap *heap, const struct hprof_find_query *query,
                                  hprof_hit_fn *visit, void *context)
{
    struct report report = {.heap = heap, .visit = visit, .context = context};
    hp_query_reset(heap);
    run(&report, query);
    hp_matcher_free(report.matcher);
    hp_pattern_free(&report.pattern);
    hp_array_free(&heap->store, &report.hits);
    return hp_query_end(heap, &report.query);
}
