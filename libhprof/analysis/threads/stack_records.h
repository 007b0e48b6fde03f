/*
 * Finds and reads the TRACE, FRAME and START_THREAD records. A trace is identified by the offset of
 * its record, and offset 0 stands for an empty trace.
 */
#ifndef HP_ANALYSIS_THREADS_STACK_RECORDS_H
#define HP_ANALYSIS_THREADS_STACK_RECORDS_H

#include "model/heap.h"

struct hp_stack_records {
    struct hprof_heap *heap;
    struct hp_map frames, traces, starts; /* Each leads from an id or a serial to an offset. */
    struct hp_map class_loads;            /* It leads from a serial to a struct hp_class_load. */
};

/* Records that are zeroed, or that failed to open, may be closed too. */
bool hp_stack_records_open(struct hprof_heap *heap, struct hp_stack_records *records);
void hp_stack_records_close(struct hp_stack_records *records);

static inline uint64_t hp_find_trace(const struct hp_stack_records *records, uint32_t serial)
{
    return hp_map_get(&records->traces, serial);
}

static inline uint64_t hp_hash_add(uint64_t hash, uint64_t value, uint64_t multiplier)
{
    return hp_scatter(hash ^ value, multiplier) + multiplier;
}

uint32_t hp_trace_depth(const struct hp_stack_records *records, uint64_t trace);
/* Returns the serial of the thread that the trace belongs to. */
uint32_t hp_trace_thread(const struct hp_stack_records *records, uint64_t trace);
/* Sets the names and the line of a frame. It sets nothing where the dump lacks that frame. */
bool hp_trace_frame(const struct hp_stack_records *records, uint64_t trace, uint32_t depth,
                    struct hprof_stack_frame *frame);
/* Does the same for one of the calls that were inlined into the frame, as hp_retrace() counts. */
bool hp_trace_inlined_frame(const struct hp_stack_records *records, uint64_t trace, uint32_t depth,
                            uint32_t level, struct hprof_stack_frame *frame, uint32_t *levels);
/* Hashes the methods and lines of all frames with a multiplier from hp_random_multiplier(). */
uint64_t hp_trace_hash(const struct hp_stack_records *records, uint64_t trace, uint64_t multiplier);

/* Sets `*name` to the name in the thread's START_THREAD record, or to null where there is none. */
bool hp_recorded_thread_name(const struct hp_stack_records *records, uint64_t serial,
                             const char **name);

#endif
