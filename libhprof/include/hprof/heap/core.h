/* Opening a heap, its classes, the histogram and the largest objects. Include <hprof/heap.h>. */
#ifndef HPROF_HEAP_CORE_H
#define HPROF_HEAP_CORE_H

#include <hprof/reader.h>

HPROF_BEGIN_DECLS

struct hprof_heap;

enum hprof_edges {
    HPROF_EDGES_GC = 0,  /* what would be freed: a weak reference never hides an owner */
    HPROF_EDGES_MAT = 1, /* Eclipse MAT's graph */
};

struct hprof_heap_options {
    size_t size;
    enum hprof_edges edges;
    unsigned threads;      /* default: one for each usable core */
    unsigned dump;         /* which of several dumps in the file, from 1; default: the last */
    bool no_index;         /* neither read nor save an index */
    const char *index_dir; /* for derived files; default: beside the dump, else the user's cache */
    uint64_t index_threshold; /* a smaller dump gets no index; default: 32 MiB */
    uint64_t memory; /* large arrays past this go into files; default: by cgroup and free memory */
    const struct hprof_vm_layout *layout; /* each nonzero member overrides what the dump shows */
    hprof_progress_fn *progress;
    void *progress_context;
    HPROF_END_OF_RELEASE(uint64_t);
};

struct hprof_class {
    uint64_t id;      /* 0 for an array class that the dump does not list */
    const char *name; /* as in Java source, valid UTF-8; several classes may share one */
    const struct hprof_class *super;
    uint64_t loader_id;
    enum hprof_type element_type; /* 0 unless it is an array class */
    uint64_t instance_size;       /* HPROF_ABSENT for an array class */
    enum hprof_size_source size_source;
    uint64_t count;   /* of its objects, reachable or not */
    uint64_t shallow; /* their bytes */
};

struct hprof_summary {
    const char *producer; /* such as "HotSpot" */
    unsigned dump;        /* the one that is open, from 1 */
    uint64_t classes, instances, object_arrays, primitive_arrays, roots; /* records of each kind */
    uint64_t objects, bytes; /* the histogram's totals, class objects included */
    bool damaged;            /* answers are partial: see hprof_heap_defects() */
    bool roots_inferred;
};

/* What only the object graph tells. */
struct hprof_reachability {
    uint64_t reachable_objects, reachable_bytes;
    uint64_t unreachable_objects, unreachable_bytes;
    uint64_t dangling_references, dangling_roots; /* ids that name nothing */
};

struct hprof_histogram_row {
    const struct hprof_class *cls;
    /* By the instances that no other of their class dominates; HPROF_ABSENT unless asked for. */
    uint64_t retained;
};

struct hprof_object {
    uint64_t id;
    const struct hprof_class *cls;
    const struct hprof_class *as_class; /* where the object is itself a class; else NULL */
    uint64_t shallow;
    uint64_t retained;  /* HPROF_ABSENT for an unreachable object */
    uint64_t dominator; /* 0 is the virtual root; HPROF_ABSENT for an unreachable object */
};

/* Narrows a query. */
struct hprof_query {
    size_t size;
    /*
     * Only `*` and `?` are special; `[[B` and `java/lang/String` are understood. Where nothing
     * matches as typed, the package may be left out, then letter case and `$` against `.` are
     * ignored. No match is HPROF_ERROR_NOT_FOUND, with the closest names. Default: all classes.
     */
    const char *class_glob;
    uint64_t limit; /* rows at most; default: all */
    bool retained;  /* also work out retained sizes, where a query leaves them out by default */
    bool no_values; /* leave out labels and keys, which quote strings and may be secrets */
    HPROF_END_OF_RELEASE(uint64_t);
};

typedef bool hprof_class_fn(void *context, const struct hprof_class *cls);
typedef bool hprof_defect_fn(void *context, const struct hprof_defect *defect);
typedef bool hprof_histogram_fn(void *context, const struct hprof_histogram_row *row);
typedef bool hprof_object_fn(void *context, const struct hprof_object *object);

/* Opens as hprof_reader_open() does, and scans. Returns NULL and fills `error` on failure. */
HPROF_API struct hprof_heap *hprof_heap_open(const char *path,
                                             const struct hprof_heap_options *options,
                                             struct hprof_error *error);
/* As above, over bytes that outlive the heap. There is no saved index. */
HPROF_API struct hprof_heap *hprof_heap_open_memory(const void *bytes, size_t length,
                                                    const struct hprof_heap_options *options,
                                                    struct hprof_error *error);
HPROF_API void hprof_heap_close(struct hprof_heap *heap);

/* These three are borrowed from the heap. The error is that of the last query. */
HPROF_API const struct hprof_error *hprof_heap_error(const struct hprof_heap *heap);
HPROF_API const struct hprof_reader *hprof_heap_reader(const struct hprof_heap *heap);
HPROF_API const struct hprof_summary *hprof_heap_summary(const struct hprof_heap *heap);

/* What the scan found wrong or odd, in file order. */
HPROF_API void hprof_heap_defects(const struct hprof_heap *heap, hprof_defect_fn *visit,
                                  void *context);

/* The class with this id, or NULL. */
HPROF_API const struct hprof_class *hprof_heap_class(const struct hprof_heap *heap, uint64_t id);
/* The matching classes, with or without instances: by id, then those with none. */
HPROF_API enum hprof_status hprof_heap_classes(struct hprof_heap *heap,
                                               const struct hprof_query *query,
                                               hprof_class_fn *visit, void *context);
/* The matching classes that have instances: most shallow, or most retained, bytes first. */
HPROF_API enum hprof_status hprof_heap_histogram(struct hprof_heap *heap,
                                                 const struct hprof_query *query,
                                                 hprof_histogram_fn *visit, void *context);
/* The reachable objects of the matching classes: most retained bytes first, then by address. */
HPROF_API enum hprof_status hprof_heap_objects(struct hprof_heap *heap,
                                               const struct hprof_query *query,
                                               hprof_object_fn *visit, void *context);
/* The one object with this id, or HPROF_ERROR_NOT_FOUND. */
HPROF_API enum hprof_status hprof_heap_object(struct hprof_heap *heap, uint64_t id,
                                              hprof_object_fn *visit, void *context);
/* Points `*out` at figures that live as long as the heap. */
HPROF_API enum hprof_status hprof_heap_reachability(struct hprof_heap *heap,
                                                    const struct hprof_reachability **out);
/*
 * Saves what the queries so far have built, so that the next opening is quick. Does nothing where
 * there is nothing new or no index is wanted. A failure harms neither the heap nor an older index.
 */
HPROF_API enum hprof_status hprof_heap_save_index(struct hprof_heap *heap);

HPROF_END_DECLS
#endif
