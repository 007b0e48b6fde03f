/* Reports the findings of the checks for waste. findings.h explains the model. */
#include "analysis/owners/owners.h"
#include "analysis/query.h"
#include "analysis/waste/checks.h"
#include "index/offsets.h"
#include "java/label.h"

static const char *const kind_names[] = {
    [HPROF_WASTE_DUPLICATE_STRING] = "duplicate-string",
    [HPROF_WASTE_DUPLICATE_ARRAY] = "duplicate-array",
    [HPROF_WASTE_EMPTY_COLLECTION] = "empty-collection",
    [HPROF_WASTE_OVERSIZED_COLLECTION] = "oversized-collection",
    [HPROF_WASTE_ZERO_ARRAY] = "zero-array",
    [HPROF_WASTE_BOXED_NUMBER] = "boxed-number",
    [HPROF_WASTE_PADDING] = "padding",
};

const char *hprof_waste_kind_name(enum hprof_waste_kind kind)
{
    return (unsigned)kind < HP_COUNT(kind_names) ? kind_names[kind] : NULL;
}

/* Names each finding's site, and drops the findings that no program could act on. */
static bool name_findings(struct hp_findings *findings)
{
    size_t kept = 0;
    for (size_t i = 0; i < findings->list.count; i++) {
        struct hp_finding finding = findings->list.items[i];
        struct hp_site_description site;
        if (!hp_describe_site(findings->heap, &findings->sites, finding.site, &site))
            return false;
        finding.row.where = site.name;
        finding.row.owner = &site.owner->public;
        finding.row.charged_to = hp_owner_name(findings->heap, finding.owner);
        if (!site.is_synthetic)
            findings->list.items[kept++] = finding;
    }
    findings->list.count = kept;
    return true;
}

static bool check_objects(struct hp_findings *findings)
{
    return hp_run_checks(findings) && name_findings(findings);
}

static bool add_padding(void *context, const struct hprof_ledger_row *row)
{
    struct hp_findings *findings = context;
    if (!row->cls || !row->lost)
        return true;
    struct hp_finding finding = {.row = {HPROF_WASTE_PADDING, row->cls->name, row->cls,
                                         .count = row->cls->count, .bytes = row->lost}};
    return HP_BACKED_PUSH(hp_heap_backing(findings->heap), &findings->list, finding);
}

/* A redacted dump has no sizes of collections and no contents, so only its padding is known. */
static bool find_waste(struct hp_findings *findings)
{
    if (!findings->heap->file.redacted && !check_objects(findings))
        return false;
    return hprof_heap_ledger(findings->heap, NULL, add_padding, findings) == HPROF_OK;
}

static int compare_findings(const void *left, const void *right)
{
    const struct hp_finding *a = left, *b = right;
    int order = hp_order(b->row.bytes, a->row.bytes);
    order = order ? order : hp_order(a->row.kind, b->row.kind);
    order = order ? order : strcmp(a->row.where, b->row.where);
    order = order ? order : hp_order(a->row.owner->id, b->row.owner->id);
    return order ? order : hp_order(a->site, b->site);
}

/* A char[] of zeros is labelled with its length, and not with its characters. */
static const char *label_example(const struct hprof_heap *heap, const struct hp_finding *finding,
                                 char label[HP_LABEL_SIZE])
{
    struct hp_object object;
    if (!hp_object_of(heap, finding->example_node, &object))
        return NULL;
    if (finding->row.kind != HPROF_WASTE_ZERO_ARRAY)
        return hp_label(heap, &object, label) ? label : NULL;
    *label = '\0';
    hp_append(label, HP_LABEL_SIZE, "length %u", object.count);
    return label;
}

static void visit_findings(struct hp_findings *findings, const struct hp_query *query,
                           hprof_waste_fn *visit, void *context)
{
    const struct hprof_heap *heap = findings->heap;
    uint64_t visited = 0;
    HP_SORT(&findings->list, compare_findings);
    for (size_t i = 0; i < findings->list.count && visited < query->limit; i++) {
        const struct hp_finding *finding = &findings->list.items[i];
        struct hprof_waste_row row = finding->row;
        char label[HP_LABEL_SIZE];
        if (!query->chosen[hp_class_from(row.owner)->index])
            continue;
        row.example_id = finding->example_node ? hp_id(heap, finding->example_node) : HPROF_ABSENT;
        row.example = query->no_values ? NULL : label_example(heap, finding, label);
        if (!visit(context, &row))
            return;
        visited++;
    }
}

enum hprof_status hp_compute_waste(struct hprof_heap *heap, const struct hprof_query *given,
                                   hprof_waste_fn *visit, void *context)
{
    struct hp_findings findings = {.heap = heap};
    struct hp_query query;
    if (hp_query_begin(heap, given, &query) && find_waste(&findings))
        visit_findings(&findings, &query, visit, context);
    hp_findings_free(&findings);
    return hp_query_end(heap, &query);
}
