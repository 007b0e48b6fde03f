/*
 * Writes a heap dump with real object sizes, from a runtime that may have no memory left.
 *
 * A dump has two parts, in this order:
 *   1. declarations: classes, threads and figures;
 *   2. the heap: objects and roots, in any order. The first of them ends the declarations.
 *
 * All state lives in the buffer and the handles that the caller provides. Nothing here allocates,
 * seeks, takes a lock of its own or changes errno, so all of it is safe in a signal handler. There
 * is nothing to free. One thread at a time uses a writer; hprof_writer_fork() makes more.
 *
 * The first error sticks and turns later calls into no-ops, so check once, at the end. Strings are
 * NUL-terminated UTF-8. Arguments are not kept beyond the call unless a comment says so.
 */
#ifndef HPROF_WRITER_H
#define HPROF_WRITER_H

#include <hprof/base.h>

HPROF_BEGIN_DECLS

struct hprof_writer;

/* An object's id is any number but 0, which is null. Its address is the usual choice. */
#define HPROF_ID(pointer) ((uint64_t)(uintptr_t)(pointer))
/* The least buffer. 64 KiB or more is faster, and a segment is as long as the buffer allows. */
#define HPROF_WRITER_MIN_BUFFER 4096

/* Takes all of `data` and returns 0, or returns an errno value. */
typedef int hprof_sink_fn(void *context, const void *data, size_t length);
typedef void hprof_lock_fn(void *context);

struct hprof_writer_options {
    size_t size;
    const char *producer; /* the runtime's name; default: "libhprof" */
    unsigned id_size;     /* 4 or 8; default: that of a pointer */
    uint64_t time_ms;     /* since 1970; default: now; HPROF_ABSENT writes 0 */
    /*
     * Gives arrays their sizes, and lays out classes that state no size. `reference` is also the
     * width of a reference in memory, and defaults to the id size; the rest default to HotSpot's.
     */
    const struct hprof_vm_layout *layout;
    bool classic_sizes; /* CLASS_DUMP holds HotSpot's number, and the metadata the real size */
    /* For hprof_writer_fork(). Held around each whole segment, the calls of the sink included. */
    hprof_lock_fn *lock, *unlock;
    void *lock_context;
    /*
     * What the writer adds (Java's classes, tails) gets ids from here upwards, clear of addresses
     * and counters. Default: 2^62 in steps of 8; with 4-byte ids, 2^31 + 1 in steps of 2.
     */
    uint64_t first_id;

    /* For <hprof/writer/raw.h>. */
    bool bare;                /* add no Java class and no empty stack trace */
    bool android;             /* version 1.0.3, which allows Android's sub-records */
    const char *origin;       /* the producer of the dump that this one is rewritten from */
    uint64_t first_string_id; /* the writer numbers its own strings from here; default: 1 */
    HPROF_END_OF_RELEASE(uint64_t);
};

/*
 * Starts a dump. The writer lives in `buffer`, which stays in place until it is no longer used.
 * Returns NULL only where that is below HPROF_WRITER_MIN_BUFFER. Every function takes NULL as a
 * writer that has failed.
 */
HPROF_API struct hprof_writer *hprof_writer_open(hprof_sink_fn *sink, void *context, void *buffer,
                                                 size_t length,
                                                 const struct hprof_writer_options *options);
/* As above, to a file, pipe or socket, blocking or not. The caller closes it, and minds SIGPIPE. */
HPROF_API struct hprof_writer *hprof_writer_open_fd(int fd, void *buffer, size_t length,
                                                    const struct hprof_writer_options *options);
/*
 * Ends the declarations and returns a writer of the same heap for another thread. Call it from the
 * thread that uses `writer`. The options must have a lock. Finish each fork before its parent.
 */
HPROF_API struct hprof_writer *hprof_writer_fork(struct hprof_writer *writer, void *buffer,
                                                 size_t length);
