#include "analysis/paths/steps.h"

#include "index/root_edges.h"
#include "java/references.h"

/* ---- Roots ---- */

/* Low for roots that last: of a thread's frames, the outermost. */
static uint64_t transience(const struct hprof_root *root)
{
    uint32_t rank = root->kind == HPROF_ROOT_THREAD_OBJECT  ? 0
                    : root->kind == HPROF_ROOT_STICKY_CLASS ? 1
                    : root->kind == HPROF_ROOT_JNI_GLOBAL   ? 2
                    : hp_root_has_frame(root->kind)         ? 3
                                                            : 3 + root->kind;
    return (uint64_t)rank << 32 | (hp_root_has_frame(root->kind) ? ~(root->frame + 1) : 0);
}

static int compare_holds(const void *left, const void *right)
{
    const struct hp_hold *a = left, *b = right;
    int order = hp_order(a->edge, b->edge);
    order = order ? order : hp_order(transience(&a->root), transience(&b->root));
    order = order ? order : hp_order(a->root.thread_serial, b->root.thread_serial);
    return order ? order : hp_order(a->root.kind, b->root.kind);
}

bool hp_steps_open(struct hprof_heap *heap, const struct hp_query *query, struct hp_steps *steps)
{
    *steps = (struct hp_steps){heap, query->no_values, .threads.heap = heap};
    if (!hp_index_require(heap, HP_STEP_PARTS))
        return false;
    for (uint64_t i = 0; i < heap->summary.roots; i++) {
        struct hprof_root root = hp_root_at(heap, i);
        uint64_t target = hp_node(heap, root.id);
        if (target && !HP_PUSH(&steps->holds,
                               (struct hp_hold){target << 32 | hp_root_source(heap, &root), root}))
            return hp_no_memory(heap);
    }
    HP_SORT(&steps->holds, compare_holds);
    return hp_threads_find(&steps->threads);
}

void hp_steps_close(struct hp_steps *steps)
{
    free(steps->holds.items);
    hp_threads_free(&steps->threads);
}

size_t hp_hold_index(const struct hp_steps *steps, uint32_t target, uint32_t holder)
{
    return hp_count_below(steps->holds.items, steps->holds.count, sizeof(struct hp_hold),
                          (uint64_t)target << 32 | holder);
}

const struct hprof_root *hp_root_of(const struct hp_steps *steps, uint32_t target, uint32_t holder)
{
    size_t at = hp_hold_index(steps, target, holder);
    return at < steps->holds.count &&
                   steps->holds.items[at].edge == ((uint64_t)target << 32 | holder)
               ? &steps->holds.items[at].root
               : NULL;
}

bool hp_is_named(const struct hprof_heap *heap, uint32_t node)
{
    struct hp_object object;
    return hp_class_of(heap, node)->extras >> HP_EXTRA_TEXT & 1 &&
           hp_object_of(heap, node, &object) && object.extras.tails[HP_EXTRA_TEXT].count;
}

/* ---- One step ---- */

void hp_step_begin(const struct hp_steps *steps, uint32_t node, struct hp_step *step)
{
    struct hp_object object;
    step->public = (struct hprof_step){.via = step->via, .objects = 1, .count = 1};
    step->node = node;
    *step->via = *step->thread = *step->frame = '\0';
    if (!hp_object_of(steps->heap, node, &object))
        return;
    step->object = hp_describe(steps->heap, node);
    step->public.object = &step->object;
    if (!steps->no_values && hp_label(steps->heap, &object, step->label))
        step->public.label = step->label;
}

static void spell_frame(const struct hprof_stack_frame *frame, char *out, size_t capacity)
{
    if (frame->class_name)
        hp_append(out, capacity, "%s.", frame->class_name);
    hp_append(out, capacity, "%s", frame->method);
    if (frame->file && frame->line > 0)
        hp_append(out, capacity, "(%s:%d)", frame->file, frame->line);
    else if (frame->file)
        hp_append(out, capacity, "(%s)", frame->file);
}

