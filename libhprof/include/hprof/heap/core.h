/* Opening a heap, its classes, the histogram and the largest objects. Include <hprof/heap.h>. */
#ifndef HPROF_HEAP_CORE_H
#define HPROF_HEAP_CORE_H

#include <hprof/reader.h>

HPROF_BEGIN_DECLS

struct hprof_heap;

enum hprof_edges {
    HPROF_EDGES_GC = 0,  /* shows what would be freed; a weak reference never hides an owner */
    HPROF_EDGES_MAT = 1, /* Eclipse MAT's graph */
};

struct hprof_heap_options {
    size_t size;
    enum hprof_edges edges;
    unsigned threads; /* default: one for each usable core */
    /* Which of several dumps in the file to open, counted from 1; default: the last. */
    unsigned dump;
    bool no_index; /* neither read nor save an index */
    /* The folder for derived files; default: beside the dump, or else the user's cache. */
    const char *index_dir;
    uint64_t index_threshold; /* a smaller dump gets no index; default: 32 MiB */
    /*
     * The memory budget in bytes. Large arrays that exceed it go into files. The default depends on
     * the cgroup's limit and on the free memory.
     */
    uint64_t memory;
    const struct hprof_vm_layout *layout; /* each nonzero member overrides what the dump shows */
    hprof_progress_fn *progress;
    void *progress_context;
    HPROF_END_OF_RELEASE(uint64_t);
    /* A ProGuard or R8 mapping that restores names: either a file's path, or the text itself. */
    const char *mapping;
    const char *mapping_text;
    /*
     * Set this where leaks, owners or paths will be asked for after retained sizes. The references
     * are then resolved once instead of twice, but retained sizes alone take more memory.
     */
    bool keep_graph;
    char reserved[7]; /* These bytes must be 0. */
};

struct hprof_class {
    uint64_t id;      /* 0 for an array class that the dump does not list */
    const char *name; /* as in Java source, valid UTF-8; several classes may share one */
    const struct hprof_class *super;
    uint64_t loader_id;
    enum hprof_type element_type; /* 0 unless it is an array class */
    uint64_t instance_size;       /* HPROF_ABSENT for an array class */
    enum hprof_size_source size_source;
    uint64_t count;   /* the number of its objects, reachable or not */
    uint64_t shallow; /* the bytes of those objects */
};

struct hprof_summary {
    const char *producer; /* such as "HotSpot" */
    unsigned dump;        /* the dump that is open, counted from 1 */
    /* These count the records of each kind. */
    uint64_t classes, instances, object_arrays, primitive_arrays, roots;
    uint64_t objects, bytes; /* the histogram's totals, class objects included */
    bool damaged;            /* answers are partial: see hprof_heap_defects() */
    bool roots_inferred;
};

/* The totals that need the object graph. */
struct hprof_reachability {
    uint64_t reachable_objects, reachable_bytes;
    uint64_t unreachable_objects, unreachable_bytes;
    uint64_t dangling_references, dangling_roots; /* ids that match no object */
};

struct hprof_histogram_row {
    const struct hprof_class *cls;
    /*
     * The bytes retained by the instances that no other instance of their class dominates. It is
     * HPROF_ABSENT unless the query asks for retained sizes.
     */
    uint64_t retained;
    uint64_t count, shallow; /* as in `cls`, or of its unreachable objects if the query says so */
};

struct hprof_object {
    uint64_t id;
    const struct hprof_class *cls;
    const struct hprof_class *as_class; /* set if the object is itself a class */
    uint64_t shallow;
    uint64_t retained;  /* HPROF_ABSENT for an unreachable object */
    uint64_t dominator; /* 0 is the virtual root; HPROF_ABSENT for an unreachable object */
};

