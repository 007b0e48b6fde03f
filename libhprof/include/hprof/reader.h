/*
 * Reads the records of a dump in file order, without copying them.
 *
 * A reader does not change once it is open, so any number of threads may use it, each with its own
 * cursor. Every pointer in a record is borrowed from the reader and is valid until it is closed.
 */
#ifndef HPROF_READER_H
#define HPROF_READER_H

#include <hprof/base.h>

HPROF_BEGIN_DECLS

struct hprof_reader;
struct hprof_cursor;

struct hprof_reader_options {
    size_t size;
    const char *scratch_dir; /* for the temporary copy of a gzipped or piped dump */
    unsigned threads;        /* default: one for each usable core */
    hprof_progress_fn *progress;
    void *progress_context;
    HPROF_END_OF_RELEASE(size_t);
};

struct hprof_file_info {
    const char *version; /* such as "JAVA PROFILE 1.0.2" */
    unsigned id_size;
    uint64_t time_ms;      /* since 1970 */
    uint64_t bytes;        /* uncompressed */
    uint64_t stored_bytes; /* as on disk */
    bool gzipped;
    unsigned dumps; /* how many heap dumps the file holds */
};

/* A top-level record's kind is its tag; a heap sub-record's is 0x100 plus its tag. */
enum hprof_record_kind {
    HPROF_RECORD_UTF8 = 0x01,
    HPROF_RECORD_LOAD_CLASS = 0x02,
    HPROF_RECORD_UNLOAD_CLASS = 0x03,
    HPROF_RECORD_FRAME = 0x04,
    HPROF_RECORD_TRACE = 0x05,
    HPROF_RECORD_ALLOC_SITES = 0x06,
    HPROF_RECORD_HEAP_SUMMARY = 0x07,
    HPROF_RECORD_START_THREAD = 0x0a,
    HPROF_RECORD_END_THREAD = 0x0b,
    HPROF_RECORD_HEAP_DUMP = 0x0c,
    HPROF_RECORD_CPU_SAMPLES = 0x0d,
    HPROF_RECORD_CONTROL_SETTINGS = 0x0e,
    HPROF_RECORD_HEAP_DUMP_SEGMENT = 0x1c,
    HPROF_RECORD_HEAP_DUMP_END = 0x2c,
    HPROF_RECORD_CLASS_DUMP = 0x120,
    HPROF_RECORD_INSTANCE_DUMP = 0x121,
    HPROF_RECORD_OBJECT_ARRAY = 0x122,
    HPROF_RECORD_PRIMITIVE_ARRAY = 0x123,
    HPROF_RECORD_UNREACHABLE = 0x190,
    HPROF_RECORD_PRIMITIVE_ARRAY_NODATA = 0x1c3,
    HPROF_RECORD_HEAP_INFO = 0x1fe,
    HPROF_RECORD_ROOT = 0x200,    /* every kind of root */
    HPROF_RECORD_UNKNOWN = 0x201, /* a top-level tag that the format does not define */
    HPROF_RECORD_DEFECT = 0x202,  /* not a record: it reports a defect at this offset */
};

enum hprof_severity {
    HPROF_SEVERITY_NOTE = 0,    /* normal, but worth knowing */
    HPROF_SEVERITY_WARNING = 1, /* unusual, or a problem for other tools; nothing is lost */
    HPROF_SEVERITY_DAMAGE = 2,  /* something is lost, so answers are partial */
};

struct hprof_defect {
    uint64_t offset; /* or HPROF_ABSENT */
    enum hprof_severity severity;
    const char *message;
};

/* One of the three lists of a CLASS_DUMP. To iterate, pass a copy to hprof_members_next(). */
struct hprof_members {
    const uint8_t *next;
    uint32_t count;
    uint8_t key_size, id_size;
    bool has_values;
};

struct hprof_member {
    uint64_t name_id; /* for a constant, its pool index */
    enum hprof_type type;
    uint64_t value; /* the bits, zero-extended; 0 for an instance field */
};

struct hprof_root {
    enum hprof_root_kind kind;
    uint64_t id;
    uint64_t handle;        /* JNI_GLOBAL */
    uint32_t thread_serial; /* if this kind of root has one */
    uint32_t frame;         /* JNI_LOCAL, JAVA_FRAME, JNI_MONITOR; UINT32_MAX for none */
    uint32_t trace_serial;  /* THREAD_OBJECT */
};

