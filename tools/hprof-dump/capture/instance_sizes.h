/* Derives exact instance sizes from the JVM's own class histogram. */
#ifndef HPROF_DUMP_CAPTURE_INSTANCE_SIZES_H
#define HPROF_DUMP_CAPTURE_INSTANCE_SIZES_H

#include <hprof/rewrite.h>

#include "common/buffer.h"
#include "hprof-dump/parse/span.h"

/*
 * Adds a struct hprof_instance_size to `sizes` for each class that has a fixed size, and a name
 * that is unique both in the heap and in the histogram. Prints an error before it returns false.
 */
bool instance_sizes_from_histogram(struct hprof_heap *heap, struct span histogram,
                                   struct buffer *sizes);

#endif
