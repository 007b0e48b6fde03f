/* Says where the pointers are in each public struct that a recorded row can include. */
#ifndef HP_ANALYSIS_RECORDED_ROW_TYPES_H
#define HP_ANALYSIS_RECORDED_ROW_TYPES_H

#include "index/rows.h"

/* Fails to compile if a member follows `last`, unless it fits into the struct's padding. */
#define HP_ASSERT_LAST_MEMBER(type, last)                                                        \
    _Static_assert(sizeof(type) - offsetof(type, last) - sizeof(__typeof__(((type *)0)->last)) < \
                       _Alignof(type),                                                           \
                   "account for the new member of " #type " here")

extern const struct hp_row_type hp_object_type, hp_portion_type, hp_step_type, hp_holder_type,
    hp_suspect_type, hp_finding_type, hp_branch_type, hp_owner_row_type, hp_histogram_row_type,
    hp_waste_row_type, hp_loader_type, hp_reference_row_type, hp_finalizer_row_type,
    hp_native_row_type, hp_buffer_owner_type, hp_stack_object_type, hp_stack_frame_type,
    hp_thread_local_type, hp_thread_type;

#endif
