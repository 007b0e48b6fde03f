/*
 * A ProGuard or R8 mapping, which gives the original names of an obfuscated program's classes,
 * fields and methods.
 *
 * load/mapping_file.c parses the file. Once the model is complete, hp_mapping_apply() renames the
 * classes and their instance fields in place, so sizes never depend on the mapping, and all later
 * code sees the original names. Statics and frames are decoded on demand, and their readers ask
 * this module and retrace.h. Every function here accepts a heap without a mapping.
 */
#ifndef HP_MODEL_MAPPING_H
#define HP_MODEL_MAPPING_H

#include "model/heap.h"

/* A range of source lines. Both are 0 where the mapping gives none. */
struct hp_line_range {
    uint32_t first, last;
};

/* One line of the mapping for a field or a method. */
struct hp_mapped_member {
    const char *obfuscated, *original;
    const char *type;
    const char *arguments; /* It is null for a field, and else such as "int,java.lang.String". */
    const char *declarer;  /* It is null unless the member came from another class. */
    const char *homonyms;  /* This caches the names of all fields that share the obfuscated one. */
    struct hp_line_range lines, original_lines;
    bool has_original_lines;
    uint32_t position; /* This is its line in the mapping. */
};

struct hp_mapped_class {
    const char *obfuscated, *original;
    const char *source_file; /* It may be null. */
    /* Its members are sorted by obfuscated name, then with fields first, and then by position. */
    size_t first_member, member_count;
    uint32_t position;
};

struct hp_mapping {
    char *text;                              /* All names point into this copy of the file. */
    uint64_t hash;                           /* It identifies the file's content. */
    HP_LIST(struct hp_mapped_class) classes; /* They are sorted by obfuscated name. */
    HP_LIST(struct hp_mapped_member) members;
    struct hp_mapped_class *by_original; /* This is a copy of `classes`, sorted by original name. */

    const struct hp_mapped_class **of_class; /* It has an entry or null for each class index. */
    HP_LIST(struct hp_renaming {
        const char **name;
        const char *other;
    })
    renamings;
    bool is_applied;
};

struct hp_mapped_members {
    struct hp_mapped_member *items;
    size_t count;
};

bool hp_mapping_apply(struct hprof_heap *heap);
/* Goes back to the dump's own names, or forth again. No other thread may use the heap meanwhile. */
void hp_mapping_toggle(struct hprof_heap *heap);
void hp_mapping_free(struct hp_mapping *mapping);

/* Both return null where the mapping does not list the class. */
const struct hp_mapped_class *hp_mapped_class(const struct hp_mapping *mapping,
                                              const char *obfuscated);
const struct hp_mapped_class *hp_mapped_original(const struct hp_mapping *mapping,
                                                 const char *original);
/* Returns the fields, or the methods, that have this obfuscated name. */
struct hp_mapped_members hp_mapped_members(const struct hp_mapping *mapping,
                                           const struct hp_mapped_class *cls,
                                           const char *obfuscated, bool methods);

/* Appends the original name of a class, of an array of it, or of one of its lambdas. */
void hp_append_original_class(const struct hp_mapping *mapping, const char *name, char *out,
                              size_t capacity);
/* Returns that name, which lives as long as the heap, or null when out of memory. */
const char *hp_original_class(struct hprof_heap *heap, const char *name);

/* Is like hp_name(), for a static field of `cls`. */
const char *hp_static_name(struct hprof_heap *heap, const struct hp_class *cls, uint64_t name_id,
                           const char *missing);
/* Returns what the dump calls the class's field `original`. Any thread may call it. */
const char *hp_obfuscated_field(const struct hprof_heap *heap, const struct hp_class *cls,
                                const char *original);

#endif
