#include "hprof-stat/browse/marks.h"

#include "common/command.h"
#include "common/message.h"

char *marks_find(const struct buffer *marks, const char *reference, size_t length)
{
    for (size_t at = 0; at < marks->length; at += strlen(marks->bytes + at) + 1) {
        char *mark = marks->bytes + at;
        if (strlen(mark) == length && !memcmp(mark, reference, length))
            return mark;
    }
    return NULL;
}

size_t marks_count(const struct buffer *marks)
{
    size_t count = 0;
    for (size_t at = 0; at < marks->length; at++)
        count += !marks->bytes[at];
    return count;
}

void marks_toggle(struct buffer *marks, const char *reference, size_t length)
{
    char *mark = marks_find(marks, reference, length);
    if (mark) {
        marks->length -= length + 1;
        memmove(mark, mark + length + 1, marks->length - (size_t)(mark - marks->bytes));
        inform("No longer marked: %.*s", (int)length, reference);
    } else if (marks_count(marks) == MAX_REPEATS) {
        inform("At most %d references can be marked; u removes all marks.", MAX_REPEATS);
    } else {
        buffer_add(marks, reference, length);
        buffer_put(marks, '\0');
        inform("Marked; w shows what clearing frees: %.*s", (int)length, reference);
    }
}
