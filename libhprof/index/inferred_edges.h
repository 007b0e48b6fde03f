/*
 * Infers the references that HotSpot leaves out of a dump.
 *
 * HotSpot writes a class as a CLASS_DUMP, which has no room for the instance fields of
 * java.lang.Class. What those fields hold is in the dump, but nothing refers to it. Most of it
 * names its owner, however, so the edge can be restored. Each such object hangs from the one whose
 * death would free it.
 *
 * The edge cursor (model/edge.h) yields these edges once this part is ready. The node table and the
 * referrers require it, and so does everything that is built on them. There are none under
 * HPROF_EDGES_MAT.
 */
#ifndef HP_INDEX_INFERRED_EDGES_H
#define HP_INDEX_INFERRED_EDGES_H

#include "index/index.h"

extern const struct hp_part hp_inferred_edges_part;

#endif
