/*
 * Writes an open heap as a new dump that has real sizes and that other tools can read. This also
 * repairs a damaged dump, and can redact the program's data. hprof_rewrite(3) has the details.
 *
 * Rewriting is a query on the heap. It uses the heap's threads, reports to the heap's progress
 * callback, which can cancel it, and leaves its error in hprof_heap_error().
 */
#ifndef HPROF_REWRITE_H
#define HPROF_REWRITE_H

#include <hprof/heap.h>
#include <hprof/writer.h>

HPROF_BEGIN_DECLS

/* The size of a class's instances, from a better source than the dump, such as the VM itself. */
struct hprof_instance_size {
    uint64_t class_id;
    uint64_t bytes;
};

/*
 * Adds metadata to the new dump, with hprof_write_counter(), hprof_write_native(),
 * hprof_write_references(), hprof_write_process() or hprof_raw_metadata(). What it adds is not
 * redacted. It must not write anything else, finish the writer, or run a query on the heap.
 */
typedef void hprof_annotate_fn(void *context, struct hprof_writer *writer);

struct hprof_rewrite_options {
    size_t size;
    /* The program's name; default: "libhprof". A dump that libhprof wrote keeps its producer. */
    const char *producer;
    bool classic_sizes; /* put HotSpot's number in CLASS_DUMP, and the real size in the metadata */
    bool redact;        /* zero all primitive values, and drop the strings that nothing uses */
    bool android;       /* keep Android's heaps, kinds of root and arrays without data */
    int gzip_level;     /* 1 to 9; default: no compression */
    /* These replace the sizes that the heap has for these classes. */
    const struct hprof_instance_size *instance_sizes;
    size_t instance_size_count;
    hprof_annotate_fn *annotate; /* called once, before the heap's records are written */
    void *annotate_context;
    HPROF_END_OF_RELEASE(size_t);
};

/*
 * Writes the new dump to `sink`, always from the caller's thread. After a failure, the sink may
 * have received a part of the dump, and the heap can still be used.
 */
HPROF_API enum hprof_status hprof_rewrite(struct hprof_heap *heap, hprof_sink_fn *sink,
                                          void *context,
                                          const struct hprof_rewrite_options *options);
/*
 * Writes the new dump to a file, pipe or socket, which may be non-blocking. The caller closes the
 * descriptor and handles SIGPIPE.
 */
HPROF_API enum hprof_status hprof_rewrite_fd(struct hprof_heap *heap, int fd,
                                             const struct hprof_rewrite_options *options);

HPROF_END_DECLS
#endif
