#include "analysis/leaks/loader_suspects.h"

static bool is_leaked(const struct hp_ownership *ownership, const struct hp_loader *loader)
{
    return loader->state == HPROF_LOADER_DEAD && hp_bit(ownership->tree.held, loader->node);
}

static bool is_member(const struct hprof_heap *heap, const struct hp_suspect *suspect,
                      const struct hp_loader *loader)
{
    return suspect->kind == HPROF_SUSPECT_LOADERS &&
           hp_class_of(heap, suspect->node) == hp_class_of(heap, loader->node);
}

bool hp_add_loader_suspects(const struct hp_ownership *ownership, hp_suspect_list *suspects)
{
    size_t first = suspects->count;
    for (size_t i = 0; i < ownership->loaders.loaders.count; i++) {
        const struct hp_loader *loader = &ownership->loaders.loaders.items[i];
        if (!is_leaked(ownership, loader))
            continue;
        size_t at = first;
        while (at < suspects->count && !is_member(ownership->heap, &suspects->items[at], loader))
            at++;
        if (at - first == HP_MAX_LOADER_SUSPECTS)
            continue;
        struct hp_suspect added = {.kind = HPROF_SUSPECT_LOADERS,
                                   .node = loader->node,
                                   .accumulation_point = loader->node,
                                   .structure = {loader->node, .bound = HPROF_ABSENT},
                                   .loader = loader};
        if (at == suspects->count && !HP_PUSH(suspects, added))
            return hp_no_memory(ownership->heap);
        suspects->items[at].count++;
        suspects->items[at].retained += hp_weight(&ownership->tree, loader->node);
    }
    return true;
}

uint64_t hp_mark_dead_loaders(const struct hp_ownership *ownership,
                              const struct hp_suspect *suspect, const uint64_t *claimed,
                              uint64_t *nodes)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < ownership->loaders.loaders.count; i++) {
        const struct hp_loader *loader = &ownership->loaders.loaders.items[i];
        if (!is_leaked(ownership, loader) || !is_member(ownership->heap, suspect, loader) ||
            hp_bit(claimed, loader->node))
            continue;
        hp_bit_set(nodes, loader->node);
        bytes += hp_shallow(ownership->heap, loader->node);
    }
    return bytes;
}
