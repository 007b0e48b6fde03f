/*
 * Reads the records of a dump as they lie in the file, without copying them.
 *
 * A reader is immutable once open: any number of threads may use it, each with its own cursor.
 * Every pointer in a record is borrowed from the reader and lives until it is closed.
 */
#ifndef HPROF_READER_H
#define HPROF_READER_H

#include <hprof/base.h>

HPROF_BEGIN_DECLS

struct hprof_reader;
struct hprof_cursor;

struct hprof_reader_options {
    size_t size;
    const char *scratch_dir; /* for the unnamed copy of a gzipped or piped dump */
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
    HPROF_RECORD_DEFECT = 0x202,  /* no record: something is wrong at this offset */
};

enum hprof_severity {
    HPROF_SEVERITY_NOTE = 0,    /* normal, but worth knowing */
    HPROF_SEVERITY_WARNING = 1, /* odd, or trouble for other tools; nothing is lost */
    HPROF_SEVERITY_DAMAGE = 2,  /* something is lost: answers are partial */
};

struct hprof_defect {
    uint64_t offset; /* or HPROF_ABSENT */
    enum hprof_severity severity;
    const char *message;
};

/* One of the three lists of a CLASS_DUMP. Walk a copy with hprof_members_next(). */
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
    uint32_t thread_serial; /* where the kind has one */
    uint32_t frame;         /* JNI_LOCAL, JAVA_FRAME, JNI_MONITOR; UINT32_MAX for none */
    uint32_t trace_serial;  /* THREAD_OBJECT */
};

struct hprof_record {
    enum hprof_record_kind kind;
    uint8_t tag;
    unsigned dump;   /* from 1: the heap dump that a segment or sub-record belongs to; else 0 */
    uint64_t offset; /* of the tag */
    uint64_t length; /* tag included, as repaired where the declared length is wrong */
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
        /* Instances, arrays and UNREACHABLE. */
        struct {
            uint64_t id;
            uint64_t class_id; /* 0 for a primitive array */
            uint32_t trace_serial;
            uint32_t count;       /* an array's elements; an instance's bytes */
            enum hprof_type type; /* of an array's elements */
            const uint8_t *data;  /* big-endian; NULL where the dump has none */
        } object;
        struct {
            uint32_t heap;
            uint64_t name_id;
        } heap_info;
        struct hprof_defect defect; /* its message lives until the cursor moves */
    } as;
};

/*
 * Opens a dump, plain or gzipped; "-" is standard input. Damage is no error: a cursor reports it.
 * Returns NULL and fills `error` on failure. The file is mapped, so a program that must outlive its
 * truncation handles SIGBUS.
 */
HPROF_API struct hprof_reader *hprof_reader_open(const char *path,
                                                 const struct hprof_reader_options *options,
                                                 struct hprof_error *error);
/* As above, over bytes that the caller keeps alive and unchanged until the reader is closed. */
HPROF_API struct hprof_reader *hprof_reader_open_memory(const void *bytes, size_t length,
                                                        const struct hprof_reader_options *options,
                                                        struct hprof_error *error);
HPROF_API void hprof_reader_close(struct hprof_reader *reader);
HPROF_API const struct hprof_file_info *hprof_reader_info(const struct hprof_reader *reader);

/* A cursor at the first record, or NULL when out of memory. Close it before its reader. */
HPROF_API struct hprof_cursor *hprof_cursor_open(const struct hprof_reader *reader);
HPROF_API void hprof_cursor_close(struct hprof_cursor *cursor);
/*
 * The next record in file order, valid until the next call, or NULL at the end. A segment is
 * followed by its sub-records. After a defect the cursor goes on wherever it can.
 */
HPROF_API const struct hprof_record *hprof_cursor_next(struct hprof_cursor *cursor);
/* Passes over the remaining sub-records of the current segment, unchecked. */
HPROF_API void hprof_cursor_skip_segment(struct hprof_cursor *cursor);
/*
 * Passes over the whole instances and arrays that come next in the current segment, until it has
 * passed `enough` bytes, and returns their length. This is several times quicker than taking each.
 */
HPROF_API uint64_t hprof_cursor_skip_objects(struct hprof_cursor *cursor, uint64_t enough);

/* Takes the first member off the list. Returns false when there is none. */
HPROF_API bool hprof_members_next(struct hprof_members *members, struct hprof_member *member);
/* The bits of element `index` of big-endian `data`, zero-extended. The caller checks the bound. */
HPROF_API uint64_t hprof_reader_value(const struct hprof_reader *reader, const uint8_t *data,
                                      enum hprof_type type, uint64_t index);
/* Such as "INSTANCE_DUMP": a static string. */
HPROF_API const char *hprof_record_kind_name(enum hprof_record_kind kind);

enum hprof_encoding {
    HPROF_ENCODING_UTF8 = 0, /* modified or standard */
    HPROF_ENCODING_LATIN1 = 1,
    HPROF_ENCODING_UTF16_BE = 2,
    HPROF_ENCODING_UTF16_LE = 3,
};

/*
 * Turns text from a dump into valid, NUL-terminated UTF-8, with U+FFFD for what is malformed and
 * U+2400 for NUL. Other control characters stay. Writes the whole characters that fit `capacity`,
 * and returns the length that all of them need, as snprintf does.
 */
HPROF_API size_t hprof_text_decode(const uint8_t *text, size_t length, enum hprof_encoding encoding,
                                   char *out, size_t capacity);

HPROF_END_DECLS
#endif