static bool place_in_thread(struct hp_steps *steps, const struct hprof_root *root,
                            struct hp_step *step)
{
    struct hp_threads *threads = &steps->threads;
    uint64_t known = hp_map_get(&threads->by_serial, root->thread_serial);
    if (!known)
        return true;
    const struct hp_thread *thread = &threads->list.items[known - 1];
    struct hprof_stack_frame frame = {0};
    const char *name = NULL;
    if (!hp_thread_name(threads, thread, &name) ||
        (hp_root_has_frame(root->kind) && !hp_thread_frame(threads, thread, root->frame, &frame)))
        return false;
    hp_append(step->thread, sizeof step->thread, "%s", name ? name : "");
    hp_arena_free(&threads->row);
    if (frame.method)
        spell_frame(&frame, step->frame, sizeof step->frame);
    step->public.thread = *step->thread ? step->thread : NULL;
    step->public.frame = *step->frame ? step->frame : NULL;
    return true;
}

bool hp_step_by_root(struct hp_steps *steps, const struct hprof_root *root, struct hp_step *step)
{
    enum hprof_root_kind kind = root ? root->kind : HPROF_ROOT_INFERRED;
    step->public.kind = HPROF_VIA_ROOT;
    step->public.root = kind;
    if (root && (hp_root_is_on_stack(kind) || kind == HPROF_ROOT_THREAD_OBJECT) &&
        !place_in_thread(steps, root, step))
        return false;
    hp_append(step->via, sizeof step->via, "%s root", hprof_root_kind_name(kind));
    if (*step->frame)
        hp_append(step->via, sizeof step->via, " in %s", step->frame);
    if (*step->thread && hp_root_is_on_stack(kind))
        hp_append(step->via, sizeof step->via, " of thread \"%s\"", step->thread);
    return true;
}

bool hp_step_by_edge(struct hp_steps *steps, const struct hp_object *from,
                     const struct hp_edge *via, bool any, struct hp_step *step)
{
    step->public.kind = via->kind;
    step->public.weakness = via->weak ? hp_weakness(from->cls) : NULL;
    return hp_edge_name(steps->heap, via, any || (steps->no_values && via->kind == HPROF_VIA_VALUE),
                        step->via);
}

bool hp_step_from(struct hp_steps *steps, uint32_t from, struct hp_step *step)
{
    const struct hprof_root *root = hp_root_of(steps, step->node, from);
    struct hp_object object;
    struct hp_edge via;
    if (hp_object_of(steps->heap, from, &object) &&
        hp_find_edge(steps->heap, &object, step->object.id, &via) && !(via.weak && root))
        return hp_step_by_edge(steps, &object, &via, false, step);
    return hp_step_by_root(steps, root, step);
}

/* ---- A whole way ---- */

struct way {
    const struct hprof_heap *heap;
    uint32_t *nodes;
    uint64_t length, limit;
};

/* Of a run of one class, the first two steps and the last tell how it is linked. */
static bool is_inside_run(const struct way *way, uint64_t at)
{
    if (way->length <= way->limit || at < 2 || at + 1 == way->length)
        return false;
    uint32_t shape = hp_node_type(way->heap, way->nodes[at]);
    return shape == hp_node_type(way->heap, way->nodes[at + 1]) &&
           shape == hp_node_type(way->heap, way->nodes[at - 1]) &&
           shape == hp_node_type(way->heap, way->nodes[at - 2]);
}

static bool visit_way(struct hp_steps *steps, const struct way *way, hp_step_fn *visit,
                      void *context)
{
    uint64_t kept = 0, number = 0, next = 0, head = way->limit / 2;
    for (uint64_t at = 0; at < way->length; at++)
        kept += !is_inside_run(way, at);
    for (uint64_t at = 0; at < way->length; at++) {
        if (is_inside_run(way, at) || (number++ >= head && kept - number >= way->limit - head))
            continue;
        struct hp_step step;
        hp_step_begin(steps, way->nodes[at], &step);
        if (!hp_step_from(steps, at ? way->nodes[at - 1] : 0, &step))
            return false;
        step.public.depth = at;
        step.public.skipped = at - next;
        next = at + 1;
        if (!visit(context, &step))
            break;
    }
    return true;
}

bool hp_trace(struct hp_steps *steps, const uint32_t *parent, uint32_t node, uint64_t limit,
              hp_step_fn *visit, void *context)
{
    struct way way = {steps->heap, .limit = limit};
    struct hp_array nodes;
    for (uint32_t at = node; at; at = parent[at])
        way.length++;
    if (!hp_heap_array(steps->heap, &nodes, way.length, sizeof node))
        return false;
    way.nodes = nodes.data;
    for (uint64_t at = way.length; at; node = parent[node])
        way.nodes[--at] = node;
    bool ok = visit_way(steps, &way, visit, context);
    hp_array_free(&steps->heap->store, &nodes);
    return ok;
}
