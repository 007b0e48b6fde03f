/*
 * The definitions that every part of libhprof shares: errors, and the numbers of the HPROF format.
 *
 * All headers follow these conventions:
 * - The library never prints, exits, keeps global state or installs signal handlers.
 * - An option struct begins with `size`, which the caller sets to the sizeof of the struct. In
 *   every other member, zero selects the default, and a null pointer to the struct selects all
 *   defaults. Later releases may add members, so use a designated initializer.
 * - A struct that the library returns by pointer may grow at its end, so never allocate one.
 * - HPROF_ABSENT stands for a value that the dump does not have.
 */
#ifndef HPROF_BASE_H
#define HPROF_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define HPROF_BEGIN_DECLS extern "C" {
#define HPROF_END_DECLS }
#else
#define HPROF_BEGIN_DECLS
#define HPROF_END_DECLS
#endif

#define HPROF_API __attribute__((visibility("default")))
#define HPROF_VERSION "0.2.0"
#define HPROF_ABSENT UINT64_MAX

/*
 * Follows the last member that a release gave an option struct. `type` is the most strictly aligned
 * type in the struct. A member added below it starts after the old tail padding, where programs
 * built against that release leave garbage. It is not a member, so it takes no initializer.
 */
/* clang-format off */
#define HPROF_END_OF_RELEASE(type) type : 0
/* clang-format on */

HPROF_BEGIN_DECLS

enum hprof_status {
    HPROF_OK = 0,
    HPROF_ERROR_SYSTEM = 1,      /* a system call failed: see system_error */
    HPROF_ERROR_MEMORY = 2,      /* out of memory */
    HPROF_ERROR_CORRUPT = 3,     /* the dump is too damaged to give an answer */
    HPROF_ERROR_UNSUPPORTED = 4, /* not an HPROF dump, or one of an unknown kind */
    HPROF_ERROR_LIMIT = 5,       /* a limit that the manual states was exceeded */
    HPROF_ERROR_MISUSE = 6,      /* the caller broke a rule of the API */
    HPROF_ERROR_CANCELLED = 7,   /* a callback asked to stop */
    HPROF_ERROR_NOT_FOUND = 8,   /* there is no such object, class or dump */
};

/* The first error is kept, and later ones do not overwrite it. Zero the struct before use. */
struct hprof_error {
    enum hprof_status status;
    int system_error;  /* errno, or 0 */
    uint64_t offset;   /* in the uncompressed dump, or HPROF_ABSENT */
    char message[496]; /* one line: the cause, the offset and what to do */
};

enum hprof_type {
    HPROF_TYPE_OBJECT = 2,
    HPROF_TYPE_BOOLEAN = 4,
    HPROF_TYPE_CHAR = 5,
    HPROF_TYPE_FLOAT = 6,
    HPROF_TYPE_DOUBLE = 7,
    HPROF_TYPE_BYTE = 8,
    HPROF_TYPE_SHORT = 9,
    HPROF_TYPE_INT = 10,
    HPROF_TYPE_LONG = 11,
};
#define HPROF_TYPE_LIMIT 12 /* the length of an array indexed by enum hprof_type */

/* Each value is the tag of the root's sub-record. Those from 0x89 to 0x8e are Android's. */
enum hprof_root_kind {
    HPROF_ROOT_JNI_GLOBAL = 0x01,
    HPROF_ROOT_JNI_LOCAL = 0x02,
    HPROF_ROOT_JAVA_FRAME = 0x03,
    HPROF_ROOT_NATIVE_STACK = 0x04,
    HPROF_ROOT_STICKY_CLASS = 0x05,
    HPROF_ROOT_THREAD_BLOCK = 0x06,
    HPROF_ROOT_MONITOR_USED = 0x07,
    HPROF_ROOT_THREAD_OBJECT = 0x08,
    HPROF_ROOT_INTERNED_STRING = 0x89,
    HPROF_ROOT_FINALIZING = 0x8a,
    HPROF_ROOT_DEBUGGER = 0x8b,
    HPROF_ROOT_REFERENCE_CLEANUP = 0x8c,
    HPROF_ROOT_VM_INTERNAL = 0x8d,
    HPROF_ROOT_JNI_MONITOR = 0x8e,
    HPROF_ROOT_UNKNOWN = 0xff,
    /* Never in a file: it replaces the roots that a truncated dump lost. */
    HPROF_ROOT_INFERRED = 0x100,
};

enum hprof_size_source {
    HPROF_SIZE_RECORDED = 0, /* recorded by the writer of the file */
    HPROF_SIZE_MEASURED = 1, /* measured from the distances between addresses */
    HPROF_SIZE_MODELLED = 2, /* computed from the declared fields */
};

enum hprof_field_rules {
    HPROF_FIELD_RULES_JDK15 = 1, /* subclass fields fill the gaps of the superclass */
    HPROF_FIELD_RULES_JDK8 = 2,  /* subclass fields come after all those of the superclass */
    /* Like JDK15, but references go first if the last inherited field is a reference. */
    HPROF_FIELD_RULES_JDK25 = 3,
    HPROF_FIELD_RULES_JDK15_APPEND = 4, /* JDK 15 and later with -XX:-UseEmptySlotsInSupers */
};

/* Describes how a VM lays out objects. All sizes are in bytes. */
struct hprof_vm_layout {
    size_t size;
    uint32_t header;
    uint32_t reference;
    uint32_t alignment;
    uint32_t contended_padding;
    enum hprof_field_rules field_rules;
    uint32_t array_base[HPROF_TYPE_LIMIT]; /* offset of element 0, by element type */
    HPROF_END_OF_RELEASE(size_t);
};

/*
 * Is called periodically during long work, by one thread at a time. `phase` is a static string, and
 * `done` counts up to `total`. Return false to cancel the work.
 */
typedef bool hprof_progress_fn(void *context, const char *phase, uint64_t done, uint64_t total);

/* These return static strings, or NULL for a value that is not in the enum. */
HPROF_API const char *hprof_version(void);
HPROF_API const char *hprof_type_name(enum hprof_type type);
HPROF_API const char *hprof_root_kind_name(enum hprof_root_kind kind);
HPROF_API const char *hprof_size_source_name(enum hprof_size_source source);
HPROF_API const char *hprof_field_rules_name(enum hprof_field_rules rules);

HPROF_END_DECLS
#endif
