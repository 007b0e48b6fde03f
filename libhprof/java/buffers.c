#include "java/buffers.h"

#include "java/java.h"
#include "model/class_table.h"

#define BUFFER_CLASS "java.nio.DirectByteBuffer"

static const char *const cleaner_classes[] = {"jdk.internal.ref.Cleaner", "sun.misc.Cleaner"};

bool hp_buffer_layout(const struct hp_class *cls, struct hp_buffer_layout *layout)
{
    const struct hp_class *direct = hp_class_ancestor(cls, BUFFER_CLASS);
    if (!direct)
        return false;
    *layout = (struct hp_buffer_layout){
        .address = hp_inherited_slot(cls, direct, "address"),
        .capacity = hp_inherited_slot(cls, direct, "capacity"),
        .cleaner = hp_inherited_slot(cls, direct, "cleaner"),
        .file_descriptor = hp_inherited_slot(cls, direct, "fd"),
        .viewed = hp_inherited_slot(cls, direct, "att"),
    };
    if (!layout->viewed.type)
        layout->viewed = hp_inherited_slot(cls, direct, "viewedBuffer");
    return true;
}

/* A JVM that has not loaded the class has no buffers, which is an answer too. */
bool hp_has_native_buffers(const struct hprof_heap *heap)
{
    if (heap->dialect == HP_DIALECT_ANDROID)
        return false;
    struct hp_buffer_layout layout;
    if (!hp_buffer_layout(hp_class_named(heap, BUFFER_CLASS), &layout))
        return heap->dialect != HP_DIALECT_RUNTIME;
    return layout.cleaner.type == HPROF_TYPE_OBJECT;
}

bool hp_read_buffer(const struct hprof_heap *heap, const struct hp_object *object,
                    const struct hp_buffer_layout *layout, struct hp_buffer *buffer)
{
    *buffer = (struct hp_buffer){
        .id = object->id,
        .cleaner_id = hp_read_or_zero(heap, object, layout->cleaner),
        .address = hp_read_or_zero(heap, object, layout->address),
        .bytes = hp_read_or_zero(heap, object, layout->capacity) & INT32_MAX,
        .kind = HPROF_NATIVE_WRAPPED,
    };
    if (!buffer->cleaner_id)
        return !hp_read_or_zero(heap, object, layout->viewed);
    bool has_file = hp_read_or_zero(heap, object, layout->file_descriptor);
    buffer->kind = has_file ? HPROF_NATIVE_MAPPED : HPROF_NATIVE_DIRECT;
    return true;
}

bool hp_cleaner_layout(const struct hp_class *cls, struct hp_cleaner_layout *layout)
{
    for (size_t i = 0; i < HP_COUNT(cleaner_classes); i++) {
        if (!strcmp(cls->public.name, cleaner_classes[i])) {
            layout->previous = hp_class_slot(cls, NULL, "prev");
            return true;
        }
    }
    return false;
}

/* A cleaner that has run leaves its list by linking to itself. */
bool hp_cleaner_has_run(const struct hprof_heap *heap, const struct hp_object *object,
                        const struct hp_cleaner_layout *layout)
{
    return hp_read_or_zero(heap, object, layout->previous) == object->id;
}
