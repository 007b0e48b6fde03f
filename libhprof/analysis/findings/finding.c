#include "analysis/findings/finding.h"

#include "analysis/owners/owners.h"
#include "base/system.h"

#include <inttypes.h>
#include <stdio.h>

/* An owner is named only if it has one part in so many, because a smaller one explains nothing. */
#define MIN_OWNER_SHARE_DIVISOR 10

void hp_finding_append_count(struct hp_finding *finding)
{
    char digits[sizeof "18446744073709551615"];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, finding->count);
    for (int i = 0; i < length; i++)
        hp_finding_append(finding, "%s%c", i && (length - i) % 3 == 0 ? "," : "", digits[i]);
}

bool hp_finding_add(struct hprof_heap *heap, struct hp_finding *finding, uint32_t node,
                    uint64_t weight)
{
    finding->count++;
    return HP_PUSH(&finding->members, (struct hp_finding_member){weight, node}) ||
           hp_no_memory(heap);
}

static bool find_owner(struct hprof_heap *heap, const struct hp_finding *finding, const char **name)
{
    if (!hp_index_require(heap, &hp_owners_part))
        return false;
    uint64_t *weights = hp_calloc(hp_owner_count(heap), sizeof *weights);
    if (!weights)
        return hp_no_memory(heap);
    uint64_t total = 0;
    uint32_t best = 0;
    for (size_t i = 0; i < finding->members.count; i++) {
        const struct hp_finding_member *member = &finding->members.items[i];
        uint32_t owner = member->node ? hp_owner_of(heap, member->node) : 0;
        total += member->weight;
        weights[owner] += member->weight;
        if (weights[owner] > weights[best])
            best = owner;
    }
    if (best && weights[best] >= total / MIN_OWNER_SHARE_DIVISOR)
        *name = hp_owner_name(heap, best);
    free(weights);
    return !heap->error.status;
}

bool hp_finding_report(const struct hp_finding_sink *sink, const struct hp_finding *finding)
{
    struct hprof_finding row = {.kind = finding->kind,
                                .count = finding->count,
                                .bytes = finding->bytes,
                                .description = finding->description};
    if (finding->members.count && !find_owner(sink->heap, finding, &row.owner))
        return false;
    return sink->visit(sink->context, &row);
}

void hp_finding_free(struct hp_finding *finding)
{
    free(finding->members.items);
}

const struct hp_class *hp_leading_class(const struct hprof_heap *heap, const uint64_t *totals)
{
    const struct hp_class *best = heap->classes.items;
    HP_FOR_EACH_CLASS (cls, heap)
        if (totals[cls->index] > totals[best->index])
            best = cls;
    return best;
}
