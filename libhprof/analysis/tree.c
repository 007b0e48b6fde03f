/* The dominator tree, folded by class, package or class loader. */
#include "analysis/fold.h"
#include "analysis/paths/steps.h"
#include "base/options.h"
#include "base/system.h"
#include "model/names.h"

#include <inttypes.h>

#define AHEAD 32
#define LONGEST_SEARCHED 65536 /* bytes of a dominator's record, so that rows take bounded time */

struct folding {
    struct hprof_heap *heap;
    struct hprof_tree_query query;
    struct hp_tree tree;
    struct hp_steps steps;
    struct hp_fold fold;
    uint32_t *group; /* by class index: the first class of its package or loader; or null */
};

/* ---- Groups ---- */

static int package_length(const char *name)
{
    const char *dot = memrchr(name, '.', strcspn(name, "$"));
    return dot ? (int)(dot - name) : 0;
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

static bool group_classes(struct folding *job)
{
    struct hprof_heap *heap = job->heap;
    int (*compare)(const void *, const void *) =
        job->query.grouping == HPROF_GROUP_BY_PACKAGE ? compare_packages : compare_loaders;
    const struct hp_class **sorted = hp_calloc(heap->classes.count, sizeof(struct hp_class *));
    if (!sorted || !(job->group = hp_calloc(heap->classes.count, sizeof *job->group))) {
        free(sorted);
        return hp_no_memory(heap);
    }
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

static void name_group(const struct folding *job, const struct hp_class *cls,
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

HP_INLINE void add_to_row(struct hp_row *row, uint32_t place, uint64_t shallow, uint64_t retained)
{
    row->weight += shallow;
    if (HP_UNLIKELY(!row->count++ || retained > row->sample_weight)) {
        row->sample = place;
        row->sample_weight = retained;
    }
}

/* 0 on failure. */
HP_INLINE uint32_t row_below(struct folding *job, uint32_t above, uint32_t node)
{
    const struct hprof_heap *heap = job->heap;
    const struct hp_class *cls = hp_class_of(heap, node);
    uint32_t kind = hp_fold_kind(heap, node);
    if (!job->group)
        return hp_fold_child(&job->fold, above, kind, 0, !hp_is_container(cls));
    /* An array of primitives has no package or loader of its own. */
    if (above && cls->public.element_type > HPROF_TYPE_OBJECT)
        return above;
    return hp_fold_child(&job->fold, above, job->group[kind % heap->classes.count], 0, true);
}

/* A dominator of the current object. */
struct ancestor {
    uint32_t end, row;
};

static bool fold_subtree(struct folding *job, uint32_t top, struct ancestor *stack)
{
    const struct hprof_heap *heap = job->heap;
    const struct hp_tree tree = job->tree;
    const uint32_t *shapes = hp_node_table(heap)->words;
    add_to_row(job->fold.rows.items, top, top ? hp_shallow(heap, tree.node[top]) : 0, 0);
    *stack = (struct ancestor){tree.end[top], 0};
    for (uint32_t at = tree.begin[top] + 1; at < tree.end[top]; at++) {
        uint32_t place = tree.order[at], node = tree.node[place];
        __builtin_prefetch(&shapes[tree.node[tree.order[hp_min(at + AHEAD, tree.count - 1)]]]);
        while (stack->end <= at)
            stack--;
        uint32_t row = row_below(job, stack->row, node);
        if (!row)
            return false;
        add_to_row(&job->fold.rows.items[row], place, hp_shallow(heap, node), tree.retained[place]);
        stack[1] = (struct ancestor){tree.end[place], row};
        stack += tree.end[place] > at + 1;
    }
    return true;
}

/* ---- Handing over ---- */

static bool name_reference(struct folding *job, uint32_t place, struct hp_step *step)
{
    uint32_t from = job->tree.node[job->tree.idom[place]];
    const struct hprof_root *root = hp_root_of(&job->steps, step->node, from);
    struct hp_object object;
    struct hp_edge via;
    if (hp_object_of(job->heap, from, &object) && object.length <= LONGEST_SEARCHED &&
        hp_find_edge(job->heap, &object, step->object.id, &via))
        return hp_step_by_edge(&job->steps, &object, &via, false, step);
    return !root || hp_step_by_root(&job->steps, root, step);
}

static bool visit_row(struct folding *job, uint32_t index, hprof_branch_fn *visit, void *context)
{
    const struct hp_row *row = &job->fold.rows.items[index];
    char name[HP_NAME_SIZE] = "";
    struct hp_step step;
    hp_step_begin(&job->steps, job->tree.node[row->sample], &step);
    const struct hprof_object *object = step.public.object;
    bool single = object && row->count == 1 && !(index && job->group);
    if (single && index && !name_reference(job, row->sample, &step))
        return false;
    if (index && job->group)
        name_group(job, &job->heap->classes.items[row->kind], name);
    else if (object && object->as_class)
        hp_append(name, sizeof name, "class %s", object->as_class->name);
    else
        hp_append(name, sizeof name, "%s", object ? object->cls->name : "<root>");
    return visit(context, &(struct hprof_branch){row->depth, object, name, row->count, row->weight,
                                                 row->total, row->omitted, row->chained,
                                                 *step.via ? step.via : NULL,
                                                 single ? step.public.label : NULL});
}

static void visit_tree(struct folding *job, uint32_t top, hprof_branch_fn *visit, void *context)
{
    struct hprof_heap *heap = job->heap;
    const struct hprof_tree_query *query = &job->query;
    struct hp_array stack = {0};
    bool go_on = (!query->grouping || group_classes(job)) &&
                 hp_fold_begin(heap, query->depth ? query->depth : UINT64_MAX, &job->fold) &&
                 hp_heap_array(heap, &stack, job->tree.count, sizeof(struct ancestor)) &&
                 fold_subtree(job, top, stack.data) &&
                 hp_fold_select(&job->fold, query->limit ? query->limit : UINT64_MAX);
    hp_array_free(&heap->store, &stack);
    for (uint32_t row = 0; go_on;)
        go_on = visit_row(job, row, visit, context) && (row = hp_fold_next(&job->fold, row));
}

enum hprof_status hprof_heap_tree(struct hprof_heap *heap, const struct hprof_tree_query *given,
                                  hprof_branch_fn *visit, void *context)
{
    struct folding job = {.heap = heap};
    uint32_t node = 0;
    hp_query_reset(heap);
    if (!hp_options_copy(&job.query, sizeof job.query, given) ||
        job.query.grouping > HPROF_GROUP_BY_LOADER)
        hp_fail(&heap->error, HPROF_ERROR_MISUSE, HP_BAD_OPTIONS);
    else if ((!job.query.id || hp_query_node(heap, job.query.id, &node)) &&
             hp_index_require(heap, HP_STEP_PARTS, &hp_subtrees_part) &&
             hp_steps_open(heap, &(struct hp_query){.no_values = job.query.no_values}, &job.steps))
        job.tree = hp_tree(heap);
    if (job.tree.count && (!node || job.tree.preorder[node]))
        visit_tree(&job, node ? job.tree.preorder[node] : 0, visit, context);
    free(job.group);
    hp_fold_end(&job.fold);
    hp_steps_close(&job.steps);
    return heap->error.status;
}
