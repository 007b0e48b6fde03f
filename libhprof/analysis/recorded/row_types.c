#include "analysis/recorded/row_types.h"

/* Each of these takes the struct's name without "hprof_", and then the member's. */
#define AT(type, member) .offset = offsetof(struct hprof_##type, member)
#define TEXT(type, member)                  \
    {                                       \
        HP_POINTS_TO_TEXT, AT(type, member) \
    }
#define CLASS(type, member)                  \
    {                                        \
        HP_POINTS_TO_CLASS, AT(type, member) \
    }
#define WITHIN(type, member)               \
    {                                      \
        HP_POINTS_WITHIN, AT(type, member) \
    }
#define STRUCT(type, member, to)                               \
    {                                                          \
        HP_POINTS_TO_STRUCT, AT(type, member), &hp_##to##_type \
    }
#define ARRAY(type, member, count, to)                         \
    {                                                          \
        HP_POINTS_TO_ARRAY, AT(type, member), &hp_##to##_type, \
            offsetof(struct hprof_##type, count)               \
    }

/* Rows grow at their end. Naming the last member makes sure that a new pointer is not missed. */
#define ROW_TYPE(type, last, ...)                                                              \
    HP_ASSERT_LAST_MEMBER(struct hprof_##type, last);                                          \
    static const struct hp_row_pointer type##_pointers[] = {__VA_ARGS__};                      \
    const struct hp_row_type hp_##type##_type = {sizeof(struct hprof_##type), type##_pointers, \
                                                 HP_COUNT(type##_pointers)}

ROW_TYPE(object, dominator, CLASS(object, cls), CLASS(object, as_class));

ROW_TYPE(portion, shallow, CLASS(portion, cls));

ROW_TYPE(step, count, STRUCT(step, object, object), TEXT(step, label), TEXT(step, via),
         TEXT(step, weakness), TEXT(step, thread), TEXT(step, frame));

ROW_TYPE(holder, has_more, TEXT(holder, reference), TEXT(holder, path),
         ARRAY(holder, steps, step_count, step));

ROW_TYPE(suspect, frees_all, STRUCT(suspect, object, object), TEXT(suspect, description),
         TEXT(suspect, path), ARRAY(suspect, steps, step_count, step),
         ARRAY(suspect, contents, content_count, portion),
         ARRAY(suspect, holders, holder_count, holder));

ROW_TYPE(finding, description, TEXT(finding, owner), TEXT(finding, description));

ROW_TYPE(branch, omitted_branches, STRUCT(branch, object, object), TEXT(branch, name),
         TEXT(branch, via), TEXT(branch, label));

ROW_TYPE(owner_row, id, TEXT(owner_row, name));

ROW_TYPE(histogram_row, shallow, CLASS(histogram_row, cls));

ROW_TYPE(waste_row, charged_to, TEXT(waste_row, where), CLASS(waste_row, owner),
         TEXT(waste_row, example), TEXT(waste_row, charged_to));

ROW_TYPE(loader, retained, STRUCT(loader, object, object), TEXT(loader, name),
         TEXT(loader, evidence), CLASS(loader, repeated_class));

HP_ASSERT_LAST_MEMBER(struct hprof_reference_row, nanoseconds);
const struct hp_row_type hp_reference_row_type = {.size = sizeof(struct hprof_reference_row)};

ROW_TYPE(finalizer_row, retained, CLASS(finalizer_row, cls));

ROW_TYPE(native_row, buffers, TEXT(native_row, name));

ROW_TYPE(buffer_owner, owner, STRUCT(buffer_owner, pool, native_row),
         STRUCT(buffer_owner, largest, object), TEXT(buffer_owner, owner));

ROW_TYPE(stack_object, kind, STRUCT(stack_object, next, stack_object),
         STRUCT(stack_object, object, object), TEXT(stack_object, label));

ROW_TYPE(stack_frame, is_inlined, STRUCT(stack_frame, next, stack_frame),
         TEXT(stack_frame, class_name), TEXT(stack_frame, method), TEXT(stack_frame, signature),
         TEXT(stack_frame, file), STRUCT(stack_frame, objects, stack_object));

ROW_TYPE(thread_local, inheritable, STRUCT(thread_local, next, thread_local),
         STRUCT(thread_local, key, object), TEXT(thread_local, key_name),
         STRUCT(thread_local, value, object), TEXT(thread_local, label));

ROW_TYPE(thread, key_frame, STRUCT(thread, object, object), TEXT(thread, name), TEXT(thread, state),
         STRUCT(thread, frames, stack_frame), STRUCT(thread, objects, stack_object),
         STRUCT(thread, locals, thread_local), TEXT(thread, name_pattern),
         WITHIN(thread, key_frame));
