/* The instance sizes that the JVM's own class histogram vouches for. */
#ifndef HPROF_DUMP_CAPTURE_CENSUS_H
#define HPROF_DUMP_CAPTURE_CENSUS_H

#include <hprof/heap.h>

#include "hprof-dump/id_table.h"
#include "hprof-dump/parse/span.h"

/*
 * Adds a struct exact_size to `sizes` for each class of fixed size whose name is unique both in the
 * heap and in the histogram. Complains before it returns false.
 */
bool census_match(struct hprof_heap *heap, struct span histogram, struct id_table *sizes);

#endif