struct hprof_record {
    enum hprof_record_kind kind;
    uint8_t tag;
    unsigned dump;   /* the heap dump of a segment or sub-record, counted from 1; otherwise 0 */
    uint64_t offset; /* of the tag */
    uint64_t length; /* includes the tag, and is corrected if the declared length is wrong */
    const uint8_t *bytes; /* `length` bytes, from the tag on */
    union {
        struct {
            uint64_t id;
            const uint8_t *text; /* modified or standard UTF-8, unchecked, with no NUL */
            uint32_t length;
        } utf8;
        struct {
            uint32_t serial, trace_serial;
            uint64_t id, name_id;
        } load_class;
        struct {
            uint64_t id, method_id, signature_id, source_id;
            uint32_t class_serial;
            int32_t line;
        } frame;
        struct {
            uint32_t serial, thread_serial, count;
            const uint8_t *frames; /* `count` ids */
        } trace;
        struct {
            uint32_t serial, trace_serial;
            uint64_t id, name_id, group_id, parent_group_id;
        } start_thread;
        uint32_t serial; /* UNLOAD_CLASS, END_THREAD */
        struct hprof_root root;
        struct {
            uint64_t id, super_id, loader_id, signers_id, domain_id;
            uint32_t trace_serial, instance_size;
            struct hprof_members constants, statics, fields;
        } class_dump;
        /* This member is set for instances, arrays and UNREACHABLE. */
        struct {
            uint64_t id;
            uint64_t class_id; /* 0 for a primitive array */
            uint32_t trace_serial;
            uint32_t count;       /* the elements of an array, or the bytes of an instance */
            enum hprof_type type; /* of an array's elements */
            const uint8_t *data;  /* big-endian; NULL if the dump has no data */
        } object;
        struct {
            uint32_t heap;
            uint64_t name_id;
        } heap_info;
        struct hprof_defect defect; /* its message is valid until the cursor moves */
    } as;
};

/*
 * Opens a plain or gzipped dump. The path "-" is standard input. On failure it returns NULL and
 * fills `error`. Damage is not a failure: a cursor reports it. The file is mapped, so a program
 * that must survive the file being truncated has to handle SIGBUS.
 */
HPROF_API struct hprof_reader *hprof_reader_open(const char *path,
                                                 const struct hprof_reader_options *options,
                                                 struct hprof_error *error);
/* Opens a dump in memory. The caller keeps the bytes unchanged until the reader is closed. */
HPROF_API struct hprof_reader *hprof_reader_open_memory(const void *bytes, size_t length,
                                                        const struct hprof_reader_options *options,
                                                        struct hprof_error *error);
HPROF_API void hprof_reader_close(struct hprof_reader *reader);
HPROF_API const struct hprof_file_info *hprof_reader_info(const struct hprof_reader *reader);

/* Returns a cursor at the first record, or NULL if out of memory. Close it before its reader. */
HPROF_API struct hprof_cursor *hprof_cursor_open(const struct hprof_reader *reader);
HPROF_API void hprof_cursor_close(struct hprof_cursor *cursor);
/*
 * Returns the next record in file order, or NULL at the end. The record is valid until the next
 * call. A segment is followed by its sub-records. After a defect, the cursor resumes at the next
 * record that it can find.
 */
HPROF_API const struct hprof_record *hprof_cursor_next(struct hprof_cursor *cursor);
/* Skips the remaining sub-records of the current segment without checking them. */
HPROF_API void hprof_cursor_skip_segment(struct hprof_cursor *cursor);
/*
 * Skips the whole instances and arrays that come next in the current segment, until it has skipped
 * at least `enough` bytes or meets another kind of sub-record. Returns the number of bytes skipped.
 * This is several times faster than reading each record.
 */
HPROF_API uint64_t hprof_cursor_skip_objects(struct hprof_cursor *cursor, uint64_t enough);

/* Removes the first member from the list and stores it. Returns false if the list is empty. */
HPROF_API bool hprof_members_next(struct hprof_members *members, struct hprof_member *member);
/* Returns element `index` of big-endian `data`, zero-extended. The caller checks the bounds. */
HPROF_API uint64_t hprof_reader_value(const struct hprof_reader *reader, const uint8_t *data,
                                      enum hprof_type type, uint64_t index);
/* Returns a static string such as "INSTANCE_DUMP", or NULL for a value that is not in the enum. */
HPROF_API const char *hprof_record_kind_name(enum hprof_record_kind kind);

enum hprof_encoding {
    HPROF_ENCODING_UTF8 = 0, /* modified or standard */
    HPROF_ENCODING_LATIN1 = 1,
    HPROF_ENCODING_UTF16_BE = 2,
    HPROF_ENCODING_UTF16_LE = 3,
};

/*
 * Converts text from a dump to valid, NUL-terminated UTF-8. Malformed input becomes U+FFFD and NUL
 * becomes U+2400, while other control characters are kept. It writes as many whole characters as
 * fit in `capacity`, and returns the length that the whole text needs, as snprintf does.
 */
HPROF_API size_t hprof_text_decode(const uint8_t *text, size_t length, enum hprof_encoding encoding,
                                   char *out, size_t capacity);

HPROF_END_DECLS
#endif
