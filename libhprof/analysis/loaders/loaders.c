/* Lists the class loaders, each with its state and with what it and its classes retain. */
#include "java/loaders.h"
#include "analysis/loaders/loader_table.h"
#include "analysis/query.h"
#include "base/system.h"
#include "index/offsets.h"
#include "model/class_table.h"
#include "model/names.h"

struct loader_row {
    const struct hp_loader *loader;
    uint64_t retained;
    uint32_t counted_until; /* The last subtree that was counted ends here in the tree's order. */
};

/* The subtree of a loader or of one of its classes. */
struct subtree {
    uint64_t begin;
    struct loader_row *row;
};

struct loader_query {
    struct hprof_heap *heap;
    struct hp_query query;
    struct hp_loader_table table;
    struct loader_row *rows; /* They begin in the order of the table. */
    HP_LIST(struct subtree) subtrees;
};

static bool add_subtree(struct loader_query *job, const struct hp_tree *tree, uint32_t node,
                        const struct hp_loader *loader)
{
    struct subtree subtree = {tree->begin[node], &job->rows[loader - job->table.loaders.items]};
    return !hp_is_reachable(tree, node) || HP_PUSH(&job->subtrees, subtree) ||
           hp_no_memory(job->heap);
}

/* A loader and its classes keep one another alive, so their subtrees are counted together. */
static bool measure(struct loader_query *job)
{
    const struct hp_tree tree = hp_tree(job->heap);
    for (size_t i = 0; i < job->table.loaders.count; i++) {
        const struct hp_loader *loader = job->rows[i].loader = &job->table.loaders.items[i];
        if (!add_subtree(job, &tree, loader->node, loader))
            return false;
    }
    HP_FOR_EACH_CLASS (cls, job->heap) {
        const struct hp_loader *loader = hp_loader_with_id(&job->table, cls->public.loader_id);
        if (loader && !add_subtree(job, &tree, hp_class_node(job->heap, cls), loader))
            return false;
    }
    HP_SORT(&job->subtrees, hp_compare_u64);
    for (size_t i = 0; i < job->subtrees.count; i++) {
        const struct subtree *subtree = &job->subtrees.items[i];
        if (subtree->begin < subtree->row->counted_until)
            continue;
        uint32_t node = tree.order[subtree->begin];
        subtree->row->retained += hp_retained_size(&tree, node);
        subtree->row->counted_until = tree.end[node];
    }
    return true;
}

static int compare_rows(const void *left, const void *right)
{
    const struct loader_row *a = left, *b = right;
    int order =
        hp_order(b->loader->state == HPROF_LOADER_DEAD, a->loader->state == HPROF_LOADER_DEAD);
    order = order ? order : hp_order(b->retained, a->retained);
    return order ? order : hp_order(a->loader->node, b->loader->node);
}

static bool visit_row(const struct loader_query *job, const struct loader_row *row,
                      hprof_loader_fn *visit, void *context)
{
    const struct hp_loader *loader = row->loader;
    struct hprof_object described = hp_describe(job->heap, loader->node);
    struct hp_object object;
    char name[HP_NAME_SIZE];
    bool has_name = !job->query.no_values && hp_object_of(job->heap, loader->node, &object) &&
                    hp_loader_name(job->heap, &object, name, sizeof name);
    struct hprof_loader result = {.object = &described,
                                  .name = has_name ? name : NULL,
                                  .state = loader->state,
                                  .evidence = loader->evidence,
                                  .classes = loader->classes,
                                  .repeated = loader->duplicates,
                                  .repeated_class = loader->family ? &loader->family->public : NULL,
                                  .retained = row->retained};
    return visit(context, &result);
}

static bool build_rows(struct loader_query *job)
{
    struct hprof_heap *heap = job->heap;
    if (!hp_index_require(heap, &hp_offsets_part, &hp_subtrees_part))
        return false;
    if (!hp_loader_table_open(heap, &job->table))
        return false;
    job->rows = hp_calloc(job->table.loaders.count + 1, sizeof *job->rows);
    if (!job->rows)
        return hp_no_memory(heap);
    if (!measure(job))
        return false;
    hp_sort(job->rows, job->table.loaders.count, sizeof *job->rows, compare_rows);
    return true;
}

static void visit_rows(const struct loader_query *job, hprof_loader_fn *visit, void *context)
{
    uint64_t remaining = job->query.limit;
    for (size_t i = 0; i < job->table.loaders.count; i++) {
        if (!job->query.chosen[hp_class_of(job->heap, job->rows[i].loader->node)->index])
            continue;
        if (!visit_row(job, &job->rows[i], visit, context) || --remaining == 0)
            return;
    }
}

enum hprof_status hp_compute_loaders(struct hprof_heap *heap, const struct hprof_query *given,
                                     hprof_loader_fn *visit, void *context)
{
    struct loader_query job = {.heap = heap};
    if (hp_query_begin(heap, given, &job.query) && build_rows(&job))
        visit_rows(&job, visit, context);
    free(job.subtrees.items);
    free(job.rows);
    hp_loader_table_close(&job.table);
    return hp_query_end(heap, &job.query);
}

const char *hprof_loader_state_name(enum hprof_loader_state state)
{
    static const char *const names[] = {[HPROF_LOADER_UNKNOWN] = "unknown",
                                        [HPROF_LOADER_LIVE] = "live",
                                        [HPROF_LOADER_DEAD] = "dead"};
    return (unsigned)state < HP_COUNT(names) ? names[state] : NULL;
}
