#include "analysis/leaks/path_text.h"

#include "analysis/paths/path.h"
#include "java/runtime_objects.h"
#include "model/vm_names.h"

#include <inttypes.h>

#define ARROW " -> "
#define APPEND(path, ...) hp_append((path)->text, sizeof(path)->text, __VA_ARGS__)

static bool store_step(void *context, const struct hp_step *step)
{
    struct hp_suspect_path *path = context;
    struct hp_step *copy = &path->steps[path->count++];
    hp_step_copy(copy, step);
    /* The tree of owners starts at every permanent class, even one that is not a root. */
    if (copy == path->steps && copy->object.as_class && copy->public.root == HPROF_ROOT_INFERRED) {
        copy->public.kind = HPROF_VIA_CLASS;
        copy->public.root = 0;
        copy->public.via = "loaded class";
    }
    return true;
}

static void append_first_step(const struct hprof_heap *heap, struct hp_suspect_path *path)
{
    const struct hp_step *step = &path->steps[0];
    const struct hprof_step *first = &step->public;
    const char *class_name = step->object.cls->name;
    char name[HP_LABEL_SIZE];
    if (first->thread) {
        APPEND(path, "thread \"%s\"", first->thread);
        if (first->root == HPROF_ROOT_THREAD_OBJECT)
            return;
        APPEND(path, ARROW);
    }
    if (first->frame)
        APPEND(path, "local %s in %s", class_name, first->frame);
    else if (!first->thread && step->object.as_class)
        APPEND(path, "%s", step->object.as_class->name);
    else if (!first->thread && hp_runtime_name(heap, step->node, name, sizeof name))
        APPEND(path, "%s", name);
    else
        APPEND(path, "%s root %s", hprof_root_kind_name(first->root), class_name);
}

/*
 * Whether the step at `index`, which is above 0, is an entry of a namespace. Its key is then the
 * name of a variable and not data, so it is shown even where the caller wants no values.
 */
static bool is_variable(const struct hprof_heap *heap, const struct hp_suspect_path *path,
                        size_t index, char name[HP_LABEL_SIZE])
{
    if (index >= path->count)
        return false;
    const struct hp_step *step = &path->steps[index], *previous = step - 1;
    if (step->public.skipped || step->public.kind != HPROF_VIA_VALUE)
        return false;
    if (!hp_is_namespace_field(previous->edge_name))
        return false;
    struct hp_object table, key;
    struct hp_edge edge;
    if (!hp_find_edge_from(heap, previous->node, step->object.id, &table, &edge))
        return false;
    if (!hp_object_with_id(heap, edge.name_id, &key))
        return false;
    return hp_object_text(heap, &key, name, HP_LABEL_SIZE);
}

/* If `node` is the entry of a thread local, this names the field that holds its ThreadLocal. */
static bool append_thread_local(const struct hp_owner_tree *owners, struct hp_suspect_path *path,
                                uint32_t node)
{
    struct hprof_heap *heap = owners->heap;
    struct hp_object entry, key, owner;
    if (!hp_is_thread_local_entry(hp_class_of(heap, node)) || !hp_object_of(heap, node, &entry))
        return true;
    if (!hp_thread_local_key(heap, &entry, &key)) {
        APPEND(path, " (of a collected ThreadLocal)");
        return true;
    }
    struct hp_edge edge;
    if (!hp_find_edge_from(heap, owners->owner[hp_node(heap, key.id)], key.id, &owner, &edge))
        return true;
    if (edge.weak || !edge.declarer)
        return true;
    char name[HP_LABEL_SIZE];
    if (!hp_edge_name(heap, &edge, true, name))
        return false;
    APPEND(path, " (of %s.%s)", edge.declarer->public.name, name);
    return true;
}

/* A static or a variable of the class or module at the start of the path is joined with a dot. */
static void append_edge(const struct hprof_heap *heap, struct hp_suspect_path *path, size_t index)
{
    const struct hp_step *step = &path->steps[index], *previous = step - 1;
    const struct hprof_step *public = &step->public;
    bool starts_at_thread = path->steps[0].public.thread;
    char name[HP_LABEL_SIZE];
    if (is_variable(heap, path, index, name))
        APPEND(path, "%s%s", public->depth == 2 && !starts_at_thread ? "." : ARROW, name);
    else if (public->kind == HPROF_VIA_STATIC && public->depth == 1 && !starts_at_thread)
        APPEND(path, ".%s", step->edge_name);
    else if (public->kind == HPROF_VIA_STATIC && !public->skipped)
        APPEND(path, ARROW "%s.%s", previous->object.as_class->name, step->edge_name);
    else if (public->kind == HPROF_VIA_ROOT)
        APPEND(path, ARROW "local %s%s%s", step->object.cls->name, public->frame ? " in " : "",
               step->frame);
    else
        APPEND(path, ARROW "%s", step->edge_name);
}

static bool append_step(const struct hp_owner_tree *owners, struct hp_suspect_path *path,
                        size_t index)
{
    const struct hprof_step *step = &path->steps[index].public;
    char name[HP_LABEL_SIZE];
    if (step->skipped)
        APPEND(path, ARROW "(%" PRIu64 " more)", step->skipped);
    /* The namespace between an object and its variable is left out. */
    if (is_variable(owners->heap, path, index + 1, name))
        return true;
    append_edge(owners->heap, path, index);
    if (step->weakness) {
        APPEND(path, " (%s)", step->weakness);
        return true;
    }
    return step->skipped || append_thread_local(owners, path, path->steps[index - 1].node);
}

bool hp_suspect_path(const struct hp_step_builder *builder, const struct hp_owner_tree *owners,
                     const struct hp_suspect *suspect, struct hp_suspect_path *path)
{
    path->count = 0;
    *path->text = '\0';
    if (!hp_visit_path(builder, owners->owner, suspect->accumulation_point, HP_MAX_SUSPECT_STEPS,
                       store_step, path))
        return false;
    append_first_step(owners->heap, path);
    for (size_t i = 1; i < path->count; i++)
        if (!append_step(owners, path, i))
            return false;
    /* The list of finalizers belongs to the JVM, so the path goes on to the class at fault. */
    if (hp_suspect_awaits_finalizers(suspect) && hp_bit(owners->held, suspect->accumulation_point))
        APPEND(path, ARROW "%s." HP_REFERENT_FIELD " (%s)", suspect->reference_class->public.name,
               suspect->referent_class->public.name);
    return true;
}
