/* Tells which threads are alike, by their stacks or by their names. */
#ifndef HP_ANALYSIS_THREADS_SIMILARITY_H
#define HP_ANALYSIS_THREADS_SIMILARITY_H

#include "analysis/threads/thread_table.h"

/* Numbers the distinct stacks in the order in which they are met. It starts zeroed. */
struct hp_stack_numbers {
    struct hp_map by_hash; /* It leads to the number plus 1. */
    uint64_t multiplier;
};

/* A virtual thread never shares its number with a platform thread, even if neither has frames. */
bool hp_stack_number(struct hp_stack_numbers *numbers, const struct hp_thread_table *table,
                     const struct hp_thread *thread, uint64_t *number);
void hp_stack_numbers_free(struct hp_stack_numbers *numbers);

bool hp_thread_is_virtual(const struct hprof_heap *heap, const struct hp_thread *thread);

/* Writes the name with `*` for each number, decimal or hexadecimal, and returns `out`. */
const char *hp_name_pattern(const char *name, char out[HP_NAME_SIZE]);

#endif
