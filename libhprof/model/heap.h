/*
 * An open heap, as its modules share it.
 *
 *   scan/   what every opening does: the outline of the file, one pass over the objects, classes
 *   sizes/  what each class's instances occupy
 *   index/  what queries build on demand and save: edges, dominators, offsets
 *   query/  one file for each public query
 *
 * Each object, class objects included, is a *node*, numbered from 1. Node 0 is the virtual root,
 * and stands for "none" where a function looks one up.
 *
 * A function that returns bool has set heap->error where it returns false, unless it is a question.
 */
#ifndef HP_HEAP_HEAP_H
#define HP_HEAP_HEAP_H

#include "heap/class.h"
#include "heap/scan/ids.h"
#include "heap/scan/span.h"
#include "reader/reader.h"
#include "store/index.h"
#include "store/map.h"

#include <hprof/heap.h>

/* The arrays that a saved index holds. heap/index/need.h tells which come together. */
enum hp_column {
    HP_CENSUS,        /* one struct hp_census */
    HP_PIECES,        /* struct hp_span: the heap's records, in tasks of even size */
    HP_TALLIES,       /* struct hp_tally */
    HP_RESIDUES,      /* uint32_t, HP_RESIDUES_EACH for each tally of arrays */
    HP_SAMPLES,       /* struct hp_sample */
    HP_CLASS_RECORDS, /* uint64_t offsets in file order, as are the next two */
    HP_ROOT_RECORDS,
    HP_CHUNK_RECORDS, /* of each instance of StackChunk */
    HP_BREAKS,        /* struct hp_break */
    HP_ID_PAGES,      /* these three make up struct hp_ids */
    HP_ID_BITS,
    HP_ID_RANKS,

    HP_SHAPES,      /* uint32_t by node: its class, and its size unless that is large */
    HP_LARGE_SIZES, /* struct hp_large_size, by node */
    HP_LINKAGE,     /* one struct hp_linkage */

    HP_OFFSETS, /* uint64_t by node */

    HP_EDGE_FIRST, /* these three make up struct hp_graph */
    HP_EDGE_POOL,
    HP_EDGE_WEAK,

    HP_PARENTS, /* uint32_t by node */
    HP_HELD,    /* a bit for each node */

    HP_REACHABILITY, /* one struct hprof_reachability */
    HP_NODES,        /* uint32_t by place */
    HP_DOMINATORS,   /* uint32_t by place */
    HP_RETAINED,     /* uint64_t by place */

    HP_LARGEST, /* struct hp_ranked */

    HP_PLACES, /* uint32_t by node */

    HP_SUBTREE_BEGIN, /* uint32_t by place */
    HP_SUBTREE_END,   /* uint32_t by place */
    HP_SUBTREE_ORDER, /* uint32_t: places */

    HP_COLUMN_COUNT,
};

#define HP_COLUMN(heap, column, type) ((type *)(heap)->columns[column].data)
#define HP_LENGTH(heap, column, type) ((heap)->columns[column].bytes / sizeof(type))

/* Who wrote the dump, or the one that it was rewritten from. */
enum hp_dialect {
    HP_DIALECT_HOTSPOT,
    HP_DIALECT_SERVICEABILITY, /* jhsdb jmap */
    HP_DIALECT_AGENT,          /* the hprof agent of JDK 8 and before */
    HP_DIALECT_ANDROID,
    HP_DIALECT_GRAALVM,
    HP_DIALECT_RUNTIME, /* one that links our writer */
};

/* A metadata record: see heap/scan/notes.h. */
struct hp_note {
    const char *kind; /* behind it lie key and value in turn, each ended by a NUL */
    size_t pairs;
};

struct hp_class_load {
    uint64_t id, name_id;
    uint32_t serial;
};

