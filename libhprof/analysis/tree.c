/* Folds the dominator tree by class, package or class loader. */
#include "analysis/fold.h"
#include "analysis/paths/step.h"
#include "analysis/query.h"
#include "base/options.h"
#include "base/system.h"
#include "java/runtime_objects.h"
#include "model/names.h"

#include <inttypes.h>

/* A longer record is not searched for the name of an edge, so that each row takes bounded time. */
#define MAX_SEARCHED_BYTES 65536

struct tree_query {
    struct hprof_heap *heap;
    struct hprof_tree_query query;
    struct hp_tree tree;
    struct hp_step_builder builder;
    struct hp_fold fold;
    uint32_t top; /* This is the object in row 0. */
    /* This maps a class index to the first class of its package or loader, or is null. */
    uint32_t *group;
};

/* ---- Groups ---- */

static int package_length(const char *name)
{
    size_t length = strcspn(name, "$");
    while (length && name[length] != '.')
        length--;
    return (int)length;
}

static int compare_packages(const void *left, const void *right)
{
    const char *a = (*(const struct hp_class *const *)left)->public.name;
    const char *b = (*(const struct hp_class *const *)right)->public.name;
    int length = package_length(a);
    return length != package_length(b) ? length - package_length(b) : strncmp(a, b, length);
}

static int compare_loaders(const void *left, const void *right)
{
    return hp_order((*(const struct hp_class *const *)left)->public.loader_id,
                    (*(const struct hp_class *const *)right)->public.loader_id);
}

static bool group_classes(struct tree_query *job)
{
    struct hprof_heap *heap = job->heap;
    int (*compare)(const void *, const void *) =
        job->query.grouping == HPROF_GROUP_BY_PACKAGE ? compare_packages : compare_loaders;
    job->group = hp_calloc(heap->classes.count, sizeof *job->group);
    if (!job->group)
        return hp_no_memory(heap);
    const struct hp_class **sorted = hp_calloc(heap->classes.count, sizeof(struct hp_class *));
    if (!sorted)
        return hp_no_memory(heap);
    for (uint32_t i = 0; i < heap->classes.count; i++)
        sorted[i] = &heap->classes.items[i];
    hp_sort(sorted, heap->classes.count, sizeof(struct hp_class *), compare);
    for (uint32_t i = 0, first = 0; i < heap->classes.count; i++) {
        first = compare(&sorted[first], &sorted[i]) ? i : first;
        job->group[sorted[i]->index] = sorted[first]->index;
    }
    free(sorted);
    return true;
}

static void format_group_name(const struct tree_query *job, const struct hp_class *cls,
                              char out[HP_NAME_SIZE])
{
    const char *name = cls->public.name;
    struct hp_object loader;
    if (job->query.grouping == HPROF_GROUP_BY_PACKAGE && package_length(name))
        hp_append(out, HP_NAME_SIZE, "%.*s", package_length(name), name);
    else if (job->query.grouping == HPROF_GROUP_BY_PACKAGE)
        hp_append(out, HP_NAME_SIZE, "<no package>");
    else if (!cls->public.loader_id)
        hp_append(out, HP_NAME_SIZE, "<boot loader>");
    else
        hp_append(out, HP_NAME_SIZE, "%s 0x%" PRIx64,
                  hp_object_with_id(job->heap, cls->public.loader_id, &loader)
                      ? loader.cls->public.name
                      : "<lost loader>",
                  cls->public.loader_id);
}

/* ---- Folding ---- */

HP_INLINE void add_to_row(struct hp_fold_row *row, uint32_t node, uint64_t shallow,
                          uint64_t retained)
{
    row->weight += shallow;
    if (HP_UNLIKELY(!row->count++ || retained > row->sample_weight)) {
        row->sample = node;
        row->sample_weight = retained;
    }
}

/* Returns 0 on failure. */
HP_INLINE uint32_t child_row(struct tree_query *job, uint32_t parent_row, uint32_t node)
{
    const struct hprof_heap *heap = job->heap;
    const struct hp_class *cls = hp_class_of(heap, node);
    uint32_t kind = hp_fold_kind(heap, node);
    if (!job->group)
        return hp_fold_child(&job->fold, parent_row, kind, 0, node, !hp_is_container(cls));
    /* An array of primitives has no package or loader of its own. */
    if (parent_row && cls->public.element_type > HPROF_TYPE_OBJECT)
        return parent_row;
    return hp_fold_child(&job->fold, parent_row, job->group[kind % heap->classes.count], 0, node,
                         true);
}

static uint64_t weigh(void *context, uint32_t object)
{
    const struct tree_query *job = context;
    uint32_t node = object ? object : job->top;
    uint64_t retained =
        node ? hp_retained_size(&job->tree, node) : job->tree.reachability->reachable_bytes;
    /* The size in a corrupt dump may saturate, which must not read as a failure. */
    return hp_min(retained, UINT64_MAX - 1);
}

/* A dominator of the current object, with its row and the end of its subtree in tree.order. */
struct ancestor {
    uint32_t end, row;
};

