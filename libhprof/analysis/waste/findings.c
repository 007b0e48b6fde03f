#include "analysis/waste/findings.h"

#include "analysis/owners/owners.h"

/* Returns null when out of memory. */
static struct hp_finding *finding_for(struct hp_findings *findings, enum hprof_waste_kind kind,
                                      uint32_t node)
{
    uint32_t site = hp_site_of(&findings->sites, node);
    uint64_t key = (uint64_t)kind << 32 | site;
    uint64_t number = hp_map_get(&findings->by_site, key);
    if (number)
        return &findings->list.items[number - 1];
    struct hp_finding finding = {.row.kind = kind, .site = site, .example_node = node};
    if (!HP_BACKED_PUSH(hp_heap_backing(findings->heap), &findings->list, finding))
        return NULL;
    if (!hp_map_put(&findings->by_site, key, findings->list.count))
        return NULL;
    return &findings->list.items[findings->list.count - 1];
}

static bool charge_owner(struct hp_findings *findings, struct hp_finding *finding, uint32_t owner,
                         uint64_t bytes)
{
    uint64_t key = (uint64_t)(finding - findings->list.items) << 32 | owner;
    uint64_t total = hp_max(hp_map_get(&findings->by_owner, key), 1) - 1 + bytes;
    if (total > finding->owner_bytes || (total == finding->owner_bytes && owner < finding->owner)) {
        finding->owner = owner;
        finding->owner_bytes = total;
    }
    return hp_map_put(&findings->by_owner, key, total + 1);
}

bool hp_charge(struct hp_findings *findings, enum hprof_waste_kind kind, uint32_t node,
               uint64_t bytes, uint64_t weight)
{
    struct hp_finding *finding = finding_for(findings, kind, node);
    if (!finding || !charge_owner(findings, finding, hp_owner_of(findings->heap, node), bytes))
        return hp_no_memory(findings->heap);
    finding->row.count++;
    finding->row.bytes += bytes;
    if (weight > finding->example_weight) {
        finding->example_node = node;
        finding->example_weight = weight;
    }
    return true;
}

void *hp_findings_per_class(struct hp_findings *findings, size_t item_size)
{
    void *memory = hp_arena_take(&findings->arena, findings->heap->classes.count * item_size);
    if (!memory)
        (void)hp_no_memory(findings->heap);
    return memory;
}

uint64_t hp_count_nodes(const struct hp_array *set)
{
    uint64_t count = 0;
    for (uint64_t i = 0; i < HP_ARRAY_COUNT(*set, uint64_t); i++)
        count += hp_popcount(((const uint64_t *)set->data)[i]);
    return count;
}

bool hp_findings_begin(struct hp_findings *findings)
{
    struct hprof_heap *heap = findings->heap;
    findings->arena.backing = hp_heap_backing(heap);
    findings->by_site.backing = findings->by_owner.backing = hp_heap_backing(heap);
    return hp_heap_node_set(heap, &findings->claimed) &&
           hp_heap_array(heap, &findings->notes, heap->ids.nodes, sizeof(uint32_t));
}

void hp_findings_free(struct hp_findings *findings)
{
    hp_sites_free(findings->heap, &findings->sites);
    hp_array_free(&findings->heap->store, &findings->claimed);
    hp_array_free(&findings->heap->store, &findings->notes);
    hp_array_free(&findings->heap->store, &findings->list.memory);
    hp_map_free(&findings->by_site);
    hp_map_free(&findings->by_owner);
    hp_arena_free(&findings->arena);
}
