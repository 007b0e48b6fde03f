/* Class loaders that repeat one another's classes, as each redeployment of a program leaves one. */
#include "analysis/leaks/leaks.h"
#include "base/system.h"

#define LEAST_COPIES 3 /* two may be two programs with one library, unless they reach the bar */
#define MAX_FAMILIES 16

/* ---- Who repeats whom ---- */

static struct hp_loader *loader_of(const struct hp_leaks *leaks, const struct hp_class *cls)
{
    uint64_t known = hp_map_get(&leaks->loader_of, cls->public.loader_id);
    return known ? &leaks->loaders.items[known - 1] : NULL;
}

/* The JVM gives each lambda and hidden class a name of its own. */
static bool may_repeat(const struct hp_leaks *leaks, const struct hp_class *cls)
{
    return cls->record && !cls->public.element_type && !strstr(cls->public.name, "$$Lambda") &&
           leaks->tree.preorder[hp_node(leaks->heap, cls->public.loader_id)];
}

static int compare_names(const void *left, const void *right)
{
    const struct hp_class *a = *(const struct hp_class *const *)left;
    const struct hp_class *b = *(const struct hp_class *const *)right;
    int order = strcmp(a->public.name, b->public.name);
    order = order ? order : hp_order(a->public.loader_id, b->public.loader_id);
    return order ? order : hp_order(a->index, b->index);
}

static void count_namesakes(const struct hp_leaks *leaks, const struct hp_class **same,
                            size_t count)
{
    uint32_t copies = 1;
    for (size_t i = 1; i < count; i++)
        copies += same[i]->public.loader_id != same[i - 1]->public.loader_id;
    for (size_t i = 0; i < count; i++) {
        struct hp_loader *loader = loader_of(leaks, same[i]);
        loader->classes++;
        loader->repeated += copies > 1;
        if (copies > 1 && copies > loader->copies) {
            loader->copies = copies;
            loader->family = same[0];
        }
    }
}

bool hp_list_loaders(struct hp_leaks *leaks)
{
    struct hprof_heap *heap = leaks->heap;
    const struct hp_class **sorted = hp_calloc(heap->classes.count, sizeof(struct hp_class *));
    size_t count = 0;
    bool ok = sorted;
    for (const struct hp_class *cls = heap->classes.items;
         ok && cls < heap->classes.items + heap->classes.count; cls++) {
        if (!may_repeat(leaks, cls))
            continue;
        sorted[count++] = cls;
        ok = hp_map_get(&leaks->loader_of, cls->public.loader_id) ||
             (HP_PUSH(&leaks->loaders,
                      (struct hp_loader){.node = hp_node(heap, cls->public.loader_id)}) &&
              hp_map_put(&leaks->loader_of, cls->public.loader_id, leaks->loaders.count));
    }
    hp_sort(sorted, count, sizeof(struct hp_class *), compare_names);
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        while (end < count && !strcmp(sorted[first]->public.name, sorted[end]->public.name))
            end++;
        count_namesakes(leaks, sorted + first, end - first);
    }
    for (size_t i = 0; i < leaks->loaders.count; i++)
        if (leaks->loaders.items[i].repeated < leaks->loaders.items[i].classes / 2)
            leaks->loaders.items[i].family = NULL;
    free(sorted);
    return ok || hp_no_memory(heap);
}

/* ---- Families as suspects ---- */

static bool is_member(const struct hp_leaks *leaks, const struct hp_loader *loader,
                      const struct hp_class *family)
{
    return loader && loader->family == family && hp_bit(leaks->held, loader->node);
}

/* The loaders and their classes keep one another alive, so they count together. */
static void add_up_family(const struct hp_leaks *leaks, const struct hp_class *family,
                          uint64_t *begins, struct hprof_portion *portions,
                          struct hp_suspect *suspect)
{
    const struct hprof_heap *heap = leaks->heap;
    const struct hp_tree *tree = &leaks->tree;
    size_t count = 0;
    HP_FOR_EACH_CLASS (cls, heap) {
        const struct hp_loader *loader = loader_of(leaks, cls);
        if (!is_member(leaks, loader, family))
            continue;
        begins[count++] = tree->begin[tree->preorder[loader->node]];
        begins[count++] = tree->begin[tree->preorder[hp_node(heap, cls->public.id)]];
    }
    hp_sort(begins, count, sizeof *begins, hp_compare_u64);
    for (size_t i = 0, covered = 1; i < count; i++) {
        uint32_t place = tree->order[begins[i]];
        if (begins[i] < covered)
            continue;
        suspect->retained += tree->retained[place];
        hp_add_subtree(leaks, place, portions);
        covered = tree->end[place];
    }
}

/* The newest loader is rightly in use, so the one in the middle shows why the others stay. */
static uint32_t typical_member(const struct hp_leaks *leaks, const struct hp_class *family,
                               uint64_t count)
{
    const struct hp_loader *loader = leaks->loaders.items;
    for (uint64_t passed = 0; !is_member(leaks, loader, family) || passed++ < (count - 1) / 2;)
        loader++;
    return loader->node;
}

static bool add_family(struct hp_leaks *leaks, const struct hp_class *family, uint64_t count)
{
    struct hprof_heap *heap = leaks->heap;
    uint32_t node = typical_member(leaks, family, count);
    struct hp_suspect suspect = {HPROF_SUSPECT_LOADERS, node, node, count, .repeated = family};
    uint64_t *begins = hp_calloc(2 * (size_t)heap->classes.count, sizeof *begins);
    struct hprof_portion *portions = hp_calloc(heap->classes.count, sizeof *portions);
    bool ok = begins && portions;
    if (ok) {
        add_up_family(leaks, family, begins, portions, &suspect);
        hp_take_contents(heap, portions, &suspect);
        if (count >= LEAST_COPIES || suspect.retained >= leaks->bar)
            ok = HP_PUSH(&leaks->suspects, suspect);
    }
    free(begins);
    free(portions);
    return ok || hp_no_memory(heap);
}

bool hp_suspect_loaders(struct hp_leaks *leaks)
{
    struct hprof_heap *heap = leaks->heap;
    uint32_t *sizes = hp_calloc(heap->classes.count, sizeof *sizes); /* by a family's class */
    bool ok = sizes || hp_no_memory(heap);
    for (size_t i = 0; ok && i < leaks->loaders.count; i++) {
        const struct hp_loader *loader = &leaks->loaders.items[i];
        if (loader->family)
            sizes[loader->family->index] += is_member(leaks, loader, loader->family);
    }
    for (unsigned round = 0; ok && round < MAX_FAMILIES; round++) {
        uint32_t largest = 0;
        for (uint32_t i = 0; i < heap->classes.count; i++)
            largest = sizes[i] > sizes[largest] ? i : largest;
        if (sizes[largest] < 2)
            break;
        ok = add_family(leaks, &heap->classes.items[largest], sizes[largest]);
        sizes[largest] = 0;
    }
    free(sizes);
    return ok;
}
