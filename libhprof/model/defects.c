#include "heap/defects.h"

#include <stdio.h>

#define MAX_DEFECTS 1000

const char *hp_keep_message(struct hprof_heap *heap, const char *format, va_list arguments)
{
    char text[400], valid[3 * sizeof text];
    vsnprintf(text, sizeof text, format, arguments);
    /* A long name may have been cut inside a character. */
    hprof_text_decode((const uint8_t *)text, strlen(text), HPROF_ENCODING_UTF8, valid,
                      sizeof valid);
    return hp_keep_text(heap, valid);
}

static bool keep_defect(struct hprof_heap *heap, struct hprof_defect defect)
{
    return defect.message && (HP_PUSH(&heap->defects, defect) || hp_no_memory(heap));
}

bool hp_add_defect(struct hprof_heap *heap, uint64_t offset, enum hprof_severity severity,
                   const char *format, ...)
{
    bool first_damage = severity == HPROF_SEVERITY_DAMAGE && !heap->summary.damaged;
    heap->summary.damaged |= first_damage;
    if (heap->defects.count >= MAX_DEFECTS && !first_damage) {
        heap->defects_left_out++;
        return true;
    }
    va_list arguments;
    va_start(arguments, format);
    const char *message = hp_keep_message(heap, format, arguments);
    va_end(arguments);
    return keep_defect(heap, (struct hprof_defect){offset, severity, message});
}

int hp_compare_defects(const void *left, const void *right)
{
    const struct hprof_defect *a = left, *b = right;
    if (a->offset != b->offset)
        return hp_order(a->offset, b->offset);
    return a->severity != b->severity ? hp_order(b->severity, a->severity)
                                      : strcmp(a->message, b->message);
}

bool hp_close_defects(struct hprof_heap *heap)
{
    char text[64];
    HP_SORT(&heap->defects, hp_compare_defects);
    snprintf(text, sizeof text, "%llu more defects are not listed",
             (unsigned long long)heap->defects_left_out);
    return !heap->defects_left_out ||
           keep_defect(heap, (struct hprof_defect){HPROF_ABSENT, HPROF_SEVERITY_WARNING,
                                                   hp_keep_text(heap, text)});
}

void hprof_heap_defects(const struct hprof_heap *heap, hprof_defect_fn *visit, void *context)
{
    for (size_t i = 0; i < heap->defects.count && visit(context, &heap->defects.items[i]); i++)
        continue;
}
