#include "analysis/leaks/loader_suspects.h"

#include "analysis/portions.h"
#include "base/system.h"
#include "model/class_table.h"

#define MAX_FAMILIES 16
#define MIN_FAMILY_SIZE 2
/*
 * Two loaders may belong to two programs that use one library. A family of fewer loaders than this
 * is therefore reported only if it retains as much as any other suspect must.
 */
#define MIN_CERTAIN_FAMILY_SIZE 3

struct family {
    const struct hp_owner_tree *owners;
    const struct hp_loader_table *loaders;
    const struct hp_class *duplicate_class;
    uint32_t size;
};

/* A loader that is only weakly reachable is about to be collected, and so is not a leak. */
static bool is_member(const struct family *family, const struct hp_loader *loader)
{
    return loader && loader->family == family->duplicate_class &&
           hp_bit(family->owners->held, loader->node);
}

/* The newest loader is rightly in use, so the one in the middle shows why the others stay. */
static uint32_t middle_member(const struct family *family)
{
    uint32_t to_skip = (family->size - 1) / 2;
    for (const struct hp_loader *loader = family->loaders->loaders.items;; loader++)
        if (is_member(family, loader) && to_skip-- == 0)
            return loader->node;
}

/* Lists where the subtrees of the loaders and of their classes begin in tree->order, sorted. */
static size_t list_subtrees(const struct family *family, const struct hp_tree *tree,
                            uint64_t *begins)
{
    const struct hprof_heap *heap = family->owners->heap;
    size_t count = 0;
    HP_FOR_EACH_CLASS (cls, heap) {
        const struct hp_loader *loader = hp_loader_with_id(family->loaders, cls->public.loader_id);
        if (!is_member(family, loader))
            continue;
        begins[count++] = tree->begin[tree->preorder[loader->node]];
        begins[count++] = tree->begin[tree->preorder[hp_class_node(heap, cls)]];
    }
    hp_sort(begins, count, sizeof *begins, hp_compare_u64);
    return count;
}

/* The loaders and their classes keep one another alive, so their subtrees are counted together. */
static bool measure_family(const struct family *family, struct hp_suspect *suspect)
{
    struct hprof_heap *heap = family->owners->heap;
    uint64_t *begins = hp_calloc(2 * (size_t)heap->classes.count, sizeof *begins);
    struct hprof_portion *portions = hp_calloc(heap->classes.count, sizeof *portions);
    if (!begins || !portions) {
        free(begins);
        free(portions);
        return hp_no_memory(heap);
    }
    const struct hp_tree tree = hp_tree(heap);
    size_t count = list_subtrees(family, &tree, begins);
    uint32_t counted_until = 1; /* An unreachable class has position 0, and is skipped. */
    for (size_t i = 0; i < count; i++) {
        if (begins[i] < counted_until)
            continue;
        uint32_t preorder = tree.order[begins[i]];
        suspect->retained += tree.retained[preorder];
        hp_portions_add_subtree(heap, portions, preorder);
        counted_until = tree.end[preorder];
    }
    hp_suspect_set_contents(heap, suspect, portions);
    free(begins);
    free(portions);
    return true;
}

static bool add_if_suspect(const struct family *family, const struct hp_leak_threshold *threshold,
                           hp_suspect_list *suspects)
{
    uint32_t node = middle_member(family);
    struct hp_suspect suspect = {.kind = HPROF_SUSPECT_LOADERS,
                                 .node = node,
                                 .accumulation_point = node,
                                 .count = family->size,
                                 .duplicate_class = family->duplicate_class};
    if (!measure_family(family, &suspect))
        return false;
    if (family->size < MIN_CERTAIN_FAMILY_SIZE && suspect.retained < threshold->min_suspect_bytes)
        return true;
    return HP_PUSH(suspects, suspect) || hp_no_memory(family->owners->heap);
}

static uint32_t index_of_largest(const uint32_t *values, uint32_t count)
{
    uint32_t largest = 0;
    for (uint32_t i = 1; i < count; i++)
        if (values[i] > values[largest])
            largest = i;
    return largest;
}

bool hp_add_loader_suspects(const struct hp_owner_tree *owners,
                            const struct hp_loader_table *loaders,
                            const struct hp_leak_threshold *threshold, hp_suspect_list *suspects)
{
    struct hprof_heap *heap = owners->heap;
    /* A family's size is kept under the index of its duplicate class. */
    uint32_t *sizes = hp_calloc(heap->classes.count, sizeof *sizes);
    if (!sizes)
        return hp_no_memory(heap);
    for (size_t i = 0; i < loaders->loaders.count; i++) {
        const struct hp_loader *loader = &loaders->loaders.items[i];
        if (loader->family && hp_bit(owners->held, loader->node))
            sizes[loader->family->index]++;
    }
    bool ok = true;
    for (unsigned i = 0; ok && i < MAX_FAMILIES; i++) {
        uint32_t index = index_of_largest(sizes, heap->classes.count);
        struct family family = {owners, loaders, &heap->classes.items[index], sizes[index]};
        if (family.size < MIN_FAMILY_SIZE)
            break;
        ok = add_if_suspect(&family, threshold, suspects);
        sizes[index] = 0;
    }
    free(sizes);
    return ok;
}
