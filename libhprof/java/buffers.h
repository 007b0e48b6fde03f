/*
 * Reads the objects that stand for native memory: java.nio buffers, and the segments and arenas of
 * the foreign memory API. Only those two need hp_offsets_part.
 *
 * A direct buffer that owns its memory has a cleaner, and also a file descriptor if it is mapped. A
 * slice or duplicate has no cleaner, and refers to the buffer or segment that it views. A buffer
 * with neither was wrapped around an address.
 *
 * A segment looks the same as its slices, so only their addresses show what they share. An arena
 * lists the allocations that it will free, which reveals memory whose segments are long gone.
 */
#ifndef HP_JAVA_BUFFERS_H
#define HP_JAVA_BUFFERS_H

#include "model/object.h"

/* Whether the dump is of a VM whose buffers can be read. Android keeps its own on the heap. */
bool hp_has_native_buffers(const struct hprof_heap *heap);

enum hp_memory_role {
    HP_MEMORY_NONE,
    HP_MEMORY_BUFFER,
    HP_MEMORY_CLEANER,
    HP_MEMORY_SEGMENT,
    HP_MEMORY_ARENA_LIST,
    HP_MEMORY_ARENA_ENTRY,
    HP_MEMORY_IMAGE_READER, /* It maps the JDK's own classes. */
};

/* A role has only the slots that apply to it. */
struct hp_memory_layout {
    enum hp_memory_role role;
    struct hp_slot address, size;
    struct hp_slot file;    /* It is not null where the memory is mapped. */
    struct hp_slot cleaner; /* This is a buffer's cleaner, or a segment's scope. */
    struct hp_slot viewed_buffer, viewed_segment;
    /* This is a cleaner's place in its list, an arena's next entry, or an image reader's buffer. */
    struct hp_slot link;
    bool links_to_itself; /* A cleaner that has run links to itself, and not to null. */
};

struct hp_memory_layout hp_memory_layout(const struct hp_class *cls);

/* A range of native memory, and the object that stands for it. */
struct hp_buffer {
    uint64_t id, cleaner_id, address, bytes;
    enum hprof_native_kind kind;
    bool may_overlap; /* Other objects may stand for some of the same bytes. */
};

/* Fills `buffer`, and returns false where it is a view of another buffer or of a segment. */
bool hp_read_buffer(const struct hprof_heap *heap, const struct hp_object *object,
                    const struct hp_memory_layout *layout, struct hp_buffer *buffer);
/* Returns false where the segment is a bare pointer, or its arena is closed. */
bool hp_read_segment(const struct hprof_heap *heap, const struct hp_object *object,
                     const struct hp_memory_layout *layout, struct hp_buffer *buffer);
/* Returns false where the entry is some other action than to free memory. */
bool hp_read_arena_entry(const struct hprof_heap *heap, const struct hp_object *object,
                         const struct hp_memory_layout *layout, struct hp_buffer *buffer);
/* Whether the cleaner has freed its buffer's memory already. */
bool hp_cleaner_has_run(const struct hprof_heap *heap, const struct hp_object *object,
                        const struct hp_memory_layout *layout);

#endif
