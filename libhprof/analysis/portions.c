#include "analysis/portions.h"

#include "index/tree.h"

void hp_portions_add_subtree(const struct hprof_heap *heap, struct hprof_portion *portions,
                             uint32_t preorder)
{
    const struct hp_tree tree = hp_tree(heap);
    for (uint32_t at = tree.begin[preorder]; at < tree.end[preorder]; at++)
        hp_portions_add(heap, portions, tree.node[tree.order[at]]);
}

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
    HP_FOR_EACH_CLASS (cls, heap) {
        struct hprof_portion portion = portions[cls->index];
        portion.cls = &cls->public;
        if (portion.count)
            portions[count++] = portion;
    }
    hp_sort(portions, count, sizeof *portions, compare_portions);
    return count;
}
