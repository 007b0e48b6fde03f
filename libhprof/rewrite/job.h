/*
 * Rewriting streams the records of an open heap, the *source*, through the writer.
 *
 * It has two stages. The first plans the output: it lists the classes in the order of their records
 * (classes.h), and finds the strings that are in use or lost (strings.h). The second writes the
 * output in the order that the strictest readers need:
 *
 * 1. the strings (strings.h);
 * 2. the metadata of each class (classes.h), and that of the whole dump (metadata.h);
 * 3. the names of classes, the stack frames and the stack traces (declarations.h);
 * 4. every CLASS_DUMP (classes.h);
 * 5. the roots and objects, in the order of the source (objects.h).
 *
 * A dump that is already in this order stays the same, so rewriting twice changes nothing more.
 *
 * Repair is not a separate step. The reader skips broken records, and each step supplies what other
 * tools would miss. A class without a CLASS_DUMP gets an empty one, which is called a *stand-in*.
 * Redaction (redact.h) is applied to each record as it passes. The model knows nothing of the order
 * of records, so the steps read them with the reader's cursor and look their meaning up in the
 * model. Memory grows with the classes and strings, and never with the objects.
 *
 * A step that returns false has set the heap's error. The writer keeps its own first error, which
 * is checked at intervals and at the end.
 */
#ifndef HP_REWRITE_JOB_H
#define HP_REWRITE_JOB_H

#include "model/heap.h"

#include <hprof/rewrite.h>
#include <hprof/writer/raw.h>

/* Records are skipped in runs of this length, so that a run is still cached when it is copied. */
#define HP_REWRITE_RUN_BYTES (256 << 10)

struct hp_android_heap {
    uint32_t number;
    uint64_t name_id;
};

/* What the output needs to know about a class, beyond what the model has. */
struct hp_output_class {
    const struct hp_class *cls; /* It is null unless the class is in the output. */
    uint64_t id;                /* A class that has no id in the source is given one. */
    uint64_t given_size;        /* The caller gave this instance size, unless it is 0. */
    struct hp_android_heap android_heap;
    uint8_t *redaction_mask; /* It is made when the first instance is redacted. */
};

/* A string that some record refers to, but that the source lacks. */
struct hp_lost_string {
    uint64_t id;
    const struct hp_class *name_of; /* It is null unless the string was the name of this class. */
    bool is_found; /* The source has it after all, hidden by metadata of that id. */
};

struct hp_rewrite {
    struct hprof_heap *heap;
    struct hprof_rewrite_options options;
    struct hprof_writer *writer;
    struct hprof_cursor *cursor; /* It belongs to the pass that is running. */

    struct hp_output_class *classes;           /* They are indexed like the heap's classes. */
    HP_LIST(struct hp_output_class *) ordered; /* These are the classes in the output. */
    bool may_need_repair;                      /* Some instance may not match its class. */
    HP_LIST(uint64_t) inferred_roots;          /* These are the ids of their objects. */

    /* These are the ids of the output's strings. Planning sorts them, and some may repeat. */
    HP_LIST(uint64_t) string_ids;
    HP_LIST(struct hp_lost_string) lost_strings;
    struct hp_map lost_by_id;   /* It leads from a string's id to 1 + an index in that list. */
    uint64_t first_name_id;     /* The names of unnamed classes get ids from here upwards. */
    uint64_t first_metadata_id; /* The writer's own strings follow them. */
    uint32_t last_class_serial;
};

/* Returns null where the heap has no class of this id. */
HP_INLINE struct hp_output_class *hp_output_class(const struct hp_rewrite *job, uint64_t id)
{
    const struct hp_class *cls = hp_class_in(&job->heap->classes.by_id, id);
    return cls ? &job->classes[cls->index] : NULL;
}

/* Returns a bit for each enum hp_extra. A stand-in has no fields, and so it has no extras. */
HP_INLINE unsigned hp_output_extras(const struct hp_class *cls)
{
    return cls->record ? cls->extras : 0;
}

/* If the writer has failed, this copies its error to the heap and returns false. */
bool hp_rewrite_check_writer(struct hp_rewrite *job);
/* Sets the heap's error for a sink that returned the errno value `cause`, and returns false. */
bool hp_rewrite_fail_output(struct hp_rewrite *job, int cause);

typedef bool hp_record_fn(struct hp_rewrite *job, const struct hprof_record *record, void *context);

/* Visits the top-level records, except for the segments. */
bool hp_each_top_record(struct hp_rewrite *job, hp_record_fn *visit, void *context);
/*
 * Visits the segments of the open dump and their sub-records, and reports progress as `phase`.
 * Unless `is_done` is null, the pass ends as soon as the visitor sets it.
 */
bool hp_each_heap_record(struct hp_rewrite *job, const char *phase, hp_record_fn *visit,
                         void *context, const bool *is_done);

#endif
