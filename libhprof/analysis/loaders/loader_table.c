#include "analysis/loaders/loader_table.h"

#include "analysis/loaders/loader_states.h"
#include "base/system.h"
#include "index/tree.h"
#include "java/loaders.h"

typedef HP_LIST(const struct hp_class *) class_list;

/* Classes are matched by name, so those whose names the JVM makes up are left out. */
static bool is_comparable(const struct hp_class *cls)
{
    return cls->record && !cls->public.element_type && !hp_is_lambda_class(cls);
}

static bool add_loader(struct hp_loader_table *table, uint64_t id, uint32_t node)
{
    if (hp_map_get(&table->by_id, id))
        return true;
    if (!HP_PUSH(&table->loaders, (struct hp_loader){.node = node}))
        return false;
    return hp_map_put(&table->by_id, id, table->loaders.count);
}

static bool collect_classes(struct hprof_heap *heap, struct hp_loader_table *table,
                            class_list *classes)
{
    const struct hp_tree tree = hp_tree(heap);
    HP_FOR_EACH_CLASS (cls, heap) {
        uint32_t loader = hp_node(heap, cls->public.loader_id);
        if (!hp_is_reachable(&tree, loader) || !is_comparable(cls))
            continue;
        if (!HP_PUSH(classes, cls) || !add_loader(table, cls->public.loader_id, loader))
            return hp_no_memory(heap);
    }
    return true;
}

static int compare_names(const void *left, const void *right)
{
    const struct hp_class *a = *(const struct hp_class *const *)left;
    const struct hp_class *b = *(const struct hp_class *const *)right;
    int order = strcmp(a->public.name, b->public.name);
    order = order ? order : hp_order(a->public.loader_id, b->public.loader_id);
    return order ? order : hp_order(a->index, b->index);
}

/* The classes all have one name, and are sorted by loader. */
static void count_same_name(struct hp_loader_table *table, const struct hp_class **classes,
                            size_t count)
{
    uint32_t copies = 1;
    for (size_t i = 1; i < count; i++)
        copies += classes[i]->public.loader_id != classes[i - 1]->public.loader_id;
    for (size_t i = 0; i < count; i++) {
        struct hp_loader *loader = hp_loader_with_id(table, classes[i]->public.loader_id);
        loader->classes++;
        if (copies == 1)
            continue;
        loader->duplicates++;
        if (copies > loader->family_copies) {
            loader->family_copies = copies;
            loader->family = classes[0];
        }
    }
}

static void find_families(struct hp_loader_table *table, class_list *classes)
{
    const struct hp_class **items = classes->items;
    HP_SORT(classes, compare_names);
    for (size_t first = 0, end = 0; first < classes->count; first = end) {
        while (end < classes->count && !strcmp(items[first]->public.name, items[end]->public.name))
            end++;
        count_same_name(table, items + first, end - first);
    }
    for (size_t i = 0; i < table->loaders.count; i++) {
        struct hp_loader *loader = &table->loaders.items[i];
        if (loader->duplicates < loader->classes / 2)
            loader->family = NULL;
    }
}

bool hp_loader_table_open(struct hprof_heap *heap, struct hp_loader_table *table)
{
    class_list classes = {0};
    *table = (struct hp_loader_table){0};
    bool ok = collect_classes(heap, table, &classes);
    if (ok)
        find_families(table, &classes);
    free(classes.items);
    return ok && hp_decide_loader_states(heap, table);
}

void hp_loader_table_close(struct hp_loader_table *table)
{
    free(table->loaders.items);
    hp_map_free(&table->by_id);
}
