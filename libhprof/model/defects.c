#include "model/defects.h"

#include <stdio.h>

#define MAX_DEFECTS 1000

struct hp_defects {
    HP_LIST(struct hprof_defect) list;
    uint64_t left_out;
};

bool hp_defects_create(struct hprof_heap *heap)
{
    heap->defects = hp_heap_alloc(heap, sizeof *heap->defects);
    return heap->defects;
}

void hp_defects_free(struct hp_defects *defects)
{
    if (defects)
        free(defects->list.items);
}

const char *hp_format_message(struct hprof_heap *heap, const char *format, va_list arguments)
{
    char text[400], valid[3 * sizeof text];
    vsnprintf(text, sizeof text, format, arguments);
    /* A long name may have been cut inside a character. */
    hprof_text_decode((const uint8_t *)text, strlen(text), HPROF_ENCODING_UTF8, valid,
                      sizeof valid);
    return hp_heap_strdup(heap, valid);
}

static bool append(struct hprof_heap *heap, struct hprof_defect defect)
{
    if (!defect.message)
        return false;
    return HP_PUSH(&heap->defects->list, defect) || hp_no_memory(heap);
}

bool hp_add_defect(struct hprof_heap *heap, uint64_t offset, enum hprof_severity severity,
                   const char *format, ...)
{
    bool first_damage = severity == HPROF_SEVERITY_DAMAGE && !heap->summary.damaged;
    heap->summary.damaged |= first_damage;
    if (heap->defects->list.count >= MAX_DEFECTS && !first_damage) {
        heap->defects->left_out++;
        return true;
    }
    va_list arguments;
    va_start(arguments, format);
    const char *message = hp_format_message(heap, format, arguments);
    va_end(arguments);
    return append(heap, (struct hprof_defect){offset, severity, message});
}

int hp_compare_defects(const void *left, const void *right)
{
    const struct hprof_defect *a = left, *b = right;
    if (a->offset != b->offset)
        return hp_order(a->offset, b->offset);
    return a->severity != b->severity ? hp_order(b->severity, a->severity)
                                      : strcmp(a->message, b->message);
}

bool hp_defects_finish(struct hprof_heap *heap)
{
    HP_SORT(&heap->defects->list, hp_compare_defects);
    if (!heap->defects->left_out)
        return true;
    char text[64];
    snprintf(text, sizeof text, "%llu more defects are not listed",
             (unsigned long long)heap->defects->left_out);
    return append(heap, (struct hprof_defect){HPROF_ABSENT, HPROF_SEVERITY_WARNING,
                                              hp_heap_strdup(heap, text)});
}

const struct hprof_defect *hp_defect_list(const struct hprof_heap *heap, size_t *count)
{
    *count = heap->defects->list.count;
    return heap->defects->list.items;
}

void hprof_heap_defects(const struct hprof_heap *heap, hprof_defect_fn *visit, void *context)
{
    for (size_t i = 0; i < heap->defects->list.count; i++)
        if (!visit(context, &heap->defects->list.items[i]))
            return;
}
