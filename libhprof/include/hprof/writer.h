/*
 * Writes a heap dump with real object sizes, from a runtime that may have no memory left.
 *
 * A dump has two parts. The declarations come first: classes, threads and statistics. The heap
 * follows, with its objects and roots in any order. The first object or root ends the declarations.
 *
 * All state lives in the buffer and the handles that the caller provides. Nothing here allocates,
 * seeks, takes a lock of its own or changes errno, so all of it is safe in a signal handler. There
 * is nothing to free. One thread at a time may use a writer, and hprof_writer_fork() makes writers
 * for other threads.
 *
 * The first error is kept and makes later calls do nothing, so it is enough to check once, at the
 * end. Strings are NUL-terminated UTF-8. Arguments are not kept after a call unless a comment says
 * so.
 */
#ifndef HPROF_WRITER_H
#define HPROF_WRITER_H

#include <hprof/base.h>

HPROF_BEGIN_DECLS

struct hprof_writer;

/* An object's id is any number except 0, which means null. Its address is the usual choice. */
#define HPROF_ID(pointer) ((uint64_t)(uintptr_t)(pointer))
/* The smallest buffer. One of 64 KiB or more is faster, and gives longer segments. */
#define HPROF_WRITER_MIN_BUFFER 4096

/* Writes all of `data` and returns 0, or else returns an errno value. */
typedef int hprof_sink_fn(void *context, const void *data, size_t length);
typedef void hprof_lock_fn(void *context);

struct hprof_writer_options {
    size_t size;
    const char *producer; /* the runtime's name; default: "libhprof" */
    unsigned id_size;     /* 4 or 8; default: that of a pointer */
    uint64_t time_ms;     /* since 1970; default: now; HPROF_ABSENT writes 0 */
    /*
     * Determines the sizes of arrays, and of classes that do not give their own. `reference` is
     * also the width of a reference in memory, and defaults to the id size. The other members
     * default to HotSpot's values.
     */
    const struct hprof_vm_layout *layout;
    bool classic_sizes; /* put HotSpot's number in CLASS_DUMP, and the real size in the metadata */
    /* hprof_writer_fork() needs these. The lock is held while each whole segment is written. */
    hprof_lock_fn *lock, *unlock;
    void *lock_context;
    /*
     * The classes and tails that the writer adds get ids from here upwards, which must not collide
     * with the caller's ids. The default is 2^62. With 4-byte ids it is 2^31 + 1. The step is 8, or
     * 2 with 4-byte ids.
     */
    uint64_t first_id;

    /* The remaining members are for programs that use <hprof/writer/raw.h>. */
    bool bare;                /* add no Java class and no empty stack trace */
    bool android;             /* write version 1.0.3, which allows Android's sub-records */
    const char *origin;       /* the producer of the dump that this one is rewritten from */
    uint64_t first_string_id; /* the writer numbers its own strings from here; default: 1 */
    HPROF_END_OF_RELEASE(uint64_t);
};

/*
 * Starts a dump. The writer lives in `buffer`, which must stay in place while the writer is used.
 * Returns NULL only if the buffer is null or smaller than HPROF_WRITER_MIN_BUFFER. Every function
 * accepts NULL as a writer that has failed.
 */
HPROF_API struct hprof_writer *hprof_writer_open(hprof_sink_fn *sink, void *context, void *buffer,
                                                 size_t length,
                                                 const struct hprof_writer_options *options);
/*
 * Starts a dump to a file, pipe or socket, which may be non-blocking. The caller closes the
 * descriptor and handles SIGPIPE.
 */
HPROF_API struct hprof_writer *hprof_writer_open_fd(int fd, void *buffer, size_t length,
                                                    const struct hprof_writer_options *options);
/*
 * Ends the declarations and returns a writer of the same heap for another thread. Call it from the
 * thread that uses `writer`. The options must include a lock. Finish each fork before its parent.
 */
HPROF_API struct hprof_writer *hprof_writer_fork(struct hprof_writer *writer, void *buffer,
                                                 size_t length);
