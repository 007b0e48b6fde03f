/* The dump's UTF8 and LOAD_CLASS records: the names of classes, fields, methods and files. */
#ifndef HP_MODEL_NAMES_H
#define HP_MODEL_NAMES_H

#include "model/heap.h"

#define HP_NAME_SIZE 4096 /* A longer name is cut. */

struct hp_class_load {
    uint64_t id, name_id;
    uint32_t serial;
};

/* The loader creates the table, adds each record, and flushes them before a lookup. */
bool hp_names_create(struct hprof_heap *heap);
bool hp_names_add_string(struct hprof_heap *heap, uint64_t id, uint64_t offset);
bool hp_names_add_class(struct hprof_heap *heap, struct hp_class_load load);
bool hp_names_flush(struct hprof_heap *heap);
void hp_names_free(struct hp_names *names);

/*
 * Both return valid UTF-8 that lives as long as the heap, or `missing` where there is no such
 * record, or null when out of memory. They fill a cache, so worker threads must not call them.
 */
const char *hp_name(struct hprof_heap *heap, uint64_t string_id, const char *missing);
const char *hp_class_name(struct hprof_heap *heap, uint64_t string_id, const char *missing);
/* Decodes the class name in the record at an offset. It is for a name that is needed once. */
const char *hp_class_name_at(struct hprof_heap *heap, uint64_t offset);

/* These compare a record with ASCII text without decoding it, so any thread may call them. */
bool hp_name_is(const struct hprof_heap *heap, uint64_t string_id, const char *text);
bool hp_name_begins(const struct hprof_heap *heap, uint64_t string_id, const char *prefix);

/* Returns the offset of the UTF8 record, or 0 where there is none. */
uint64_t hp_string_offset(const struct hprof_heap *heap, uint64_t string_id);
/* Returns the id of the name that LOAD_CLASS gives a class, or HPROF_ABSENT. */
uint64_t hp_class_name_id(const struct hprof_heap *heap, uint64_t class_id);
/* Returns all LOAD_CLASS records in file order. One class may have several. */
const struct hp_class_load *hp_class_loads(const struct hprof_heap *heap, size_t *count);

/* Turns `[[B`, `[Ljava/lang/String;` and `java/lang/String` into their form in Java source. */
void hp_class_source_name(const char *name, char out[HP_NAME_SIZE]);

#endif
