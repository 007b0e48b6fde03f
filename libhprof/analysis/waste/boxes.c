#include "analysis/waste/boxes.h"

#include "java/java.h"
#include "java/value.h"

/* The boxes of small numbers exist whether or not the program uses them, so they are no waste. */
static void claim_cached_boxes(struct hp_findings *findings, uint64_t cache_id)
{
    const struct hprof_heap *heap = findings->heap;
    struct hp_object cache;
    if (!hp_object_with_id(heap, cache_id, &cache) || !hp_is_object_array(&cache))
        return;
    for (uint32_t i = 0; i < cache.count; i++)
        hp_claim(findings, hp_node(heap, hp_array_element(heap, &cache, i)));
}

bool hp_check_boxes(struct hp_findings *findings)
{
    struct hprof_heap *heap = findings->heap;
    bool *chosen = hp_findings_per_class(findings, sizeof *chosen);
    unsigned *widths = hp_findings_per_class(findings, sizeof *widths);
    if (!chosen || !widths)
        return false;
    struct hp_box_class box;
    for (size_t i = 0; hp_box_class_at(heap, i, &box); i++) {
        if (!box.cls)
            continue;
        widths[box.cls->index] = box.width;
        chosen[box.cls->index] = box.width && box.width < box.cls->public.instance_size;
        claim_cached_boxes(findings, box.cache_id);
    }
    for (uint32_t node = 0; (node = hp_next_chosen(heap, chosen, node));) {
        if (!hp_claim(findings, node))
            continue;
        const struct hp_class *cls = hp_class_of(heap, node);
        uint64_t overhead = cls->public.instance_size - widths[cls->index];
        if (!hp_charge(findings, HPROF_WASTE_BOXED_NUMBER, node, overhead, overhead))
            return false;
    }
    return true;
}
