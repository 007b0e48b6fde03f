/* Connects the rows of an answer with the fields that they name, through the heap's object model.
 */
#ifndef TOOLS_HPROF_STAT_BROWSE_FIELDS_H
#define TOOLS_HPROF_STAT_BROWSE_FIELDS_H

#include <hprof/heap.h>

#include "hprof-stat/browse/answer.h"

/* A suspect then leads to the collection in a static field, and not to that one's inner array. */
void follow_static_fields(struct answer *answer, struct hprof_heap *heap);
/* Lets the user mark the fields of `subject`, of its referrers, and of the steps of a path. */
void name_fields(struct answer *answer, struct hprof_heap *heap, uint64_t subject);

#endif
