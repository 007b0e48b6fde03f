/* Lists a thread's frames, and the objects that each of them holds. */
#ifndef HP_ANALYSIS_THREADS_FRAMES_H
#define HP_ANALYSIS_THREADS_FRAMES_H

#include "analysis/threads/row.h"
#include "analysis/threads/thread_table.h"

/* Sets the row's frames, frame_count, key_frame, objects and out_of_memory. */
bool hp_list_frames(struct hp_thread_row_builder *builder, const struct hp_thread_table *table,
                    const struct hp_thread *thread, struct hprof_thread *row);

#endif
