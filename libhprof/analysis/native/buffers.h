/* The java.nio buffers that stand for memory off the heap, each byte counted once. */
#ifndef HP_ANALYSIS_NATIVE_BUFFERS_H
#define HP_ANALYSIS_NATIVE_BUFFERS_H

#include "analysis/query.h"

#define HP_NATIVE_KINDS (HPROF_NATIVE_WRAPPED + 1)

struct hp_buffer {
    uint64_t id, cleaner_id, address, bytes;
    enum hprof_native_kind kind;
    uint32_t owner; /* these two are left to the search for owners */
    uint64_t group;
};

struct hp_buffers {
    bool known; /* the dump is of a VM whose buffers we can read */
    bool sized; /* it is not redacted */
    struct hp_array array;
    struct hp_buffer *items;
    uint64_t count;
    struct hprof_native_row pools[HP_NATIVE_KINDS]; /* by kind */
};

/* Whatever it returns, the caller frees `array`. */
bool hp_find_buffers(struct hprof_heap *heap, struct hp_buffers *buffers);

#endif
