/*
 * Writes records with the caller's own ids and serials, for programs that rewrite a dump.
 *
 * Open the writer as `bare`, with a `first_string_id` that does not collide with the caller's
 * strings. The rules of <hprof/writer.h> apply: declarations come first, and the first error is
 * kept. Framing, widths and limits are checked, but what an id refers to is not. For a given buffer
 * length, the same calls always produce the same bytes, wherever the buffer is.
 */
#ifndef HPROF_WRITER_RAW_H
#define HPROF_WRITER_RAW_H

#include <hprof/writer.h>

HPROF_BEGIN_DECLS

/* ---- Declarations ---- */

/*
 * If the text begins with "libhprof:", the colon is changed to a semicolon so that the text is not
 * mistaken for metadata.
 */
HPROF_API void hprof_raw_utf8(struct hprof_writer *writer, uint64_t id, const void *text,
                              size_t length);
HPROF_API void hprof_raw_load_class(struct hprof_writer *writer, uint32_t serial, uint64_t id,
                                    uint32_t trace_serial, uint64_t name_id);
HPROF_API void hprof_raw_frame(struct hprof_writer *writer, uint64_t id, uint64_t method_id,
                               uint64_t signature_id, uint64_t source_id, uint32_t class_serial,
                               int32_t line);
/* `frames` points at `count` big-endian ids. */
HPROF_API void hprof_raw_trace(struct hprof_writer *writer, uint32_t serial, uint32_t thread_serial,
                               const void *frames, uint32_t count);
/* Writes any top-level record, such as START_THREAD, except UTF8 and those that frame the heap. */
HPROF_API void hprof_raw_record(struct hprof_writer *writer, uint8_t tag, const void *body,
                                size_t length);

/* The metadata of a class: the facts for which CLASS_DUMP has no slot. */
struct hprof_class_note {
    size_t size;
    uint64_t id;
    enum hprof_size_source source;
    uint64_t instance_size; /* the real size; written only with classic_sizes, or for a stand-in */
    uint64_t mirror_size;
    unsigned extras;         /* a set of enum hprof_extras */
    const uint32_t *offsets; /* of its own fields, without the extras; may be null */
    size_t offset_count;
    bool helper; /* it is the array class of tails */
    /*
     * The original dump lacked this class. Its CLASS_DUMP exists only for other tools, and libhprof
     * does not count it as an object.
     */
    bool stand_in;
    HPROF_END_OF_RELEASE(uint64_t);
};

HPROF_API void hprof_raw_class_note(struct hprof_writer *writer,
                                    const struct hprof_class_note *note);
/* Records that the original of this dump was damaged. `offset` may be HPROF_ABSENT. */
HPROF_API void hprof_raw_damage(struct hprof_writer *writer, uint64_t offset, const char *message);
/*
 * Writes a metadata record, given its whole text with the prefix. The kinds "producer" and "layout"
 * are refused, because they come from the options.
 */
HPROF_API void hprof_raw_metadata(struct hprof_writer *writer, const void *text, size_t length);

/* ---- The heap ---- */

struct hprof_raw_member {
    uint64_t name_id; /* for a constant, its pool index */
    enum hprof_type type;
    uint64_t value; /* ignored for an instance field */
};

struct hprof_raw_class {
    size_t size;
    uint64_t id, super_id, loader_id, signers_id, domain_id;
    uint32_t trace_serial;
    uint32_t instance_size; /* written unchanged; with classic_sizes, give HotSpot's number */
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
/*
 * `first` and `second` are the 32-bit words after the id, for the kinds that have them. For
 * JNI_GLOBAL, `first` is the handle.
 */
HPROF_API void hprof_raw_root(struct hprof_writer *writer, enum hprof_root_kind kind, uint64_t id,
                              uint64_t first, uint32_t second);
/*
 * Copies a run of whole sub-records, with their tags, from a dump of the same id size. They may be
 * instances, arrays and roots, including Android's. This is the fastest way to write them. The file
 * is the same however a run is divided among calls.
 */
HPROF_API void hprof_raw_copy(struct hprof_writer *writer, const void *records, size_t length);
/* Keeps the next `length` bytes of sub-records in one segment, as an object and its tails need. */
HPROF_API void hprof_raw_group(struct hprof_writer *writer, uint64_t length);
/* Sets the Android heap of the following sub-records, across segments. 0 is the default heap. */
HPROF_API void hprof_raw_android_heap(struct hprof_writer *writer, uint32_t heap, uint64_t name_id);

HPROF_END_DECLS
#endif
