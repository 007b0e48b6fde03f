/* The list of what is wrong or odd in a dump. */
#ifndef HP_MODEL_DEFECTS_H
#define HP_MODEL_DEFECTS_H

#include "model/heap.h"

#include <stdarg.h>

bool hp_defects_create(struct hprof_heap *heap);
/* Adds a defect. Past the first thousand, they are only counted. */
HP_PRINTF(4, 5)
bool hp_add_defect(struct hprof_heap *heap, uint64_t offset, enum hprof_severity severity,
                   const char *format, ...);
/* Sorts the list, and adds a last entry that says how many were left out. */
bool hp_defects_finish(struct hprof_heap *heap);
void hp_defects_free(struct hp_defects *defects);

const struct hprof_defect *hp_defect_list(const struct hprof_heap *heap, size_t *count);

/* Formats a message as valid UTF-8 that lives as long as the heap. Returns null on failure. */
HP_PRINTF(2, 0)
const char *hp_format_message(struct hprof_heap *heap, const char *format, va_list arguments);
/* Orders struct hprof_defect by offset. */
int hp_compare_defects(const void *left, const void *right);

#endif
