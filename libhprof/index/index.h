/*
 * The index holds everything that is derived from the model, such as each object's offset, the
 * object graph and the dominator tree.
 *
 * It consists of *parts*. Each part is one module, which describes itself with a struct hp_part and
 * keeps its data in a private struct. That struct begins with the part's *columns*, the flat arrays
 * that can be saved. A caller names the parts that it needs with hp_index_require(), which maps
 * their columns from the saved index or else builds them. From then on until the heap is closed, a
 * part is read through the accessors in its header, by any thread.
 *
 * To add a part, give it an id below and define its struct hp_part. It may live in a later folder.
 */
#ifndef HP_INDEX_INDEX_H
#define HP_INDEX_INDEX_H

#include "model/heap.h"
#include "store/index_writer.h"

/*
 * Parts that are required together are built in this order. The dominator tree comes after the
 * object graph so that it can use it. The node table and the offsets come after both, because
 * linking yields them as a by-product.
 */
enum hp_part_id {
    HP_PART_SCAN,
    HP_PART_ROOT_EDGES,
    HP_PART_INFERRED_EDGES,
    HP_PART_OBJECT_GRAPH,
    HP_PART_PATHS,
    HP_PART_DOMINATORS,
    HP_PART_LARGEST,
    HP_PART_SUBTREES,
    HP_PART_NODE_TABLE,
    HP_PART_OFFSETS,
    HP_PART_ALL_ROOTS,
    HP_PART_INSTANCES,
    HP_PART_REFERRERS,
    HP_PART_STATICS,
    HP_PART_PROCESS,
    HP_PART_OWNERS,
    HP_PART_SIDE_EDGES,
    HP_PART_COUNT,
};

enum hp_part_saving {
    HP_SAVE_ALWAYS,
    HP_SAVE_WITH_OTHERS, /* The part is so quick to build that it alone is not worth a file. */
    HP_SAVE_NEVER,
};

struct hp_part {
    enum hp_part_id id;
    uint32_t version; /* Raise it with any change to the part's columns. */
    enum hp_part_saving saving;
    bool ignores_edges; /* It is the same for each enum hprof_edges, so it is saved once. */
    size_t size;        /* This is the size of the private struct, which starts out zeroed. */
    unsigned columns;   /* The struct begins with so many struct hp_array, which the index frees. */
    /* So many of the first columns are saved in the form of store/packed.h, up to HP_MAX_PACKED. */
    unsigned packed_columns;
    /* Fills the columns. It requires the parts that it is made from. */
    bool (*build)(struct hprof_heap *heap, void *self);
    /*
     * Runs once the columns are there, built or mapped, and returns what the part's accessors read,
     * or null on failure. It requires the parts that its users need as well. Where this is null,
     * the accessors read the private struct itself.
     */
    const void *(*open)(struct hprof_heap *heap, void *self);
    /* Frees whatever is not a column. It may be null. */
    void (*close)(void *self);
};

#define HP_MAX_PACKED 2
#define HP_COLUMNS(type) ((unsigned)(sizeof(type) / sizeof(struct hp_array)))

/* The tags of the file's sections. Those of the columns lie between the last two. */
#define HP_TAG_OF_INFLATED 0
#define HP_TAG_OF_UNPACKED 1
#define HP_FIRST_TAG_OF_ANSWERS (1ull << 63)

struct hp_index {
    const void *views[HP_PART_COUNT]; /* Each is null until its part is ready. */
    struct hp_part_state {
        const struct hp_part *part;
        void *self;
        bool is_unsaved;
        struct hp_array packed[HP_MAX_PACKED]; /* These exist while the part is being saved. */
    } parts[HP_PART_COUNT];
    pthread_mutex_t lock;

    struct hp_index_file file;
    uint64_t key;
    const char *paths[2]; /* The file is saved at the first that works. They may be null. */
    bool has_unsaved_parts;
    struct hprof_index_info info; /* Its path is null while there is no file. */
    struct hp_answers *answers;   /* It belongs to answers.h, and may be null. */

    unsigned min_edge_shift; /* A test sets this to lay out a small graph like a huge one. */
};

bool hp_index_create(struct hprof_heap *heap);
void hp_index_free(struct hprof_heap *heap);

/* Makes parts ready, as in hp_index_require(heap, &hp_offsets_part, &hp_paths_part). */
#define hp_index_require(heap, ...) \
    hp_index_require_list(heap, (const struct hp_part *const[]){__VA_ARGS__, NULL})
bool hp_index_require_list(struct hprof_heap *heap, const struct hp_part *const *parts);

/*
 * Does the same for callers on any thread: builds take turns, a failure overwrites `error`, which
 * may be null, and heap->error stays as it was. Where the parts are ready, it takes no lock.
 */
#define hp_index_require_shared(heap, error, ...) \
    hp_index_require_shared_list(heap, error, (const struct hp_part *const[]){__VA_ARGS__, NULL})
enum hprof_status hp_index_require_shared_list(struct hprof_heap *heap, struct hprof_error *error,
                                               const struct hp_part *const *parts);

/*
 * Offers columns that came about as a by-product. They are used, or freed if the part is ready or
 * saved already. Either way the part is then ready, and the caller's arrays are empty.
 */
bool hp_index_offer(struct hprof_heap *heap, const struct hp_part *part, void *columns);

/* Keeps a part that this run has built out of the file, because later runs will rarely need it. */
static inline void hp_index_leave_unsaved(struct hprof_heap *heap, const struct hp_part *part)
{
    heap->index->parts[part->id].is_unsaved = false;
}

/* Returns what the part's `open` returned, or null where the part is not ready. */
HP_INLINE const void *hp_part_view(const struct hprof_heap *heap, enum hp_part_id id)
{
    return heap->index->views[id];
}

/* Adds the columns that the file lacks to an update. */
bool hp_index_list_unsaved(struct hprof_heap *heap, struct hp_index_update *update);
void hp_index_mark_saved(struct hprof_heap *heap);

#endif
