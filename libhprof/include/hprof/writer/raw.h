/*
 * Records with the caller's own ids and serials, for programs that rewrite a dump.
 *
 * Open the writer as `bare`, with a `first_string_id` clear of the caller's strings. The rules of
 * <hprof/writer.h> hold: declarations come first, and the first error sticks. Framing, widths and
 * limits are checked; what an id refers to is not. The same calls always give the same bytes for
 * one buffer length, wherever the buffer lies.
 */
#ifndef HPROF_WRITER_RAW_H
#define HPROF_WRITER_RAW_H

#include <hprof/writer.h>

HPROF_BEGIN_DECLS

/* ---- Declarations ---- */

/* Text that would pass for metadata has the colon of its "libhprof:" changed to a semicolon. */
HPROF_API void hprof_raw_utf8(struct hprof_writer *writer, uint64_t id, const void *text,
                              size_t length);
HPROF_API void hprof_raw_load_class(struct hprof_writer *writer, uint32_t serial, uint64_t id,
                                    uint32_t trace_serial, uint64_t name_id);
HPROF_API void hprof_raw_frame(struct hprof_writer *writer, uint64_t id, uint64_t method_id,
                               uint64_t signature_id, uint64_t source_id, uint32_t class_serial,
                               int32_t line);
/* `frames` is `count` big-endian ids. */
HPROF_API void hprof_raw_trace(struct hprof_writer *writer, uint32_t serial, uint32_t thread_serial,
                               const void *frames, uint32_t count);
/* Any top-level record, such as START_THREAD, but UTF8 and those that frame the heap. */
HPROF_API void hprof_raw_record(struct hprof_writer *writer, uint8_t tag, const void *body,
                                size_t length);

/* What CLASS_DUMP has no slot for. */
struct hprof_class_note {
    size_t size;
    uint64_t id;
    enum hprof_size_source source;
    uint64_t instance_size; /* the real one; written only with classic_sizes, or for a stand-in */
    uint64_t mirror_size;
    unsigned extras;         /* of enum hprof_extras */
    const uint32_t *offsets; /* of its own fields, extras left out; may be null */
    size_t offset_count;
    bool helper;   /* the array class of tails */
    bool stand_in; /* the source lacked it: its CLASS_DUMP is for other tools, and no object */
    HPROF_END_OF_RELEASE(uint64_t);
};

HPROF_API void hprof_raw_class_note(struct hprof_writer *writer,
                                    const struct hprof_class_note *note);
/* Says that the dump this one comes from was damaged. `offset` may be HPROF_ABSENT. */
HPROF_API void hprof_raw_damage(struct hprof_writer *writer, uint64_t offset, const char *message);
/* The text of a metadata record, prefix and all, of any kind but "producer" and "layout". */
HPROF_API void hprof_raw_metadata(struct hprof_writer *writer, const void *text, size_t length);

/* ---- The heap ---- */

struct hprof_raw_member {
    uint64_t name_id; /* for a constant, its pool index */
    enum hprof_type type;
    uint64_t value; /* not for an instance field */
};

struct hprof_raw_class {
    size_t size;
    uint64_t id, super_id, loader_id, signers_id, domain_id;
    uint32_t trace_serial;
    uint32_t instance_size; /* written as it is: with classic_sizes, give HotSpot's number */
    const struct hprof_raw_member *constants, *statics, *fields;
    size_t constant_count, static_count, field_count;
    HPROF_END_OF_RELEASE(uint64_t);
};

HPROF_API void hprof_raw_class_dump(struct hprof_writer *writer, const struct hprof_raw_class *cls);
HPROF_API void hprof_raw_instance(struct hprof_writer *writer, uint64_t id, uint32_t trace_serial,
                                  uint64_t class_id, const void *packed, size_t length);
/* `elements` is big-endian, or null for zeros. `class_id` is for HPROF_TYPE_OBJECT only. */
HPROF_API void hprof_raw_array(struct hprof_writer *writer, uint64_t id, uint32_t trace_serial,
                               enum hprof_type type, uint64_t class_id, const void *elements,
                               uint64_t count);
/* `first` and `second` are the words behind the id, as far as the kind has them; or the handle. */
HPROF_API void hprof_raw_root(struct hprof_writer *writer, enum hprof_root_kind kind, uint64_t id,
                              uint64_t first, uint32_t second);
/*
 * A run of whole sub-records as they lie in a dump of the same id size, tags included: instances,
 * arrays and roots, Android's too. This is the fast way. How a run is divided among calls makes no
 * difference to the file.
 */
HPROF_API void hprof_raw_copy(struct hprof_writer *writer, const void *records, size_t length);
/* Keeps the next sub-records, `length` bytes in all, in one segment: an owner and its tails. */
HPROF_API void hprof_raw_group(struct hprof_writer *writer, uint64_t length);
/* The Android heap of the sub-records that follow, in whichever segment. 0 is the default heap. */
HPROF_API void hprof_raw_android_heap(struct hprof_writer *writer, uint32_t heap, uint64_t name_id);

HPROF_END_DECLS
#endif
