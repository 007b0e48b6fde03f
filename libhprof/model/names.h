/* The dump's UTF8 records as C strings, and class names as Java source spells them. */
#ifndef HP_HEAP_SCAN_NAMES_H
#define HP_HEAP_SCAN_NAMES_H

#include "heap/heap.h"

#define HP_NAME_SIZE 4096 /* a longer name is cut */

/*
 * Both give valid UTF-8 that lives as long as the heap: `missing` where there is no such record,
 * and null, with the error set, when out of memory. Not for worker threads.
 */
const char *hp_text(struct hprof_heap *heap, uint64_t string_id, const char *missing);
const char *hp_class_name(struct hprof_heap *heap, uint64_t string_id, const char *missing);

/* Whether the record holds just this ASCII text. */
bool hp_text_is(const struct hprof_heap *heap, uint64_t string_id, const char *text);
bool hp_text_begins(const struct hprof_heap *heap, uint64_t string_id, const char *prefix);
/* The id of the name that LOAD_CLASS gives a class, or HPROF_ABSENT. */
uint64_t hp_class_name_id(const struct hprof_heap *heap, uint64_t class_id);

/* Turns `[[B`, `[Ljava/lang/String;` and `java/lang/String` into source form; keeps the rest. */
void hp_spell_class(const char *name, char out[HP_NAME_SIZE]);

#endif
