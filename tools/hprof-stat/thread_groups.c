#include "hprof-stat/thread_groups.h"

#include <stdlib.h>
#include <string.h>

void format_frame(struct buffer *text, const struct hprof_stack_frame *frame)
{
    if (frame->class_name)
        buffer_printf(text, "%s.", frame->class_name);
    buffer_printf(text, "%s(%s", frame->method ? frame->method : "?",
                  frame->line == NATIVE_METHOD_LINE ? "Native Method"
                  : frame->file                     ? frame->file
                                                    : "Unknown Source");
    if (frame->line > 0)
        buffer_printf(text, ":%d", frame->line);
    buffer_put(text, ')');
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static void begin_group(struct thread_groups *groups, const struct hprof_thread *thread)
{
    struct thread_group group = {.count = 1,
                                 .retained =
                                     thread->object ? thread->object->retained : HPROF_ABSENT,
                                 .first = groups->threads,
                                 .id = thread->object ? thread->object->id : HPROF_ABSENT,
                                 .frame_count = thread->frame_count,
                                 .daemon = thread->daemon,
                                 .is_virtual = thread->is_virtual,
                                 .out_of_memory = thread->out_of_memory,
                                 .has_name = thread->name && *thread->name};
    buffer_puts(&group.name, or_empty(thread->name));
    buffer_puts(&group.pattern, or_empty(thread->name_pattern));
    buffer_puts(&group.state, or_empty(thread->state));
    if (thread->key_frame)
        format_frame(&group.frame, thread->key_frame);
    buffer_add(&groups->items, &group, sizeof group);
    groups->count++;
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Cuts the pattern down to what it shares with another one, and ends it in `*`. */
static void widen_pattern(struct buffer *pattern, const char *other)
{
    const char *own = buffer_text(pattern);
    if (!strcmp(own, other))
        return;
    size_t shared = 0;
    while (own[shared] == other[shared])
        shared++;
    while (shared && (continues_character(own[shared]) || own[shared - 1] == '*'))
        shared--;
    pattern->length = shared;
    buffer_put(pattern, '*');
}

static void join_group(struct thread_group *group, const struct hprof_thread *thread)
{
    group->count++;
    if (thread->object && thread->object->retained != HPROF_ABSENT)
        group->retained =
            thread->object->retained + (group->retained == HPROF_ABSENT ? 0 : group->retained);
    group->has_name |= thread->name && *thread->name;
    group->names_differ |= strcmp(buffer_text(&group->name), or_empty(thread->name)) != 0;
    widen_pattern(&group->pattern, or_empty(thread->name_pattern));
    if (strcmp(buffer_text(&group->state), or_empty(thread->state)) != 0)
        group->state.length = 0;
}

static size_t *entry_of_stack(struct thread_groups *groups, uint64_t number)
{
    const size_t none = 0;
    while (groups->by_stack.length / sizeof none <= number)
        buffer_add(&groups->by_stack, &none, sizeof none);
    return (size_t *)groups->by_stack.bytes + number;
}

void thread_groups_add(struct thread_groups *groups, const struct hprof_thread *thread,
                       bool may_join)
{
    size_t *entry = entry_of_stack(groups, thread->stack_number);
    if (may_join && *entry && (thread->frames || thread->is_virtual || groups->joins_stackless)) {
        join_group(thread_group_at(groups, *entry - 1), thread);
    } else {
        begin_group(groups, thread);
        *entry = groups->count;
    }
    groups->threads++;
}

void thread_groups_sort(struct thread_groups *groups, int (*compare)(const void *, const void *))
{
    if (groups->count)
        qsort(groups->items.bytes, groups->count, sizeof(struct thread_group), compare);
}

const char *thread_group_name(struct thread_group *group)
{
    if (!group->has_name)
        return NULL;
    return buffer_text(group->names_differ ? &group->pattern : &group->name);
}

void thread_groups_free(struct thread_groups *groups)
{
    for (size_t i = 0; i < groups->count; i++) {
        struct thread_group *group = thread_group_at(groups, i);
        buffer_free(&group->name);
        buffer_free(&group->pattern);
        buffer_free(&group->state);
        buffer_free(&group->frame);
        buffer_free(&group->stack);
    }
    buffer_free(&groups->items);
    buffer_free(&groups->by_stack);
}
