#include "analysis/paths/step.h"

#include "analysis/describe.h"
#include "java/references.h"

bool hp_step_builder_open(struct hprof_heap *heap, bool no_values, struct hp_step_builder *builder)
{
    *builder = (struct hp_step_builder){.heap = heap, .no_values = no_values};
    if (!hp_index_require(heap, HP_STEP_PARTS))
        return false;
    if (!hp_root_table_open(heap, &builder->roots))
        return false;
    return hp_thread_table_open(heap, &builder->threads);
}

void hp_step_builder_close(struct hp_step_builder *builder)
{
    hp_root_table_close(&builder->roots);
    hp_thread_table_close(&builder->threads);
}

void hp_step_begin(const struct hp_step_builder *builder, uint32_t node, struct hp_step *step)
{
    struct hp_object object;
    step->public = (struct hprof_step){.via = step->edge_name, .objects = 1, .count = 1};
    step->node = node;
    *step->edge_name = *step->thread = *step->frame = '\0';
    if (!hp_object_of(builder->heap, node, &object))
        return;
    step->object = hp_describe(builder->heap, node);
    step->public.object = &step->object;
    if (!builder->no_values && hp_label(builder->heap, &object, step->label))
        step->public.label = step->label;
}

void hp_step_copy(struct hp_step *to, const struct hp_step *from)
{
    if (to != from)
        *to = *from;
    to->public.via = to->edge_name;
    to->public.object = from->public.object ? &to->object : NULL;
    to->public.label = from->public.label ? to->label : NULL;
    to->public.thread = from->public.thread ? to->thread : NULL;
    to->public.frame = from->public.frame ? to->frame : NULL;
}

static void format_frame(const struct hprof_stack_frame *frame, char *out, size_t capacity)
{
    if (frame->class_name)
        hp_append(out, capacity, "%s.", frame->class_name);
    hp_append(out, capacity, "%s", frame->method);
    if (frame->file && frame->line > 0)
        hp_append(out, capacity, "(%s:%d)", frame->file, frame->line);
    else if (frame->file)
        hp_append(out, capacity, "(%s)", frame->file);
}

static bool set_thread_and_frame(const struct hp_thread_table *threads,
                                 const struct hprof_root *root, struct hp_step *step)
{
    if (!hp_root_is_on_stack(root->kind) && root->kind != HPROF_ROOT_THREAD_OBJECT)
        return true;
    const struct hp_thread *thread = hp_thread_by_serial(threads, root->thread_serial);
    if (!thread)
        return true;

    char buffer[HP_NAME_SIZE];
    const char *name;
    if (!hp_thread_name(threads, thread, buffer, &name))
        return false;
    if (name && *name) {
        hp_append(step->thread, sizeof step->thread, "%s", name);
        step->public.thread = step->thread;
    }

    struct hprof_stack_frame frame = {0};
    if (!hp_root_has_frame(root->kind))
        return true;
    if (!hp_trace_frame(&threads->records, thread->trace, root->frame, &frame))
        return false;
    if (frame.method) {
        format_frame(&frame, step->frame, sizeof step->frame);
        step->public.frame = step->frame;
    }
    return true;
}

bool hp_step_set_root(const struct hp_step_builder *builder, const struct hprof_root *root,
                      struct hp_step *step)
{
    enum hprof_root_kind kind = root ? root->kind : HPROF_ROOT_INFERRED;
    step->public.kind = HPROF_VIA_ROOT;
    step->public.root = kind;
    if (root && !set_thread_and_frame(&builder->threads, root, step))
        return false;
    hp_append(step->edge_name, sizeof step->edge_name, "%s root", hprof_root_kind_name(kind));
    if (*step->frame)
        hp_append(step->edge_name, sizeof step->edge_name, " in %s", step->frame);
    if (*step->thread && hp_root_is_on_stack(kind))
        hp_append(step->edge_name, sizeof step->edge_name, " of thread \"%s\"", step->thread);
    return true;
}

bool hp_step_set_edge(const struct hp_step_builder *builder, const struct hp_object *source,
                      const struct hp_edge *edge, bool wildcard, struct hp_step *step)
{
    bool hides_key = builder->no_values && edge->kind == HPROF_VIA_VALUE;
    step->public.kind = edge->kind;
    step->public.weakness = edge->weak ? hp_weakness(source->cls) : NULL;
    return hp_edge_name(builder->heap, edge, wildcard || hides_key, step->edge_name);
}

bool hp_find_edge_from(const struct hprof_heap *heap, uint32_t source, uint64_t target_id,
                       struct hp_object *object, struct hp_edge *edge)
{
    return hp_object_of(heap, source, object) && hp_find_edge(heap, object, target_id, edge);
}

static const struct hprof_root *find_visible_root(const struct hp_step_builder *builder,
                                                  uint32_t source, uint32_t target)
{
    const struct hp_step_filter *filter = &builder->filter;
    if (!filter->hides_root)
        return hp_root_between(&builder->roots, source, target);
    size_t first, count = hp_roots_of_target(&builder->roots, target, &first);
    for (size_t i = first; i < first + count; i++) {
        const struct hp_root_entry *entry = &builder->roots.entries.items[i];
        if (hp_root_entry_source(entry) == source &&
            !filter->hides_root(filter->context, &entry->root))
            return &entry->root;
    }
    return NULL;
}

static bool find_visible_edge(const struct hp_step_builder *builder, uint32_t source,
                              uint64_t target_id, struct hp_object *object, struct hp_edge *edge)
{
    const struct hp_step_filter *filter = &builder->filter;
    if (!hp_find_edge_from(builder->heap, source, target_id, object, edge))
        return false;
    if (!filter->hides_edge || !filter->hides_edge(filter->context, object, edge))
        return true;
    struct hp_edge_cursor edges;
    hp_edges_begin(&edges, builder->heap, object);
    while (hp_edges_next(&edges, edge))
        if (edge->target == target_id && !filter->hides_edge(filter->context, object, edge))
            return true;
    return false;
}

/* A strong edge explains more than a root, and a root explains more than a weak edge. */
bool hp_step_set_source(const struct hp_step_builder *builder, uint32_t source,
                        struct hp_step *step)
{
    const struct hprof_root *root = find_visible_root(builder, source, step->node);
    struct hp_object object;
    struct hp_edge edge;
    if (!find_visible_edge(builder, source, step->object.id, &object, &edge))
        return hp_step_set_root(builder, root, step);
    if (edge.weak && root)
        return hp_step_set_root(builder, root, step);
    return hp_step_set_edge(builder, &object, &edge, false, step);
}
