/* What the scan finds. It holds no pointers into memory, so that it can be saved as it is. */
#ifndef HP_LOAD_SCAN_RESULT_H
#define HP_LOAD_SCAN_RESULT_H

#include "model/class.h"
#include "model/ids.h"

struct hp_scan_totals {
    uint64_t instances, object_arrays, primitive_arrays;
    uint64_t id_bits;         /* This is the OR of the ids of all but class objects. */
    uint64_t tail_references; /* So many references lie in helper arrays. */
    uint64_t root_kinds[4];   /* Each tag of a root that occurs has its bit set. */
    uint64_t distinct_ids;
    unsigned id_shift;
};

/* Describes the objects that have one tag and name one class. */
struct hp_class_stats {
    uint64_t key; /* This is the class's id, or the element type of primitive arrays. */
    uint64_t count, elements, own_bytes, regions;
    uint32_t shortest, longest, sample_count;
    uint8_t tag; /* It is HP_SUB_INSTANCE, HP_SUB_OBJECT_ARRAY or HP_SUB_PRIMITIVE_ARRAY. */
};

/* A sub-record that cannot be read, and the end of its segment. */
struct hp_bad_record {
    uint64_t offset, end;
};

struct hp_scan_result {
    struct hp_array totals;      /* This is one struct hp_scan_totals. */
    struct hp_array tasks;       /* These are struct hp_span. */
    struct hp_array class_stats; /* These are struct hp_class_stats, by tag and then key. */
    /* Each class_stats of arrays has HP_MAX_ALIGNMENT uint32_t here, in the same order. */
    struct hp_array residues;
    struct hp_array samples; /* Each class_stats has `sample_count` struct hp_sample here. */
    /* These are the uint64_t offsets of CLASS_DUMPs, of roots and of instances of StackChunk. */
    struct hp_array class_records, root_records, chunk_records;
    struct hp_array bad_records; /* These are struct hp_bad_record. */
    struct hp_id_columns ids;
};

/* Returns the number of records that have an id, which is more than the ids where some repeat. */
static inline uint64_t hp_object_records(const struct hp_scan_result *scan)
{
    const struct hp_scan_totals *totals = scan->totals.data;
    return totals->instances + totals->object_arrays + totals->primitive_arrays +
           HP_ARRAY_COUNT(scan->class_records, uint64_t);
}

static inline bool hp_check_class_limits(uint64_t classes, uint64_t array_classes,
                                         struct hprof_error *error)
{
    if (classes <= HP_MAX_CLASSES && array_classes <= HP_MAX_ARRAY_CLASSES)
        return true;
    return hp_fail(error, HPROF_ERROR_LIMIT,
                   "the dump names more than the limit of %u classes, or of %u array classes; it "
                   "is likely corrupt, so copy or take it again",
                   HP_MAX_CLASSES, HP_MAX_ARRAY_CLASSES);
}

#endif