/* Narrows a query. */
struct hprof_query {
    size_t size;
    /*
     * Selects classes by name, and the default is all of them. Only `*` and `?` are special, and
     * JVM forms such as `[[B` and `java/lang/String` are accepted. If nothing matches as typed, the
     * pattern is tried in any package, and then without regard to letter case or to the difference
     * between `$` and `.`. If still nothing matches, the query fails with HPROF_ERROR_NOT_FOUND and
     * suggests the closest names.
     */
    const char *class_glob;
    uint64_t limit; /* the maximum number of rows; default: all */
    bool retained;  /* also compute retained sizes, in a query that omits them by default */
    bool no_values; /* omit labels and keys, which quote strings that may be secret */
    HPROF_END_OF_RELEASE(uint64_t);
    /*
     * Makes hprof_heap_histogram() and hprof_heap_objects() list only what no root leads to. Such
     * objects have no retained size. Other queries ignore it.
     */
    bool unreachable;
    /*
     * Makes hprof_heap_threads() leave out retained sizes and dominators, so that it builds no
     * dominator tree. Other queries ignore it.
     */
    bool no_retained;
    uint8_t reserved[6]; /* must be zero */
};

typedef bool hprof_class_fn(void *context, const struct hprof_class *cls);
typedef bool hprof_defect_fn(void *context, const struct hprof_defect *defect);
typedef bool hprof_histogram_fn(void *context, const struct hprof_histogram_row *row);
typedef bool hprof_object_fn(void *context, const struct hprof_object *object);

/*
 * Opens a dump as hprof_reader_open() does, and scans it. On failure it returns NULL and fills
 * `error`.
 */
HPROF_API struct hprof_heap *hprof_heap_open(const char *path,
                                             const struct hprof_heap_options *options,
                                             struct hprof_error *error);
/* Opens a dump in memory. The bytes must outlive the heap, and no index is read or saved. */
HPROF_API struct hprof_heap *hprof_heap_open_memory(const void *bytes, size_t length,
                                                    const struct hprof_heap_options *options,
                                                    struct hprof_error *error);
HPROF_API void hprof_heap_close(struct hprof_heap *heap);

/* These three results are borrowed from the heap. The error is that of the last query. */
HPROF_API const struct hprof_error *hprof_heap_error(const struct hprof_heap *heap);
HPROF_API const struct hprof_reader *hprof_heap_reader(const struct hprof_heap *heap);
HPROF_API const struct hprof_summary *hprof_heap_summary(const struct hprof_heap *heap);

/* Visits the defects that the scan found, in file order. */
HPROF_API void hprof_heap_defects(const struct hprof_heap *heap, hprof_defect_fn *visit,
                                  void *context);

/* Returns the class with this id, or NULL. */
HPROF_API const struct hprof_class *hprof_heap_class(const struct hprof_heap *heap, uint64_t id);
/* Visits the matching classes, even those without instances, by id. Those with no id come last. */
HPROF_API enum hprof_status hprof_heap_classes(struct hprof_heap *heap,
                                               const struct hprof_query *query,
                                               hprof_class_fn *visit, void *context);
/*
 * Visits the matching classes that have instances. They are sorted by shallow bytes, largest first,
 * or by retained bytes if the query asks for those.
 */
HPROF_API enum hprof_status hprof_heap_histogram(struct hprof_heap *heap,
                                                 const struct hprof_query *query,
                                                 hprof_histogram_fn *visit, void *context);
/*
 * Visits the reachable objects of the matching classes, most retained bytes first. Ties are sorted
 * by address. If the query asks for unreachable objects, they are sorted by shallow bytes.
 */
HPROF_API enum hprof_status hprof_heap_objects(struct hprof_heap *heap,
                                               const struct hprof_query *query,
                                               hprof_object_fn *visit, void *context);
/* Visits the object with this id, or fails with HPROF_ERROR_NOT_FOUND. */
HPROF_API enum hprof_status hprof_heap_object(struct hprof_heap *heap, uint64_t id,
                                              hprof_object_fn *visit, void *context);
/* Points `*out` at totals that live as long as the heap. */
HPROF_API enum hprof_status hprof_heap_reachability(struct hprof_heap *heap,
                                                    const struct hprof_reachability **out);
/*
 * Saves what the queries have built so far, so that the next opening is fast. It does nothing if
 * there is nothing new or no index is wanted. A failure harms neither the heap nor an older index.
 */
HPROF_API enum hprof_status hprof_heap_save_index(struct hprof_heap *heap);

HPROF_END_DECLS
#endif
