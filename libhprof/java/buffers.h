/*
 * Reads the java.nio buffers that stand for native memory. No part of the index is needed.
 *
 * A direct buffer that owns its memory has a cleaner, and also a file descriptor if it is mapped. A
 * slice or duplicate has no cleaner, and refers to the buffer that it views. A buffer with neither
 * was wrapped around an address.
 */
#ifndef HP_JAVA_BUFFERS_H
#define HP_JAVA_BUFFERS_H

#include "model/object.h"

/* Whether the dump is of a VM whose buffers can be read. Android keeps its own on the heap. */
bool hp_has_native_buffers(const struct hprof_heap *heap);

struct hp_buffer_layout {
    struct hp_slot address, capacity, cleaner, file_descriptor, viewed;
};

/* Returns false where the class is not a direct buffer. */
bool hp_buffer_layout(const struct hp_class *cls, struct hp_buffer_layout *layout);

struct hp_buffer {
    uint64_t id, cleaner_id, address, bytes;
    enum hprof_native_kind kind;
};

/* Returns false for a view of another buffer. */
bool hp_read_buffer(const struct hprof_heap *heap, const struct hp_object *object,
                    const struct hp_buffer_layout *layout, struct hp_buffer *buffer);

struct hp_cleaner_layout {
    struct hp_slot previous;
};

/* Returns false where the class is not a cleaner. */
bool hp_cleaner_layout(const struct hp_class *cls, struct hp_cleaner_layout *layout);
/* Whether the cleaner has freed its buffer's memory already. */
bool hp_cleaner_has_run(const struct hprof_heap *heap, const struct hp_object *object,
                        const struct hp_cleaner_layout *layout);

#endif
