/*
 * The threads of a dump, with their stacks and the objects that those hold.
 *
 * A dump describes a thread in up to four places: a root names its object, a TRACE record has its
 * stack, other roots name what each frame holds, and a START_THREAD record may have its name.
 * Serial numbers connect them, and any of them may be missing. The table here joins them into one
 * entry for each thread. Paths and leaks use it too, to name the thread and the frame of a root.
 *
 * stack_records.h reads the records, and java/threads.h reads the thread's object. threads.c
 * answers the query: it builds one row at a time (row.h) from the frames (frames.h) and the thread
 * locals (locals.h). similarity.h tells which threads are alike.
 */
#ifndef HP_ANALYSIS_THREADS_THREAD_TABLE_H
#define HP_ANALYSIS_THREADS_THREAD_TABLE_H

#include "analysis/threads/stack_records.h"
#include "java/threads.h"
#include "model/names.h"

#define HP_NO_FRAME UINT32_MAX

struct hp_thread {
    uint64_t retained;
    uint64_t serial; /* It is HPROF_ABSENT for a thread that is not a root. */
    uint64_t trace;  /* This is the offset of its TRACE record, or 0. */
    uint32_t node;   /* It is 0 where the dump lacks the thread's object. */
    uint32_t number; /* Threads are numbered in the order in which they were found. */
};

/* A root on a thread's stack. */
struct hp_stack_root {
    uint64_t position; /* See hp_stack_position(). */
    uint64_t retained;
    uint32_t node;
    enum hprof_root_kind kind;
};

struct hp_thread_table {
    struct hprof_heap *heap;
    bool no_retained; /* All retained sizes in the table are then 0. */
    struct hp_stack_records records;
    struct hp_virtual_states virtual_states;
    HP_LIST(struct hp_thread) threads;
    /* These are sorted by position, and within a frame the one that retains most comes first. */
    HP_LIST(struct hp_stack_root) stack_roots;
    struct hp_map by_serial, by_node; /* Both lead to the thread's number plus 1. */
};

/* It needs hp_offsets_part and hp_dominators_part. A zeroed or failed table may be closed too. */
bool hp_thread_table_open(struct hprof_heap *heap, struct hp_thread_table *table);
/* It needs hp_offsets_part and hp_node_table_part, and sets `no_retained`. */
bool hp_thread_table_open_shallow(struct hprof_heap *heap, struct hp_thread_table *table);
void hp_thread_table_close(struct hp_thread_table *table);

/* Orders frames by thread, and then from the innermost outwards. HP_NO_FRAME comes last. */
static inline uint64_t hp_stack_position(uint32_t thread_number, uint32_t frame)
{
    return (uint64_t)thread_number << 32 | frame;
}

/* Returns null where no thread has this serial. */
static inline struct hp_thread *hp_thread_by_serial(const struct hp_thread_table *table,
                                                    uint64_t serial)
{
    uint64_t entry = hp_map_get(&table->by_serial, serial);
    return entry ? &table->threads.items[entry - 1] : NULL;
}

static inline bool hp_is_thread_node(const struct hp_thread_table *table, uint32_t node)
{
    return hp_map_get(&table->by_node, node);
}

/* Sets `*name` to `buffer`, to a text that lives as long as the heap, or to null for no name. */
bool hp_thread_name(const struct hp_thread_table *table, const struct hp_thread *thread,
                    char buffer[HP_NAME_SIZE], const char **name);

#endif
