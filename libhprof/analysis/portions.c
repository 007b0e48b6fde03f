#include "analysis/portions.h"

#include "base/system.h"
#include "graph/forest.h"
#include "index/tree.h"
#include "model/pass.h"

struct summing {
    const struct hprof_heap *heap;
    struct hp_node_subset set;
    atomic_uint_least64_t nodes, bytes;
};

static void sum_range(void *context, uint32_t begin, uint32_t end)
{
    struct summing *job = context;
    const struct hp_node_table table = *hp_node_table(job->heap);
    struct hp_node_sum sum = {0};
    for (uint64_t base = begin; base < end; base += 64) {
        for (uint64_t left = hp_subset_word(&job->set, base / 64); left; left &= left - 1) {
            sum.nodes++;
            sum.bytes += hp_table_size(&table, hp_lowest_bit(base, left));
        }
    }
    job->nodes += sum.nodes;
    job->bytes += sum.bytes;
}

struct hp_node_sum hp_sum_nodes(struct hprof_heap *heap, struct hp_node_subset set)
{
    struct summing job = {heap, .set = set};
    hp_each_node_range(heap, sum_range, &job);
    return (struct hp_node_sum){job.nodes, job.bytes};
}

uint64_t hp_portions_of_set(const struct hprof_heap *heap, struct hprof_portion *portions,
                            struct hp_node_subset set)
{
    const struct hp_node_table table = *hp_node_table(heap);
    memset(portions, 0, heap->classes.count * sizeof *portions);
    for (uint64_t base = 0; base < heap->ids.nodes; base += 64)
        for (uint64_t left = hp_subset_word(&set, base / 64); left; left &= left - 1)
            hp_portions_add(heap, &table, portions, hp_lowest_bit(base, left));
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < heap->classes.count; i++)
        bytes += portions[i].shallow;
    return bytes;
}

bool hp_portions_of_subtree(struct hprof_heap *heap, struct hprof_portion *portions, uint32_t top)
{
    const struct hp_tree tree = hp_tree(heap);
    struct hp_array pending = {0}, inside = {0};
    bool ok =
        hp_heap_copy_node_set(heap, &pending, tree.reachable) && hp_heap_node_set(heap, &inside);
    if (ok) {
        hp_bit_clear(pending.data, top);
        hp_bit_set(inside.data, top);
        hp_add_descendants(tree.idom, heap->ids.nodes, pending.data, inside.data);
        hp_portions_of_set(heap, portions, (struct hp_node_subset){.nodes = inside.data});
    }
    hp_array_free(&heap->store, &pending);
    hp_array_free(&heap->store, &inside);
    return ok;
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

void hp_visit_portions(struct hprof_heap *heap, struct hp_node_subset set, uint64_t limit,
                       hprof_portion_fn *visit, void *context)
{
    struct hprof_portion *portions = hp_calloc(heap->classes.count, sizeof *portions);
    if (!portions) {
        (void)hp_no_memory(heap);
        return;
    }
    hp_portions_of_set(heap, portions, set);
    size_t count = hp_min(hp_portions_sort(heap, portions), limit);
    for (size_t i = 0; i < count; i++)
        if (!visit(context, &portions[i]))
            break;
    free(portions);
}
