#include "support/builder.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

static int append(void *context, const void *data, size_t length)
{
    struct builder *builder = context;
    builder->bytes = realloc(builder->bytes, builder->length + length + 1);
    ck_assert_ptr_nonnull(builder->bytes);
    memcpy(builder->bytes + builder->length, data, length);
    builder->length += length;
    return 0;
}

struct builder *builder_start(struct hprof_writer_options options)
{
    static const struct hprof_vm_layout layout = {
        .size = sizeof layout, .header = 12, .reference = 4, .alignment = 8};
    struct builder *builder = calloc(1, sizeof *builder);
    ck_assert_ptr_nonnull(builder);
    options.size = sizeof options;
    if (!options.layout)
        options.layout = &layout;
    builder->writer =
        hprof_writer_open(append, builder, builder->buffer, sizeof builder->buffer, &options);
    return builder;
}

built_class builder_class(struct builder *builder, struct hprof_class_spec spec)
{
    ck_assert_uint_lt(builder->class_count, BUILDER_CLASSES);
    struct hprof_writer_class *cls = &builder->classes[builder->class_count++];
    spec.size = sizeof spec;
    hprof_write_class(builder->writer, cls, &spec);
    return cls;
}

void builder_root(struct builder *builder, uint64_t id)
{
    hprof_write_root(builder->writer, HPROF_ROOT_JNI_GLOBAL, id, NULL, 0);
}

void builder_bytes(struct builder *builder, uint64_t id, size_t count, uint8_t fill)
{
    hprof_write_primitive_array(builder->writer, HPROF_TYPE_BYTE, id, NULL, count);
    for (size_t i = 0; i < count; i++)
        hprof_write_elements(builder->writer, &fill, 1);
}

struct hprof_heap *builder_finish(struct builder *builder)
{
    ck_assert_msg(hprof_writer_finish(builder->writer) == HPROF_OK, "%s",
                  hprof_writer_error(builder->writer)->message);
    struct hprof_error error = {0};
    builder->heap = hprof_heap_open_memory(builder->bytes, builder->length, NULL, &error);
    ck_assert_msg(builder->heap, "%s", error.message);
    return builder->heap;
}

void builder_free(struct builder *builder)
{
    hprof_heap_close(builder->heap);
    free(builder->bytes);
    free(builder);
}
