/* A dump in memory, for the tests of the writer. */
#ifndef TESTS_WRITER_DUMP_H
#define TESTS_WRITER_DUMP_H

#include "base/bytes.h"
#include "support/harness.h"

#include <hprof/reader.h>
#include <hprof/writer/raw.h>
#include <stdlib.h>

struct dump {
    uint8_t *bytes;
    size_t length, capacity;
    void *buffer;
    struct hprof_reader *reader;
    struct hprof_cursor *cursor;
};

static inline int dump_append(void *context, const void *data, size_t length)
{
    struct dump *dump = context;
    if (dump->length + length > dump->capacity) {
        dump->capacity = 2 * (dump->length + length);
        dump->bytes = realloc(dump->bytes, dump->capacity);
    }
    if (length)
        memcpy(dump->bytes + dump->length, data, length);
    dump->length += length;
    return 0;
}

/* The buffer is misaligned, and ends at the end of its allocation so that ASan sees an overrun. */
static inline struct hprof_writer *dump_open(struct dump *dump, size_t buffer_length,
                                             struct hprof_writer_options options)
{
    *dump = (struct dump){.buffer = malloc(buffer_length + 1)};
    options.size = sizeof options;
    options.time_ms = options.time_ms ? options.time_ms : 1;
    return hprof_writer_open(dump_append, dump, (char *)dump->buffer + 1, buffer_length, &options);
}

static inline void dump_rewind(struct dump *dump)
{
    struct hprof_error error = {0};
    if (!dump->reader)
        dump->reader = hprof_reader_open_memory(dump->bytes, dump->length, NULL, &error);
    ck_assert_msg(dump->reader, "%s", error.message);
    if (dump->cursor)
        hprof_cursor_close(dump->cursor);
    dump->cursor = hprof_cursor_open(dump->reader);
}

static inline void dump_finish(struct dump *dump, struct hprof_writer *writer)
{
    ck_assert_msg(hprof_writer_finish(writer) == HPROF_OK, "%s",
                  hprof_writer_error(writer)->message);
    dump_rewind(dump);
}

/* Returns the next record, which must not be a defect, or NULL at the end. */
static inline const struct hprof_record *dump_next(struct dump *dump)
{
    const struct hprof_record *record = hprof_cursor_next(dump->cursor);
    if (record && record->kind == HPROF_RECORD_DEFECT)
        ck_abort_msg("%s", record->as.defect.message);
    return record;
}

static inline const struct hprof_record *dump_next_of(struct dump *dump,
                                                      enum hprof_record_kind kind)
{
    for (const struct hprof_record *record; (record = dump_next(dump));)
        if (record->kind == kind)
            return record;
    ck_abort_msg("no further %s", hprof_record_kind_name(kind));
    abort();
}

/* Returns whether some UTF8 record is exactly `text`. */
static inline bool dump_has_string(struct dump *dump, const char *text)
{
    dump_rewind(dump);
    for (const struct hprof_record *record; (record = dump_next(dump));)
        if (record->kind == HPROF_RECORD_UTF8 && record->as.utf8.length == strlen(text) &&
            !memcmp(record->as.utf8.text, text, strlen(text)))
            return true;
    return false;
}

static inline bool dump_has_end(const struct dump *dump)
{
    return dump->length >= 9 && !memcmp(dump->bytes + dump->length - 9, (char[9]){0x2c}, 9);
}

static inline void dump_close(struct dump *dump)
{
    if (dump->cursor)
        hprof_cursor_close(dump->cursor);
    if (dump->reader)
        hprof_reader_close(dump->reader);
    free(dump->bytes);
    free(dump->buffer);
}

#define OPTIONS(...) ((struct hprof_writer_options){__VA_ARGS__})
#define CLASS(...) \
    (&(struct hprof_class_spec){.size = sizeof(struct hprof_class_spec), __VA_ARGS__})
#define OBJECT(...) \
    (&(struct hprof_object_spec){.size = sizeof(struct hprof_object_spec), __VA_ARGS__})

#endif
