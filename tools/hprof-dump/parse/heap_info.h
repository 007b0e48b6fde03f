/* Parses the reply to the diagnostic command GC.heap_info, which differs with each collector. */
#ifndef HPROF_DUMP_PARSE_HEAP_INFO_H
#define HPROF_DUMP_PARSE_HEAP_INFO_H

#include "hprof-dump/parse/span.h"

/* Returns the bytes in use in all generations, or 0 if the reply does not say. */
uint64_t heap_info_used(struct span reply);

#endif
