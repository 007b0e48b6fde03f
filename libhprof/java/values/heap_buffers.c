#include "java/values/heap_buffers.h"

#include <inttypes.h>

#define BYTE_BUFFER_CLASS "java.nio.HeapByteBuffer"

/* The buffer's elements are those from `offset` on in the array. */
struct window {
    struct hp_object array;
    int32_t offset, position, limit;
};

static bool read_window(const struct hp_instance *value, enum hprof_type type,
                        struct window *window)
{
    if (!hp_instance_array(value, "hb", type, &window->array))
        return false;
    if (!hp_instance_int(value, "offset", &window->offset) ||
        !hp_instance_int(value, "position", &window->position) ||
        !hp_instance_int(value, "limit", &window->limit))
        return false;
    if (window->offset < 0 || window->position < 0 || window->position > window->limit)
        return false;
    return (int64_t)window->offset + window->limit <= window->array.count;
}

bool hp_print_buffer(struct hp_text *text, const struct hp_instance *value)
{
    int32_t position, limit, capacity;
    if (!hp_instance_int(value, "position", &position) ||
        !hp_instance_int(value, "limit", &limit) || !hp_instance_int(value, "capacity", &capacity))
        return false;
    const char *name = value->object.cls->public.name;
    hp_text_ascii(text, name, strlen(name));
    hp_text_printf(text, "[pos=%" PRId32 " lim=%" PRId32 " cap=%" PRId32 "]", position, limit,
                   capacity);
    return true;
}

bool hp_print_char_buffer(struct hp_text *text, const struct hp_instance *value)
{
    struct window window;
    if (!read_window(value, HPROF_TYPE_CHAR, &window))
        return false;
    size_t first = (size_t)window.offset + (size_t)window.position;
    size_t count = (size_t)(window.limit - window.position);
    hp_text_string(text, (struct hp_string){window.array.data + 2 * first, 2 * count,
                                            HPROF_ENCODING_UTF16_BE});
    return true;
}

bool hp_buffer_bytes(const struct hp_object *object, const uint8_t **bytes, size_t *count)
{
    struct hp_instance buffer = {*object, hp_class_ancestor(object->cls, BYTE_BUFFER_CLASS)};
    struct window window;
    if (!buffer.seen_as || !read_window(&buffer, HPROF_TYPE_BYTE, &window))
        return false;
    *bytes = window.array.data + window.offset;
    *count = (size_t)window.limit;
    return true;
}