static bool fold_subtree(struct tree_query *job, uint32_t top, struct ancestor *stack)
{
    const struct hprof_heap *heap = job->heap;
    const struct hp_tree tree = job->tree;
    const uint32_t *node_words = hp_node_table(heap)->words;
    add_to_row(job->fold.rows.items, top, top ? hp_shallow(heap, top) : 0, 0);
    *stack = (struct ancestor){tree.end[top], 0};
    for (uint32_t at = tree.begin[top] + 1; at < tree.end[top]; at++) {
        uint32_t node = tree.order[at];
        uint32_t upcoming = tree.order[hp_min(at + HP_LOOKAHEAD, tree.count - 1)];
        __builtin_prefetch(&node_words[upcoming]);
        __builtin_prefetch(&tree.end[upcoming]);
        hp_number_prefetch(tree.retained, upcoming);
        while (stack->end <= at)
            stack--;
        uint32_t row = child_row(job, stack->row, node);
        if (!row)
            return false;
        /* All that lies below an overflow row counts towards it, so it need not be visited. */
        if (job->fold.rows.items[row].is_overflow) {
            job->fold.rows.items[row].weight += hp_retained_size(&tree, node);
            at = tree.end[node] - 1;
            continue;
        }
        add_to_row(&job->fold.rows.items[row], node, hp_shallow(heap, node),
                   hp_retained_size(&tree, node));
        stack[1] = (struct ancestor){tree.end[node], row};
        stack += tree.end[node] > at + 1;
    }
    return true;
}

/* ---- Visiting the rows ---- */

/* The step stays without a name where the dominator does not refer to the object directly. */
static bool name_edge(struct tree_query *job, uint32_t node, struct hp_step *step)
{
    uint32_t dominator = job->tree.idom[node];
    struct hp_object object;
    struct hp_edge edge;
    bool is_searchable =
        hp_object_of(job->heap, dominator, &object) && object.length <= MAX_SEARCHED_BYTES;
    if (is_searchable && hp_find_edge(job->heap, &object, step->object.id, &edge))
        return hp_step_set_edge(&job->builder, &object, &edge, false, step);
    const struct hprof_root *root = hp_root_between(&job->builder.roots, dominator, step->node);
    return !root || hp_step_set_root(&job->builder, root, step);
}

static bool visit_row(struct tree_query *job, uint32_t index, hprof_branch_fn *visit, void *context)
{
    const struct hp_fold_row *row = &job->fold.rows.items[index];
    char name[HP_NAME_SIZE] = "";
    struct hp_step step;
    hp_step_begin(&job->builder, row->sample, &step);
    const struct hprof_object *object = step.public.object;
    bool is_single = object && row->count == 1 && !(index && job->group);
    if (is_single && index && !name_edge(job, row->sample, &step))
        return false;
    if (index && job->group)
        format_group_name(job, &job->heap->classes.items[row->kind], name);
    else if (object && object->as_class)
        hp_append(name, sizeof name, "class %s", object->as_class->name);
    else
        hp_append(name, sizeof name, "%s", object ? object->cls->name : "<root>");
    struct hprof_branch branch = {.depth = row->depth,
                                  .object = object,
                                  .name = name,
                                  .count = row->count,
                                  .shallow = row->weight,
                                  .retained = row->total,
                                  .omitted = row->omitted,
                                  .omitted_branches = row->omitted_rows,
                                  .chained = row->chained,
                                  .via = *step.edge_name ? step.edge_name : NULL,
                                  .label = is_single ? step.public.label : NULL};
    return visit(context, &branch);
}

static bool build_rows(struct tree_query *job, uint32_t top)
{
    struct hprof_heap *heap = job->heap;
    const struct hprof_tree_query *query = &job->query;
    if (query->grouping != HPROF_GROUP_BY_CLASS && !group_classes(job))
        return false;
    job->top = top;
    struct hp_fold_options options = {.max_depth = query->depth ? query->depth : UINT64_MAX,
                                      .limit = query->limit ? query->limit : UINT64_MAX,
                                      .weigh = weigh,
                                      .context = job};
    if (!hp_fold_begin(heap, options, &job->fold))
        return false;
    struct hp_array stack;
    if (!hp_heap_array(heap, &stack, job->tree.count, sizeof(struct ancestor)))
        return false;
    bool ok = fold_subtree(job, top, stack.data);
    if (ok && hp_fold_needs_recount(&job->fold))
        ok = fold_subtree(job, top, stack.data);
    hp_array_free(&heap->store, &stack);
    return ok && hp_fold_select(&job->fold);
}

static void visit_tree(struct tree_query *job, hprof_branch_fn *visit, void *context)
{
    struct hprof_heap *heap = job->heap;
    uint32_t node = 0;
    if (job->query.id && !hp_query_node(heap, job->query.id, &node))
        return;
    if (!hp_index_require(heap, HP_STEP_PARTS, &hp_subtrees_part))
        return;
    if (!hp_step_builder_open(heap, job->query.no_values, &job->builder))
        return;
    job->tree = hp_tree(heap);
    bool is_unreachable = node && !hp_is_reachable(&job->tree, node);
    if (is_unreachable || !build_rows(job, node))
        return;
    uint32_t row = 0;
    do {
        if (!visit_row(job, row, visit, context))
            return;
        row = hp_fold_next(&job->fold, row);
    } while (row);
}

enum hprof_status hp_compute_tree(struct hprof_heap *heap, const struct hprof_tree_query *given,
                                  hprof_branch_fn *visit, void *context)
{
    struct tree_query job = {.heap = heap};
    hp_query_reset(heap);
    if (!hp_options_copy(&job.query, sizeof job.query, given) ||
        job.query.grouping > HPROF_GROUP_BY_LOADER)
        hp_fail(&heap->error, HPROF_ERROR_MISUSE, HP_BAD_OPTIONS);
    else
        visit_tree(&job, visit, context);
    free(job.group);
    hp_fold_end(&job.fold);
    hp_step_builder_close(&job.builder);
    return heap->error.status;
}
