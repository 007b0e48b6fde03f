#include "analysis/references/reachability.h"

#include "base/system.h"
#include "index/object_graph.h"
#include "index/paths.h"

bool hp_reference_search_open(struct hp_reference_search *search, struct hprof_heap *heap)
{
    *search = (struct hp_reference_search){
        .heap = heap,
        .is_reference = hp_calloc(heap->classes.count, sizeof *search->is_reference),
        .layouts =
            hp_backing_calloc(hp_heap_backing(heap), heap->classes.count, sizeof *search->layouts),
        .queues = hp_reference_queues(heap),
    };
    if (!search->is_reference || !search->layouts)
        return hp_no_memory(heap);
    HP_FOR_EACH_CLASS (cls, heap)
        if (cls->objects)
            search->is_reference[cls->index] =
                hp_reference_layout(cls, &search->layouts[cls->index]);
    if (!hp_index_require(heap, &hp_object_graph_part, &hp_paths_part))
        return false;
    return hp_search_open(&search->search, hp_object_graph(heap), &heap->store, &heap->work);
}

void hp_reference_search_close(struct hp_reference_search *search)
{
    free(search->is_reference);
    hp_backing_free(search->layouts);
    hp_search_close(&search->search);
}

/* A reference of no known kind is never cleared, so it is always followed. */
static bool follows_reference(const void *context, uint32_t node)
{
    const struct hp_reference_search *search = context;
    uint32_t index = hp_class_of(search->heap, node)->index;
    return !search->is_reference[index] ||
           search->followed_kinds >> search->layouts[index].kind & 1;
}

bool hp_follow_references(struct hp_reference_search *search, unsigned kinds,
                          struct hp_reached *added)
{
    struct hprof_heap *heap = search->heap;
    struct hp_weak_rules rules = {
        .known_held = hp_paths(heap)->held, .follows = follows_reference, .context = search};
    search->followed_kinds = kinds;
    hp_search_reset(&search->search);
    if (!hp_work_phase(&heap->work, "following references", heap->ids.nodes))
        return false;
    if (!hp_search_strong_then_weak(&search->search, &rules))
        return false;
    *added = (struct hp_reached){.objects = search->search.tail};
    for (uint32_t i = 0; i < search->search.tail; i++)
        added->bytes += hp_shallow(heap, search->search.queue[i]);
    return true;
}
