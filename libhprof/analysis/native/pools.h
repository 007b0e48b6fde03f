/*
 * Native memory is known from two sources: the categories that a runtime recorded, and the buffers
 * and segments on the heap. This module finds both and adds them up in one *pool* for each kind,
 * counting each byte once. native.c reports both sources, and owners.c finds who keeps the buffers
 * alive.
 */
#ifndef HP_ANALYSIS_NATIVE_POOLS_H
#define HP_ANALYSIS_NATIVE_POOLS_H

#include "java/buffers.h"

#define HP_NATIVE_KINDS (HPROF_NATIVE_SEGMENT + 1)

struct hp_pooled_buffer {
    struct hp_buffer buffer;
    bool is_jdk_image; /* The JDK has mapped its own classes here. */
    /* owners.c sets these. */
    uint32_t owner, keeper, keeper_type;
};

struct hp_buffer_pools {
    bool are_known; /* The dump is of a VM whose buffers can be read. */
    bool has_sizes; /* The dump is not redacted. */
    struct hp_array array;
    struct hp_pooled_buffer *buffers;
    uint64_t count;
    struct hprof_native_row rows[HP_NATIVE_KINDS]; /* They are indexed by kind. */
};

/* The caller must free the pools even where this fails. Their rows stay valid after that. */
bool hp_find_buffers(struct hprof_heap *heap, struct hp_buffer_pools *pools);
void hp_buffer_pools_free(struct hprof_heap *heap, struct hp_buffer_pools *pools);

#endif
