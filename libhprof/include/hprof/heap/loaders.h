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

/* A reachable class loader that defines at least one class. */
struct hprof_loader {
    const struct hprof_object *object;
    const char *name; /* its web application, bundle, given name or first jar; or NULL */
    enum hprof_loader_state state;
    const char *evidence; /* a phrase such as "Tomcat has stopped it"; or NULL */
    uint64_t classes;     /* those that it defines, without arrays and lambdas */
    uint64_t repeated;    /* those of its classes whose name another loader defines too */
    /* Its most widely repeated class, or NULL unless it repeats half of its classes. */
    const struct hprof_class *repeated_class;
    uint64_t retained; /* what the loader and its classes dominate */
};

typedef bool hprof_loader_fn(void *context, const struct hprof_loader *loader);

/*
 * Visits the loaders that are instances of the matching classes. Dead ones come first, and then
 * those with the most retained bytes.
 */
HPROF_API enum hprof_status hprof_heap_loaders(struct hprof_heap *heap,
                                               const struct hprof_query *query,
                                               hprof_loader_fn *visit, void *context);
/* Returns a static string such as "dead", or NULL for a value that is not in the enum. */
HPROF_API const char *hprof_loader_state_name(enum hprof_loader_state state);

HPROF_END_DECLS
#endif
