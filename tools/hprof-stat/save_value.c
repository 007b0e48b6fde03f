#include "hprof-stat/save_value.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/output_file.h"

#define CHUNK_BYTES 65536

static size_t width_of(enum hprof_type type)
{
    if (type == HPROF_TYPE_LONG || type == HPROF_TYPE_DOUBLE)
        return 8;
    if (type == HPROF_TYPE_INT || type == HPROF_TYPE_FLOAT)
        return 4;
    return type == HPROF_TYPE_SHORT ? 2 : 1;
}

static void make_big_endian(uint8_t *bytes, size_t length, size_t width)
{
    const uint16_t one = 1;
    if (!*(const uint8_t *)&one)
        return;
    for (uint8_t *element = bytes; element < bytes + length; element += width) {
        for (size_t i = 0; i < width / 2; i++) {
            uint8_t byte = element[i];
            element[i] = element[width - 1 - i];
            element[width - 1 - i] = byte;
        }
    }
}

static enum exit_status write_elements(struct output_file *file, struct hprof_handle array,
                                       uint64_t *bytes)
{
    struct hprof_error error = {0};
    uint64_t length, chunk[CHUNK_BYTES / sizeof(uint64_t)];
    if (hprof_object_length(array, &length, &error))
        return fail("%s", error.message);
    size_t width = width_of(array.cls->element_type), most = sizeof chunk / width;
    for (uint64_t first = 0; first < length; first += most) {
        size_t count = length - first < most ? (size_t)(length - first) : most;
        if (hprof_object_slice(array, array.cls->element_type, first, count, chunk, &error))
            return fail("%s", error.message);
        make_big_endian((uint8_t *)chunk, count * width, width);
        if (!output_file_write(file, chunk, count * width))
            return EXIT_FAILED;
    }
    *bytes = length * width;
    return EXIT_DONE;
}

static enum exit_status write_text(struct output_file *file, struct hprof_handle object,
                                   uint64_t *bytes)
{
    struct hprof_error error = {0};
    size_t length;
    if (hprof_object_value(object, NULL, 0, &length, &error))
        return fail("%s; -o saves a string or an array of primitives", error.message);
    char *text = allocate(length + 1, 1);
    hprof_object_value(object, text, length + 1, NULL, NULL);
    bool written = output_file_write(file, text, length);
    free(text);
    *bytes = length;
    return written ? EXIT_DONE : EXIT_FAILED;
}

static enum exit_status write_and_publish(struct output_file *file, struct hprof_handle object)
{
    enum hprof_type type = object.cls->element_type;
    bool is_text = !type || type == HPROF_TYPE_CHAR || type == HPROF_TYPE_OBJECT;
    uint64_t bytes = 0;
    progress_clear();
    enum exit_status status =
        is_text ? write_text(file, object, &bytes) : write_elements(file, object, &bytes);
    if (status)
        return status;
    if (!output_file_publish(file))
        return EXIT_FAILED;
    if (!file->stream)
        inform("wrote %s (%s)", file->path, format_cell(cell_bytes(bytes)).text);
    return EXIT_DONE;
}

enum exit_status save_value(struct call *call, struct hprof_heap *heap, uint64_t id)
{
    const char *path = option_text(call, "output");
    if (is_same_file(path, call->operands[0]))
        return fail("%s is the dump itself; name another file", path);
    struct hprof_handle object;
    struct hprof_error error = {0};
    if (hprof_heap_find_object(heap, id, &object, &error))
        return fail("%s", error.message);
    struct output_file file;
    if (!output_file_open(&file, path, option_given(call, "force")))
        return EXIT_FAILED;
    /* Bytes from a dump could control a terminal. */
    enum exit_status status = isatty(file.fd)
                                  ? fail("-o does not write to a terminal; name a file or a pipe")
                                  : write_and_publish(&file, object);
    output_file_discard(&file);
    return status;
}
