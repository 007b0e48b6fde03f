/*
 * The one pass that every opening needs: it counts objects by class and collects their ids. It
 * needs no class's description, so classes may come last. Its result is the same for any threads.
 */
#ifndef HP_HEAP_SCAN_CENSUS_H
#define HP_HEAP_SCAN_CENSUS_H

#include "heap/heap.h"

struct hp_census {
    uint64_t instances, object_arrays, primitive_arrays;
    uint64_t id_bits;         /* the OR of the ids of all but class objects */
    uint64_t tail_references; /* in helper arrays */
    uint64_t root_kinds[4];   /* a bit for each tag of a root that occurs */
    uint64_t ids;             /* distinct ones */
    unsigned id_shift;
};

static inline const struct hp_census *hp_census_of(const struct hprof_heap *heap)
{
    return HP_COLUMN(heap, HP_CENSUS, struct hp_census);
}

/* The objects that have one tag and name one class. */
struct hp_tally {
    uint64_t key; /* the class's id; for primitive arrays, their type */
    uint64_t count, elements, own_bytes;
    uint32_t shortest, longest, sample_count;
    uint8_t tag; /* HP_SUB_INSTANCE, HP_SUB_OBJECT_ARRAY or HP_SUB_PRIMITIVE_ARRAY */
};

/* A sub-record that cannot be read, and the end of its segment. */
struct hp_break {
    uint64_t offset, end;
};

/* Makes the columns usable, whether they are fresh or saved. */
bool hp_open_census(struct hprof_heap *heap);

/* ---- What each thread gathers, and the merging of that ---- */

struct hp_counter {
    uint64_t usual;     /* the length of an INSTANCE_DUMP that needs no closer look */
    uint64_t threshold; /* an object whose hash is above this is no sample */
    uint32_t *residues;
    struct hp_tally tally;
    unsigned extras;
    bool is_chunk;
    HP_LIST(struct hp_sample) samples;
};

struct hp_offsets {
    uint64_t *items;
    size_t count, capacity;
};

#define HP_SHORTCUT_BITS 10

struct hp_teller {
    struct hprof_heap *heap;
    struct hprof_error *error;
    struct hp_id_adder adder;
    struct hp_id_word gathered;
    struct hp_map instances, arrays;                        /* class id -> struct hp_counter * */
    struct hp_counter *shortcuts[2][1 << HP_SHORTCUT_BITS]; /* to the commonest of both */
    struct hp_counter *primitives[HPROF_TYPE_LIMIT];
    HP_LIST(struct hp_counter *) counters;
    struct hp_arena arena;
    struct hp_census census;
    struct hp_offsets records[3]; /* as the columns from HP_CLASS_RECORDS on */
    HP_LIST(struct hp_span) pieces;
    HP_LIST(struct hp_break) breaks;
    char apart[64]; /* from the next thread's */
};

HP_INLINE uint64_t hp_sample_hash(uint64_t id)
{
    return id * 0x9e3779b97f4a7c15;
}

HP_INLINE uint64_t hp_saturated_sum(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

/* Keeps the HP_MAX_SAMPLES with the least hashes. */
void hp_thin_samples(struct hp_counter *counter);
/* Fills the columns from HP_CENSUS to HP_BREAKS. */
bool hp_merge_tellers(struct hprof_heap *heap, struct hp_teller *tellers);
bool hp_check_class_limits(uint64_t classes, uint64_t array_classes, struct hprof_error *error);

#endif
