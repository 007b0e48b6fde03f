#include "analysis/portions.h"

static int compare_portions(const void *left, const void *right)
{
    const struct hprof_portion *a = left, *b = right;
    int order = hp_order(b->shallow, a->shallow);
    order = order ? order : strcmp(a->cls->name, b->cls->name);
    return order ? order : hp_order(hp_class_from(a->cls)->index, hp_class_from(b->cls)->index);
}

size_t hp_portions_sort(const struct hprof_heap *heap, struct hprof_portion *portions)
{
    size_t count = 0;
    for (uint32_t i = 0; i < heap->classes.count; i++)
        if (portions[i].count)
            portions[count++] = (struct hprof_portion){&heap->classes.items[i].public,
                                                       portions[i].count, portions[i].shallow};
    hp_sort(portions, count, sizeof *portions, compare_portions);
    return count;
}
