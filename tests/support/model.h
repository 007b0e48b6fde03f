/* Seeded random heaps, kept as plain lists so that a test can work out any answer naively. */
#ifndef TESTS_SUPPORT_MODEL_H
#define TESTS_SUPPORT_MODEL_H

#include <hprof/heap.h>

/* The first nodes of a model are its classes. Each other node names one of them. */
enum model_class {
    MODEL_REFERENCE,
    MODEL_PAIR,
    MODEL_TRIPLE, /* extends the pair */
    MODEL_LIST,   /* has a size of its own, and its references in a tail */
    MODEL_ARRAY,
    MODEL_BYTES,
    MODEL_CLASSES,
};

enum model_ids {
    MODEL_ADDRESSES,
    MODEL_COUNTERS, /* 4 bytes wide */
    MODEL_SHUFFLED, /* addresses in no order */
    MODEL_HASHES,
    MODEL_ID_KINDS,
};

#define MODEL_EDGES 6
#define MODEL_NULL (-1)
#define MODEL_DANGLING (-2)

struct model_node {
    uint64_t id, size;
    enum model_class cls;
    unsigned length;          /* of `targets`, or of a byte array */
    int targets[MODEL_EDGES]; /* a class's: loader, signers, protection domain, two statics */
    bool is_root, is_local;   /* the latter: held by a frame of the thread */
};

struct model {
    struct model_node *nodes;
    int count, thread;
    enum model_ids ids;
};

/* Release it with free(model.nodes). */
struct model model_make(uint64_t seed, int count, enum model_ids ids);
void model_write(const struct model *model, const char *path, size_t buffer_bytes);

/* A hash of the histogram with retained sizes, of every reachable object, and of the totals. */
uint64_t heap_digest(struct hprof_heap *heap);

#endif
