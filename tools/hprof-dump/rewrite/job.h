/*
 * One rewriting, and its steps in their order. Memory grows with the classes and the strings in
 * use, never with the objects.
 *
 * The output has the order that the strictest readers want: strings, class names, frames, traces;
 * then every class; then roots and objects as they came. That order is its own fixed point, which
 * is why rewriting twice changes nothing more.
 *
 * A step returns false after complaining, or after the writer has failed.
 */
#ifndef HPROF_DUMP_REWRITE_JOB_H
#define HPROF_DUMP_REWRITE_JOB_H

#include <hprof/heap/sizes.h>
#include <hprof/writer/raw.h>

#include "common/memory.h"
#include "common/message.h"
#include "hprof-dump/parse/span.h"
#include "hprof-dump/rewrite/rewrite.h"

#define RUN_LIMIT (256 << 10) /* so that a run is still in the cache when it is copied */
#define TAIL_EXTRAS \
    (HPROF_EXTRA_ITEMS | HPROF_EXTRA_ENTRIES | HPROF_EXTRA_ATTRIBUTES | HPROF_EXTRA_TEXT)

struct android_heap {
    uint32_t number;
    uint64_t name_id;
};

struct job_class {
    uint64_t id;
    const struct hprof_class *cls;
    struct hprof_record dump; /* its CLASS_DUMP; all zero for a stand-in */
    struct android_heap heap;
    struct span note;                 /* its metadata in the source, or empty */
    unsigned extras;                  /* of enum hprof_extras */
    bool named;                       /* the source has a LOAD_CLASS for it */
    uint64_t own_bytes, packed_bytes; /* of field values: without and with its superclasses' */
    uint8_t *kept_bits;               /* what redaction leaves of those; made on first use */
};

/* A class's metadata in the source. */
struct job_note {
    uint64_t id;
    struct span text;
};

/* A string that something refers to. */
struct job_string {
    uint64_t id;
    struct span text;                /* `at` is NULL where the source lacks it */
    const struct hprof_class *names; /* or NULL */
};

struct job {
    const struct rewrite_settings *settings;
    struct hprof_heap *heap;
    const struct hprof_reader *reader;
    unsigned id_size, dump;
    struct span producer; /* the source's first metadata; empty where none of it is believed */
    struct id_table notes, classes, strings; /* of struct job_note, job_class and job_string */
    bool irregular;                          /* some instance may not match its class */
    uint32_t last_serial;                    /* of any class */
    uint64_t free_string;                    /* from here up, for the names that the source lacks */
    uint64_t unnamed_count;                  /* of the classes that need one */
    struct hprof_cursor *cursor;             /* of the walk over the heap that is under way */
    struct hprof_writer *writer;
};

typedef bool record_fn(struct job *job, const struct hprof_record *record, void *context);

/* walk.c. A visitor returns false upon failure. */
bool each_top_record(struct job *job, record_fn *visit, void *context);
/* Those of the chosen dump, with its segments. Ends early once `*enough`, if given, is true. */
bool each_heap_record(struct job *job, record_fn *visit, void *context, const bool *enough);

/* survey.c: fills in all of the job but its writer. */
bool survey(struct job *job);

/* metadata.c */
/* Both give what follows the prefix. The second is false in a file that is not libhprof's. */
bool looks_like_metadata(const struct hprof_record *record, struct span *text);
bool metadata_of(const struct job *job, const struct hprof_record *record, struct span *text);
bool metadata_is(struct span text, const char *kind);
bool metadata_value(struct span text, const char *key, struct span *value);
/* The value without its escapes, cut to fit; or NULL where there is none. */
const char *metadata_text(struct span text, const char *key, char *out, size_t capacity);
bool write_metadata(struct job *job);

/* declarations.c */
bool write_strings(struct job *job);
bool write_names_and_stacks(struct job *job);

/* classes.c */
bool write_class_notes(struct job *job);
bool write_class_dumps(struct job *job);

/* objects.c */
bool write_objects(struct job *job);

/* redact.c */
bool static_survives(const struct job *job, const struct job_class *cls,
                     const struct hprof_member *member);
/* Blanks the primitive fields in the packed values of an instance of `cls`. */
bool redact_instance(const struct job *job, struct job_class *cls, uint8_t *packed);

static inline unsigned value_width(const struct job *job, enum hprof_type type)
{
    return type == HPROF_TYPE_OBJECT ? job->id_size : 1u << (type & 3);
}

/* The library has already broken any cycle, and bounds the depth. */
static inline struct job_class *super_of(const struct job *job, const struct job_class *cls)
{
    return cls->cls->super ? id_table_find(&job->classes, cls->cls->super->id) : NULL;
}

#endif