/* Flushes a writer or a fork. The former ends the dump, unless there was an error in any. */
HPROF_API enum hprof_status hprof_writer_finish(struct hprof_writer *writer);
/* The status so far, for leaving a long loop early. */
HPROF_API enum hprof_status hprof_writer_status(const struct hprof_writer *writer);
/* The first error, borrowed from the buffer. Read it when no fork is running. */
HPROF_API const struct hprof_error *hprof_writer_error(const struct hprof_writer *writer);

/* ---- Declarations ---- */

/* Storage for the writer's use, to stay in place until the dump is finished. Need not be zeroed. */
struct hprof_writer_class {
    uint64_t opaque[64];
};
struct hprof_writer_thread {
    uint64_t opaque[8];
};

#define HPROF_NO_OFFSET UINT32_MAX       /* the class's size is known, but not this field's place */
#define HPROF_CONTENDED_ALONE UINT16_MAX /* a group of its own */

struct hprof_field_spec {
    const char *name;
    enum hprof_type type;
    uint32_t offset; /* where the class states its size */
    uint16_t group;  /* where it does not: 0, or the contended group that shares its padding */
};
/* clang-format off */
#define HPROF_FIELD(structure, member, type) {#member, type, offsetof(structure, member), 0}
/* clang-format on */
#define HPROF_FIELDS(array) .fields = (array), .field_count = sizeof(array) / sizeof((array)[0])

struct hprof_static_spec {
    const char *name;
    enum hprof_type type;
    uint64_t value; /* an id, or the bits of a primitive */
};

/* What instances of a class may have beyond fields: see struct hprof_object_spec. Not inherited. */
enum hprof_extras {
    HPROF_EXTRA_SIZE = 1,
    HPROF_EXTRA_ITEMS = 2,
    HPROF_EXTRA_ENTRIES = 4,
    HPROF_EXTRA_ATTRIBUTES = 8,
    HPROF_EXTRA_TEXT = 16,
};

struct hprof_class_spec {
    size_t size;
    const char *name; /* "shop.Cart", or for an array class "shop.Cart[]"; the JVM's form too */
    uint64_t id;      /* default: one that the writer picks */
    const struct hprof_writer_class *super; /* declared earlier; default: java.lang.Object */
    /* The true size, with offsets in `fields`. With 0, both follow from the layout as in HotSpot.
     */
    uint64_t instance_size;
    const struct hprof_field_spec *fields; /* its own; kept until the dump is finished */
    size_t field_count;
    const struct hprof_static_spec *statics; /* kept likewise, and read when the heap begins */
    size_t static_count;
    unsigned extras; /* of enum hprof_extras */
    bool contended;  /* the whole class is padded, where the writer lays it out */
    bool unrooted;   /* a class without a loader is a root, unless this is set */
    uint64_t loader_id, signers_id, domain_id;
    uint64_t mirror_size; /* the bytes of the class object itself */
    HPROF_END_OF_RELEASE(uint64_t);
};

/*
 * Declares a class and returns its id. Those of Java's classes that other readers insist on
 * (Object, Class, ClassLoader, String, references, arrays) are added unless declared here.
 */
HPROF_API uint64_t hprof_write_class(struct hprof_writer *writer, struct hprof_writer_class *cls,
                                     const struct hprof_class_spec *spec);
/* The instance size of a declared class, as stated or laid out. */
HPROF_API uint64_t hprof_writer_class_size(const struct hprof_writer_class *cls);

struct hprof_frame_spec {
    const char *method;
    const char *file;                     /* may be null */
    int32_t line;                         /* 0: none, -1: unknown, -2: compiled, -3: native */
    const struct hprof_writer_class *cls; /* may be null */
    const char *signature;                /* may be null */
};

/*
 * Declares a thread and its stack, innermost frame first. `id` is the object that stands for the
 * thread, which becomes a root and is written like any other, or 0. `name` may be null.
 */
HPROF_API void hprof_write_thread(struct hprof_writer *writer, struct hprof_writer_thread *thread,
                                  uint64_t id, const char *name,
                                  const struct hprof_frame_spec *frames, size_t frame_count);

/* Figures. One that is not known is HPROF_ABSENT, or a null string, and is left out. */

