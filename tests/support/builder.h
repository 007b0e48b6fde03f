/*
 * Builds a small dump in memory with the writer, and opens it as a heap.
 *
 * Its VM has a 12-byte header, 4-byte references, 8-byte alignment and arrays whose elements begin
 * at byte 16, so that a test can work out each size by hand.
 */
#ifndef TESTS_SUPPORT_BUILDER_H
#define TESTS_SUPPORT_BUILDER_H

#include <hprof/heap.h>
#include <hprof/writer/raw.h>

#define BUILDER_CLASSES 16

struct builder {
    struct hprof_writer *writer;
    struct hprof_heap *heap;
    uint8_t *bytes;
    size_t length;
    struct hprof_writer_class classes[BUILDER_CLASSES];
    unsigned class_count;
    char buffer[2 * HPROF_WRITER_MIN_BUFFER];
};

typedef const struct hprof_writer_class *built_class;

/* Starts a dump. Unless the options give a layout, it is the one described above. */
struct builder *builder_start(struct hprof_writer_options options);
built_class builder_class(struct builder *builder, struct hprof_class_spec spec);
void builder_root(struct builder *builder, uint64_t id);
/* Writes a byte[] whose elements all equal `fill`. */
void builder_bytes(struct builder *builder, uint64_t id, size_t count, uint8_t fill);
/* Ends the dump and opens it. The builder owns the heap. */
struct hprof_heap *builder_finish(struct builder *builder);
void builder_free(struct builder *builder);

#define BUILDER_START(...) builder_start((struct hprof_writer_options){.id_size = 8, __VA_ARGS__})
#define BUILDER_CLASS(builder, ...) builder_class(builder, (struct hprof_class_spec){__VA_ARGS__})
/* Writes an instance with these values, those of its own class first. */
#define BUILDER_OBJECT(builder, cls, id, ...)                                       \
    hprof_write_values((builder)->writer, cls, id, (const uint64_t[]){__VA_ARGS__}, \
                       sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))
#define QUERY(...) (&(struct hprof_query){.size = sizeof(struct hprof_query), __VA_ARGS__})

#endif
