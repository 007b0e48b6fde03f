#include "analysis/leaks/suspect.h"

#include "analysis/portions.h"
#include "java/references.h"

#define FINALIZER_SHARE_DIVISOR 10 /* A backlog is notable from a tenth of the suspect on. */

/*
 * A suspect must reach both figures of one row. The smaller its share of the heap is, the more
 * bytes it takes to stand out from what any runtime keeps for itself.
 */
static const struct {
    uint64_t percent, bytes;
} suspect_sizes[] = {{10, 4 << 20}, {25, 2 << 20}, {50, 256 << 10}};

struct hp_leak_threshold hp_leak_threshold(uint64_t reachable_bytes)
{
    uint64_t lowest = UINT64_MAX;
    for (size_t i = 0; i < HP_COUNT(suspect_sizes); i++) {
        uint64_t share = reachable_bytes / 100 * suspect_sizes[i].percent;
        lowest = hp_min(lowest, hp_max(share, suspect_sizes[i].bytes));
    }
    return (struct hp_leak_threshold){reachable_bytes, lowest};
}

uint64_t hp_raised_threshold(const struct hp_leak_threshold *threshold, unsigned factor)
{
    uint64_t raised = hp_min(factor * threshold->min_suspect_bytes, threshold->reachable_bytes / 2);
    return hp_max(threshold->min_suspect_bytes, raised);
}

int hp_compare_suspects(const void *left, const void *right)
{
    const struct hp_suspect *a = left, *b = right;
    int order = hp_order(b->retained, a->retained);
    order = order ? order : hp_order(a->kind, b->kind);
    return order ? order : hp_order(a->node, b->node);
}

void hp_suspect_set_contents(const struct hprof_heap *heap, struct hp_suspect *suspect,
                             struct hprof_portion *portions)
{
    suspect->content_count = hp_min(hp_portions_sort(heap, portions), HP_MAX_CONTENTS);
    memcpy(suspect->contents, portions, suspect->content_count * sizeof *portions);
}

bool hp_suspect_is_mostly_weak(const struct hp_suspect *suspect)
{
    return suspect->reference_class && suspect->weak_bytes > suspect->retained / 2;
}

bool hp_suspect_awaits_finalizers(const struct hp_suspect *suspect)
{
    if (!suspect->reference_class || strcmp(hp_weakness(suspect->reference_class), "final") != 0)
        return false;
    return suspect->weak_bytes >= suspect->retained / FINALIZER_SHARE_DIVISOR;
}