enum hprof_processed_kind {
    HPROF_PROCESSED_SOFT = 0,
    HPROF_PROCESSED_WEAK = 1,
    HPROF_PROCESSED_FINAL = 2,
    HPROF_PROCESSED_PHANTOM = 3,
};

enum hprof_tracking {
    HPROF_TRACKING_UNKNOWN = 0,
    HPROF_TRACKING_OFF = 1,
    HPROF_TRACKING_ON = 2,
};

/* The bytes of one category of memory, as in HotSpot's native memory tracking. */
HPROF_API void hprof_write_native(struct hprof_writer *writer, const char *category,
                                  uint64_t reserved, uint64_t committed, uint64_t peak);
HPROF_API void hprof_write_counter(struct hprof_writer *writer, const char *name, int64_t value,
                                   const char *unit, const char *group);
/* How many references of one kind the collector processed, and how long that took. */
HPROF_API void hprof_write_references(struct hprof_writer *writer, enum hprof_processed_kind kind,
                                      uint64_t processed, uint64_t nanoseconds);
/* Resident bytes, the limit on them, the command line, and whether native memory is tracked. */
HPROF_API void hprof_write_process(struct hprof_writer *writer, uint64_t resident, uint64_t limit,
                                   const char *command, enum hprof_tracking tracking);

/* ---- The heap ---- */

/*
 * `thread` is for JAVA_FRAME, JNI_LOCAL, NATIVE_STACK and THREAD_BLOCK, and else null. `frame`
 * indexes its stack for the first two, or is UINT32_MAX. hprof_write_thread() roots a thread.
 * A null id is passed over.
 */
HPROF_API void hprof_write_root(struct hprof_writer *writer, enum hprof_root_kind kind, uint64_t id,
                                const struct hprof_writer_thread *thread, uint32_t frame);

/* An instance straight from memory. Its class and superclasses have stated their offsets. */
HPROF_API void hprof_write_instance(struct hprof_writer *writer,
                                    const struct hprof_writer_class *cls, uint64_t id,
                                    const void *memory);
/* An instance from ids and bits: one for each of the class's fields, then each superclass's. */
HPROF_API void hprof_write_values(struct hprof_writer *writer, const struct hprof_writer_class *cls,
                                  uint64_t id, const uint64_t *values, size_t count);

/* An instance with the extras that its class declares. */
struct hprof_object_spec {
    size_t size;
    uint64_t id;
    const void *memory; /* as for hprof_write_instance(); or else */
    const uint64_t *values;
    size_t value_count;
    uint64_t own_size; /* all of its bytes, tails included; default: the class's size */
    /* The lengths of its tails. Their elements follow in this order, in any pieces. */
    uint64_t items;      /* references, as in a list */
    uint64_t entries;    /* pairs of references: key, value */
    uint64_t attributes; /* pairs: an object whose text is the name (it is not held), the value */
    uint64_t text;       /* bytes of UTF-8: the object's value as people read it */
    HPROF_END_OF_RELEASE(uint64_t);
};

HPROF_API void hprof_write_object(struct hprof_writer *writer, const struct hprof_writer_class *cls,
                                  const struct hprof_object_spec *spec);

/* Where `ids` or `elements` is null, they follow in pieces. A null `cls` is java.lang.Object[]. */
HPROF_API void hprof_write_object_array(struct hprof_writer *writer,
                                        const struct hprof_writer_class *cls, uint64_t id,
                                        const uint64_t *ids, uint64_t count);
HPROF_API void hprof_write_primitive_array(struct hprof_writer *writer, enum hprof_type type,
                                           uint64_t id, const void *elements, uint64_t count);

/*
 * The next elements of the open array or tail, which closes with its last one. No other call may
 * come between, and a piece does not span two tails. The first function takes elements as they lie
 * in memory, references too; the second takes references as ids.
 */
HPROF_API void hprof_write_elements(struct hprof_writer *writer, const void *elements,
                                    uint64_t count);
HPROF_API void hprof_write_ids(struct hprof_writer *writer, const uint64_t *ids, uint64_t count);

HPROF_END_DECLS
#endif
