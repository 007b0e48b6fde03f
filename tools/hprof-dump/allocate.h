/* Memory for hprof-dump. Both functions complain before they return NULL. */
#ifndef HPROF_DUMP_ALLOCATE_H
#define HPROF_DUMP_ALLOCATE_H

#include <stddef.h>

/* Zeroed. */
void *allocate(size_t count, size_t size);
/* As reallocarray(): `memory` stays valid where it fails. */
void *reallocate(void *memory, size_t count, size_t size);

#endif
