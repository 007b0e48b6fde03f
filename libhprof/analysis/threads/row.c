#include "analysis/threads/row.h"

#include "analysis/describe.h"
#include "index/offsets.h"
#include "java/label.h"

void *hp_thread_row_alloc(struct hp_thread_row_builder *builder, size_t size)
{
    void *memory = hp_arena_take(&builder->arena, size);
    if (!memory)
        hp_no_memory(builder->heap);
    return memory;
}

const char *hp_thread_row_strdup(struct hp_thread_row_builder *builder, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = hp_thread_row_alloc(builder, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

static bool add_label(struct hp_thread_row_builder *builder, uint32_t node, const char **label)
{
    char text[HP_LABEL_SIZE];
    struct hp_object object;
    if (builder->no_values || !hp_object_of(builder->heap, node, &object))
        return true;
    if (!hp_label(builder->heap, &object, text))
        return true;
    *label = hp_thread_row_strdup(builder, text);
    return *label;
}

const struct hprof_object *hp_thread_row_object(struct hp_thread_row_builder *builder,
                                                uint32_t node, const char **label)
{
    if (label && !add_label(builder, node, label))
        return NULL;
    struct hprof_object *object = hp_thread_row_alloc(builder, sizeof *object);
    if (object)
        *object = builder->no_retained ? hp_describe_shallow(builder->heap, node)
                                       : hp_describe(builder->heap, node);
    return object;
}
