/* All roots of the object graph by number: the dump's own in file order, then the inferred ones. */
#ifndef HP_INDEX_ALL_ROOTS_H
#define HP_INDEX_ALL_ROOTS_H

#include "index/root_edges.h"

/* Only for a dump that may lack roots does this part have to link the objects. */
extern const struct hp_part hp_all_roots_part;

uint64_t hp_all_roots_count(const struct hprof_heap *heap);
struct hprof_root hp_all_roots_at(const struct hprof_heap *heap, uint64_t number);

#endif
