/* One thread of the linker. It writes the edges and the node table's word of each object. */
#ifndef HP_INDEX_LINK_WORKER_H
#define HP_INDEX_LINK_WORKER_H

#include "graph/pool.h"
#include "index/node_table.h"
#include "index/offsets.h"
#include "index/plan.h"
#include "index/root_edges.h"

/* What all threads of one linking share. */
struct hp_link_job {
    struct hprof_heap *heap;
    struct hp_plans plans;
    struct hp_pool pool;
    unsigned size_bits;
    uint32_t *words, *first;
    uint64_t *weak;
    const struct hp_offset_columns *offsets; /* It is null where they are not wanted. */
    const uint64_t *root_sources;            /* This is the set of threads that roots lead from. */
    struct hp_link_worker *workers;
};

struct hp_link_worker {
    struct hp_link_job *job;
    struct hprof_error *error;
    struct hp_pool_room room;
    uint64_t dangling;
    HP_LIST(struct hp_large_size) large_sizes;
    char padding[64]; /* It keeps the next worker off this one's last cache line. */
};

/* This is a hp_run_fn whose context is the job. */
bool hp_link_run(void *context, const uint8_t *at, const uint8_t *end, unsigned worker,
                 struct hprof_error *error);

/* Writes the target of each of these edges once, and returns the end of what it wrote. */
uint32_t *hp_put_root_edges(struct hp_root_edges edges, uint32_t *out);

#endif
