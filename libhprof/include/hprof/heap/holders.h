/*
 * Who holds some objects, and what clearing references would free. Include <hprof/heap.h>.
 *
 * A *reference* is an edge as a programmer would name it, such as "shop.Cart.items". A *holder* of
 * some objects is a reference that must be cleared before they can be freed. Their holders together
 * are a cut between the roots and the objects, with no member to spare.
 */
#ifndef HPROF_HEAP_HOLDERS_H
#define HPROF_HEAP_HOLDERS_H

#include <hprof/heap/path.h>
#include <hprof/heap/tree.h>

HPROF_BEGIN_DECLS

/* Each comment shows how a reference of that kind is spelled. */
enum hprof_holder_kind {
    HPROF_HOLDER_FIELD = 0,        /* shop.Cart.items, in every instance */
    HPROF_HOLDER_STATIC = 1,       /* shop.App.CACHE */
    HPROF_HOLDER_THREAD_LOCAL = 2, /* thread-local shop.App.CONTEXT */
    HPROF_HOLDER_VARIABLE = 3,     /* #'shop.core/cache in Clojure, or module.name in Python */
    HPROF_HOLDER_LOCAL = 4,        /* local in shop.App.run */
    HPROF_HOLDER_THREAD = 5,       /* thread in shop.App.run */
    HPROF_HOLDER_ROOT = 6,         /* jni-global root */
};

HPROF_END_DECLS
#endif
