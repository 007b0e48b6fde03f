/* Lists of what is wrong with a dump. */
#ifndef HP_HEAP_DEFECTS_H
#define HP_HEAP_DEFECTS_H

#include "heap/heap.h"

#include <stdarg.h>

/* Formats a message as valid UTF-8 that lives as long as the heap. Null when out of memory. */
__attribute__((format(printf, 2, 0))) const char *
hp_keep_message(struct hprof_heap *heap, const char *format, va_list arguments);
/* Orders struct hprof_defect by offset. */
int hp_compare_defects(const void *left, const void *right);

#endif
