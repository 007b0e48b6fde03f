/*
 * Tells dead class loaders from live ones. See hprof_heap_loaders(3). Include <hprof/heap.h>.
 */
#ifndef HPROF_HEAP_LOADERS_H
#define HPROF_HEAP_LOADERS_H

#include <hprof/heap/core.h>

HPROF_BEGIN_DECLS

enum hprof_loader_state {
    HPROF_LOADER_UNKNOWN = 0, /* the dump does not say */
    HPROF_LOADER_LIVE = 1,    /* the program uses it */
    HPROF_LOADER_DEAD = 2,    /* the program is done with it, so whatever holds it is a leak */
};

HPROF_END_DECLS
#endif
