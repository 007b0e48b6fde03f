#include "analysis/paths/path_text.h"

#include "java/class_names.h"
#include "java/holding.h"
#include "java/runtime_objects.h"
#include "model/mapping.h"

#include <inttypes.h>

#define ARROW " -> "
#define APPEND(path, ...) hp_append((path)->text, sizeof(path)->text, __VA_ARGS__)

struct step_store {
    struct hprof_heap *heap;
    struct hp_described_path *path;
};

static bool store_step(void *context, const struct hp_step *step)
{
    const struct step_store *store = context;
    return HP_PUSH(&store->path->steps, *step) || hp_no_memory(store->heap);
}

/* The steps point into themselves, so that is repaired once their list has stopped growing. */
static bool publish_steps(struct hprof_heap *heap, struct hp_described_path *path)
{
    for (size_t i = 0; i < path->steps.count; i++) {
        struct hp_step *step = &path->steps.items[i];
        hp_step_copy(step, step);
        if (!HP_PUSH(&path->public_steps, &step->public))
            return hp_no_memory(heap);
    }
    /* A path may start at a class or a variable that is not itself a root. */
    struct hprof_step *first = &path->steps.items[0].public;
    bool is_class = first->object->as_class;
    if (first->root == HPROF_ROOT_INFERRED &&
        (is_class || hp_is_variable_class(hp_class_from(first->object->cls)))) {
        first->kind = HPROF_VIA_CLASS;
        first->root = 0;
        first->via = is_class ? "loaded class" : "variable";
    }
    return true;
}

/* Whether the node at `index` is a language's global variable that holds the next one. */
static bool variable_name(const struct hprof_heap *heap, uint32_t node, uint32_t next,
                          char name[HP_LABEL_SIZE])
{
    struct hp_object object;
    struct hp_edge edge;
    return hp_is_variable_class(hp_class_of(heap, node)) &&
           hp_find_edge_from(heap, node, hp_id(heap, next), &object, &edge) &&
           hp_variable_name(heap, &object, &edge, name, HP_LABEL_SIZE);
}

static void append_class(struct hp_described_path *path, const struct hp_step *step)
{
    char name[HP_LABEL_SIZE];
    const struct hprof_class *as_class = step->object.as_class;
    hp_source_name(hp_class_from(as_class ? as_class : step->object.cls), true, name, sizeof name);
    APPEND(path, " (%s%s)", as_class ? "class " : "", name);
}

static void append_first_step(const struct hprof_heap *heap, struct hp_described_path *path)
{
    const struct hp_step *step = &path->steps.items[0];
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
static bool is_variable(const struct hprof_heap *heap, const struct hp_described_path *path,
                        size_t index, char name[HP_LABEL_SIZE])
{
    if (index >= path->steps.count)
        return false;
    const struct hp_step *step = &path->steps.items[index], *previous = step - 1;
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
static bool append_thread_local(struct hprof_heap *heap, const uint32_t *owners,
                                struct hp_described_path *path, uint32_t node)
{
    struct hp_object entry, key, owner;
    if (!hp_is_thread_local_entry(hp_class_of(heap, node)) || !hp_object_of(heap, node, &entry))
        return true;
    if (!hp_thread_local_key(heap, &entry, &key)) {
        APPEND(path, " (of a collected ThreadLocal)");
        return true;
    }
    struct hp_edge edge;
    if (!owners || !hp_find_edge_from(heap, owners[hp_node(heap, key.id)], key.id, &owner, &edge))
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
static void append_edge(const struct hprof_heap *heap, struct hp_described_path *path, size_t index)
{
    const struct hp_step *step = &path->steps.items[index], *previous = step - 1;
    const struct hprof_step *public = &step->public;
    bool starts_at_thread = path->steps.items[0].public.thread;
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

static bool append_step(struct hprof_heap *heap, const struct hp_path_style *style,
                        struct hp_described_path *path, size_t index)
{
    const struct hp_step *step = &path->steps.items[index];
    char name[HP_LABEL_SIZE];
    if (step->public.skipped)
        APPEND(path, ARROW "(%" PRIu64 " more)", step->public.skipped);
    /* The namespace between an object and its variable is left out. */
    if (is_variable(heap, path, index + 1, name))
        return true;
    if (!step->public.skipped && variable_name(heap, step[-1].node, step->node, name)) {
        if (index == 1)
            *path->text = '\0';
        APPEND(path, "%s%s", index == 1 ? "" : ARROW, name);
    } else {
        append_edge(heap, path, index);
    }
    if (step->public.weakness)
        APPEND(path, " (%s)", step->public.weakness);
    else if (!step->public.skipped && !append_thread_local(heap, style->owner, path, step[-1].node))
        return false;
    if (style->shows_classes && step->public.kind != HPROF_VIA_ROOT)
        append_class(path, step);
    return true;
}

bool hp_describe_path(const struct hp_step_builder *builder, const struct hp_node_path *nodes,
                      const struct hp_path_style *style, struct hp_described_path *path)
{
    struct hprof_heap *heap = builder->heap;
    path->steps.count = path->public_steps.count = 0;
    *path->text = '\0';
    if (!hp_visit_path(builder, nodes, style->max_steps, store_step,
                       &(struct step_store){heap, path}) ||
        heap->error.status)
        return false;
    if (!path->steps.count)
        return true;
    if (!publish_steps(heap, path))
        return false;
    append_first_step(heap, path);
    for (size_t i = 1; i < path->steps.count; i++)
        if (!append_step(heap, style, path, i))
            return false;
    return true;
}

void hp_described_path_free(struct hp_described_path *path)
{
    free(path->steps.items);
    free(path->public_steps.items);
}

static bool is_static_edge(struct hprof_heap *heap, uint32_t node, uint32_t next)
{
    struct hp_object object;
    struct hp_edge edge;
    if (!hp_find_edge_from(heap, node, hp_id(heap, next), &object, &edge) ||
        edge.kind != HPROF_VIA_STATIC)
        return false;
    const char *name = hp_static_name(heap, edge.declarer, edge.name_id, "<static>");
    return name && !hp_is_synthetic_static(name);
}

void hp_start_path_at_global(struct hp_node_path *path, hp_class_test_fn *is_skipped,
                             const void *context)
{
    char name[HP_LABEL_SIZE];
    for (uint64_t next = path->length ? path->length - 1 : 0; next > 1; next--) {
        uint32_t node = path->nodes[next - 1];
        const struct hp_class *cls = hp_as_class(path->heap, node);
        if (cls && is_skipped && is_skipped(context, cls))
            continue;
        if (cls ? is_static_edge(path->heap, node, path->nodes[next])
                : variable_name(path->heap, node, path->nodes[next], name)) {
            path->nodes += next - 1;
            path->length -= next - 1;
            return;
        }
    }
}

bool hp_path_text(const struct hp_step_builder *builder, const uint32_t *owner, uint32_t node,
                  char text[HP_PATH_TEXT_SIZE])
{
    struct hp_node_path nodes;
    struct hp_described_path path = {0};
    bool ok = hp_node_path_to(builder->heap, owner, node, &nodes);
    if (ok) {
        hp_start_path_at_global(&nodes, NULL, NULL);
        struct hp_path_style style = {.max_steps = HP_MAX_TEXT_STEPS, .owner = owner};
        ok = hp_describe_path(builder, &nodes, &style, &path);
    }
    memcpy(text, path.text, sizeof path.text);
    hp_described_path_free(&path);
    hp_node_path_free(&nodes);
    return ok;
}
