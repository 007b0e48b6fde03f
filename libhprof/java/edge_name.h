/* Spells an edge as a programmer would. It needs hp_offsets_part. */
#ifndef HP_JAVA_EDGE_NAME_H
#define HP_JAVA_EDGE_NAME_H

#include "java/label.h"
#include "model/edge.h"

/*
 * Writes `table`, `CACHE`, `[3]`, `["key"]`, `<class>` and so on. With `any`, an index or a key is
 * written as `[*]`. Worker threads must not call this. Returns false when out of memory.
 */
bool hp_edge_name(struct hprof_heap *heap, const struct hp_edge *edge, bool any,
                  char out[HP_LABEL_SIZE]);

#endif