/* What the top-level records hold. */
struct hp_outline {
    struct hp_map strings;                       /* id -> offset of the record */
    HP_LIST(struct hp_map_entry) listed_strings; /* the same, until the walk is over */
    HP_LIST(struct hp_class_load) loads;
    struct hp_map load_of;         /* class id -> 1 + index in `loads` */
    HP_LIST(uint64_t) stacks;      /* offsets of FRAME, TRACE and START_THREAD records */
    HP_LIST(struct hp_note) notes; /* the first is "producer"; none in another writer's file */
    struct hp_map note_of;         /* class id -> 1 + index in `notes` */
    HP_LIST(struct hp_span) spans;
    uint64_t heap_bytes;
    uint64_t tags; /* a bit for each top-level tag that occurs */
};

struct hprof_heap {
    struct hprof_heap_options options; /* its pointers lead to our own copies */
    struct hprof_vm_layout overrides;
    struct hprof_error error;
    struct hp_work work;
    struct hp_store store;
    struct hp_arena arena; /* for what lives as long as the heap */

    struct hprof_reader *reader;
    const uint8_t *bytes;
    unsigned id_size;
    struct hp_outline outline;
    enum hp_dialect dialect;
    enum hprof_encoding utf16; /* of strings in byte arrays */
    bool redacted;             /* primitives are zeroed, so they are no values */
    struct hprof_summary summary;
    struct hprof_process_summary process; /* filled on demand */
    HP_LIST(struct hprof_defect) defects;
    uint64_t defects_left_out;
    struct hp_map texts, class_names; /* string id -> char * */

    struct hp_array columns[HP_COLUMN_COUNT];
    unsigned parts; /* of enum hp_part: those that are at hand */
    struct hp_index index;
    uint64_t index_key;
    const char *index_paths[2]; /* in order of preference; null where there is to be none */
    bool unsaved;

    struct hp_ids ids;
    uint32_t nodes;            /* the virtual root included */
    bool has_duplicates;       /* some objects share an id: the first in the file is the node */
    struct hp_map threads;     /* serial -> node; see heap/index/roots.h */
    unsigned least_edge_shift; /* lets a test lay out a small graph as one of 2^32 edges */

    struct hp_class *classes; /* by id */
    uint32_t class_count;
    unsigned size_bits;        /* of a shape */
    struct hp_map class_by_id; /* each of these maps leads to a struct hp_class * */
    struct hp_map class_of_instances, class_of_arrays;
    struct hp_class *class_of_primitives[HPROF_TYPE_LIMIT];
    struct hp_class *mirror_class; /* java.lang.Class */

    /* hp_find_sizes() sets these. */
    struct hprof_vm_layout vm;
    struct hp_map single_sizes; /* id -> bytes, for objects of classes that are `sized_singly` */
    struct hp_sizes *sizes;
};

/* The steps of opening, in order. */
bool hp_read_outline(struct hprof_heap *heap);
bool hp_take_census(struct hprof_heap *heap);
bool hp_build_classes(struct hprof_heap *heap);
bool hp_tell_dialect(struct hprof_heap *heap);
/* Sets each class's instance_size, size_source and mirror_size, and the members named above. */
bool hp_find_sizes(struct hprof_heap *heap);
bool hp_size_flat_values(struct hprof_heap *heap);
bool hp_add_up(struct hprof_heap *heap);

static inline bool hp_has_android_version(const struct hprof_heap *heap)
{
    return !strcmp(heap->reader->info.version, "JAVA PROFILE 1.0.3");
}

/* Notes something wrong or odd. Past a thousand, they are only counted. */
HP_PRINTF(4, 5)
bool hp_add_defect(struct hprof_heap *heap, uint64_t offset, enum hprof_severity severity,
                   const char *format, ...);
bool hp_close_defects(struct hprof_heap *heap);

/* Zeroed memory that lives as long as the heap, or NULL with the error set. */
void *hp_keep(struct hprof_heap *heap, size_t size);
const char *hp_keep_text(struct hprof_heap *heap, const char *text);

/* For `HP_PUSH(...) || hp_no_memory(heap)`. */
#define hp_no_memory(heap) hp_fail_memory(&(heap)->error)

/* Makes a zeroed array for `count` items within the memory budget. */
static inline bool hp_make(struct hprof_heap *heap, struct hp_array *array, uint64_t count,
                           size_t item_size)
{
    return hp_array_make(&heap->store, array, count * item_size, &heap->error);
}

#endif
