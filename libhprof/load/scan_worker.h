/* One thread of the scan. It gathers its own counts, which scan_merge.c adds up at the end. */
#ifndef HP_LOAD_SCAN_WORKER_H
#define HP_LOAD_SCAN_WORKER_H

#include "load/id_builder.h"
#include "load/pieces.h"
#include "load/scan_result.h"
#include "model/heap.h"

#define HP_COUNTER_CACHE_BITS 10

/* What a worker has counted for one class. */
struct hp_class_counter {
    uint64_t usual_length; /* An INSTANCE_DUMP of this length needs no closer look. */
    uint64_t threshold;    /* An object whose hash is above this is not sampled. */
    uint32_t *residues;
    struct hp_class_stats stats;
    unsigned extras;
    bool is_chunk;
    HP_LIST(struct hp_sample) samples; /* The items lie in the worker's arena. */
    uint64_t placed; /* So many of the objects are known to lie in stats.regions. */
};

struct hp_offset_list {
    uint64_t *items;
    size_t count, capacity;
};

/* The results that need no more than joining and sorting. */
struct hp_scan_lists {
    struct hp_scan_totals totals;
    struct hp_offset_list class_records, root_records, chunk_records;
    HP_LIST(struct hp_span) tasks;
    HP_LIST(struct hp_bad_record) bad_records;
};

struct hp_scan_worker {
    struct hprof_heap *heap;
    struct hprof_error *error;
    const struct hp_piece *pieces;
    atomic_bool *has_wrong_guess; /* All workers share it, and once it is set they stop. */
    struct hp_id_adder adder;
    struct hp_id_word gathered;
    struct hp_map instances, arrays; /* They lead from a class id to its counter. */
    /* This direct-mapped cache keeps the commonest counters of both maps. */
    struct hp_class_counter *cache[2][1 << HP_COUNTER_CACHE_BITS];
    struct hp_class_counter *primitives[HPROF_TYPE_LIMIT];
    HP_LIST(struct hp_class_counter *) counters;
    struct hp_arena arena;
    struct hp_scan_lists lists;
    char padding[64]; /* It keeps the next worker off this one's last cache line. */
};

/* The task that scans one piece. `workers` has one for each thread. */
bool hp_scan_piece(void *workers, uint64_t task, unsigned worker, struct hprof_error *error);
void hp_scan_worker_free(struct hp_scan_worker *worker);

/* Keeps the HP_MAX_SAMPLES samples that have the lowest hashes. */
void hp_thin_samples(struct hp_class_counter *counter);

#endif