/*
 * Flushes a writer or a fork. For the original writer it also ends the dump, unless that writer or
 * any fork has failed.
 */
HPROF_API enum hprof_status hprof_writer_finish(struct hprof_writer *writer);
/* Returns the status so far, which lets a long loop stop early. */
HPROF_API enum hprof_status hprof_writer_status(const struct hprof_writer *writer);
/* Returns the first error, which lives in the buffer. Call it only while no fork is running. */
HPROF_API const struct hprof_error *hprof_writer_error(const struct hprof_writer *writer);

/* ---- Declarations ---- */

/*
 * Handles are storage for the writer's own use. They need not be zeroed, but must stay in place
 * until the dump is finished.
 */
struct hprof_writer_class {
    uint64_t opaque[64];
};
struct hprof_writer_thread {
    uint64_t opaque[8];
};

#define HPROF_NO_OFFSET UINT32_MAX       /* the field's offset is not known */
#define HPROF_CONTENDED_ALONE UINT16_MAX /* the field is padded on its own */

struct hprof_field_spec {
    const char *name;
    enum hprof_type type;
    uint32_t offset; /* used if the class gives its instance_size */
    uint16_t group;  /* otherwise 0, or the contended group that shares its padding */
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

/*
 * The data beyond fields that a class's instances may have, as struct hprof_object_spec describes.
 * Subclasses do not inherit extras.
 */
enum hprof_extras {
    HPROF_EXTRA_SIZE = 1,
    HPROF_EXTRA_ITEMS = 2,
    HPROF_EXTRA_ENTRIES = 4,
    HPROF_EXTRA_ATTRIBUTES = 8,
    HPROF_EXTRA_TEXT = 16,
};

struct hprof_class_spec {
    size_t size;
    const char *name; /* such as "shop.Cart" or "shop.Cart[]", or the JVM's internal form */
    uint64_t id;      /* default: one that the writer picks */
    const struct hprof_writer_class *super; /* declared earlier; default: java.lang.Object */
    /*
     * The real size, in which case `fields` gives the offsets. If it is 0, the writer computes the
     * size and the offsets from the layout, as HotSpot would.
     */
    uint64_t instance_size;
    /* Its own fields. The list must stay in place until the dump is finished. */
    const struct hprof_field_spec *fields;
    size_t field_count;
    /* This list must stay in place too. Its values are read when the heap begins. */
    const struct hprof_static_spec *statics;
    size_t static_count;
    unsigned extras; /* a set of enum hprof_extras */
    bool contended;  /* pad the whole class, if the writer lays it out */
    bool unrooted;   /* a class without a loader is a root, unless this is set */
    uint64_t loader_id, signers_id, domain_id;
    uint64_t mirror_size; /* the bytes of the class object itself */
    HPROF_END_OF_RELEASE(uint64_t);
};

/*
 * Declares a class and returns its id, or 0 on failure. The writer adds the Java classes that other
 * readers require (Object, Class, ClassLoader, String, references and arrays) unless the caller
 * declares them.
 */
HPROF_API uint64_t hprof_write_class(struct hprof_writer *writer, struct hprof_writer_class *cls,
                                     const struct hprof_class_spec *spec);
/* Returns the instance size of a declared class, whether it was given or computed. */
HPROF_API uint64_t hprof_writer_class_size(const struct hprof_writer_class *cls);

struct hprof_frame_spec {
    const char *method;
    const char *file;                     /* may be null */
    int32_t line;                         /* 0: none, -1: unknown, -2: compiled, -3: native */
    const struct hprof_writer_class *cls; /* may be null */
    const char *signature;                /* may be null */
};

/*
 * Declares a thread and its stack, innermost frame first. `id` is the object that represents the
 * thread, or 0 if there is none. That object becomes a root, and the caller writes it like any
 * other. `name` may be null.
 */
HPROF_API void hprof_write_thread(struct hprof_writer *writer, struct hprof_writer_thread *thread,
                                  uint64_t id, const char *name,
                                  const struct hprof_frame_spec *frames, size_t frame_count);

/* Statistics. Pass HPROF_ABSENT or a null string for an unknown value, and it is left out. */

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

/* Records the bytes of one category of memory, as in HotSpot's native memory tracking. */
HPROF_API void hprof_write_native(struct hprof_writer *writer, const char *category,
                                  uint64_t reserved, uint64_t committed, uint64_t peak);
HPROF_API void hprof_write_counter(struct hprof_writer *writer, const char *name, int64_t value,
                                   const char *unit, const char *group);
/* Records how many references of one kind the collector processed, and how long that took. */
HPROF_API void hprof_write_references(struct hprof_writer *writer, enum hprof_processed_kind kind,
                                      uint64_t processed, uint64_t nanoseconds);
/* Records the resident size, its limit, the command line and the state of memory tracking. */
HPROF_API void hprof_write_process(struct hprof_writer *writer, uint64_t resident, uint64_t limit,
                                   const char *command, enum hprof_tracking tracking);

/* ---- The heap ---- */

/*
 * Writes a root, unless `id` is 0. The kinds JAVA_FRAME, JNI_LOCAL, JNI_MONITOR, NATIVE_STACK and
 * THREAD_BLOCK need a `thread`, and the others ignore it. For the first three, `frame` is an index
 * into that thread's stack, or UINT32_MAX. The root of a thread itself is written by
 * hprof_write_thread().
 */
HPROF_API void hprof_write_root(struct hprof_writer *writer, enum hprof_root_kind kind, uint64_t id,
                                const struct hprof_writer_thread *thread, uint32_t frame);

/* Writes an instance from memory. Its class and superclasses must have given their offsets. */
HPROF_API void hprof_write_instance(struct hprof_writer *writer,
                                    const struct hprof_writer_class *cls, uint64_t id,
                                    const void *memory);
/*
 * Writes an instance from values, each an id or the bits of a primitive. There is one value for
 * each of the class's own fields, followed by those of each superclass.
 */
HPROF_API void hprof_write_values(struct hprof_writer *writer, const struct hprof_writer_class *cls,
                                  uint64_t id, const uint64_t *values, size_t count);

/* Describes an instance with the extras that its class declares. */
struct hprof_object_spec {
    size_t size;
    uint64_t id;
    const void *memory; /* as for hprof_write_instance(); if null, `values` is used */
    const uint64_t *values;
    size_t value_count;
    uint64_t own_size; /* all of its bytes, tails included; default: the class's size */
    /* The lengths of its tails. Their elements follow in this order, in pieces of any size. */
    uint64_t items;   /* references, as in a list */
    uint64_t entries; /* pairs of references: key, value */
    /* Pairs of name and value. A name is an object with a text, and is not kept alive by this. */
    uint64_t attributes;
    uint64_t text; /* bytes of UTF-8: the object's value as people read it */
    HPROF_END_OF_RELEASE(uint64_t);
};

HPROF_API void hprof_write_object(struct hprof_writer *writer, const struct hprof_writer_class *cls,
                                  const struct hprof_object_spec *spec);

/*
 * These write an array. If `ids` or `elements` is null, the elements follow in pieces. A null `cls`
 * stands for java.lang.Object[].
 */
HPROF_API void hprof_write_object_array(struct hprof_writer *writer,
                                        const struct hprof_writer_class *cls, uint64_t id,
                                        const uint64_t *ids, uint64_t count);
HPROF_API void hprof_write_primitive_array(struct hprof_writer *writer, enum hprof_type type,
                                           uint64_t id, const void *elements, uint64_t count);

/*
 * These write the next elements of the open array or tail, which is closed by its last element. No
 * other call may come in between, and a piece may not span two tails. hprof_write_elements() takes
 * elements, including references, as they are in memory. hprof_write_ids() takes references as ids.
 */
HPROF_API void hprof_write_elements(struct hprof_writer *writer, const void *elements,
                                    uint64_t count);
HPROF_API void hprof_write_ids(struct hprof_writer *writer, const uint64_t *ids, uint64_t count);

HPROF_END_DECLS
#endif
