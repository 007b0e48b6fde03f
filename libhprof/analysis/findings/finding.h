/*
 * A *finding* is a problem that need not take a large share of the heap, so that no suspect shows
 * it: too many threads, native memory, resources that are never closed, or a dump that misleads.
 *
 * Each check is one file here, with its thresholds at the top, and findings.c runs them in turn. A
 * check first looks at the counts of its classes, which the scan provides, and reads no object
 * unless those could reach its threshold. It collects the objects in question as the *members* of a
 * finding, and reports them if there are enough. Only then are their owners computed.
 */
#ifndef HP_ANALYSIS_FINDINGS_FINDING_H
#define HP_ANALYSIS_FINDINGS_FINDING_H

#include "base/append.h"
#include "model/heap.h"

#define HP_FINDING_TEXT_SIZE 1024

/* Where the findings go. A check returns false on failure, and once the caller has stopped. */
struct hp_finding_sink {
    struct hprof_heap *heap;
    hprof_finding_fn *visit;
    void *context;
};

struct hp_finding_member {
    uint64_t weight; /* This is how much the member counts in choosing the owner. */
    uint32_t node;
};

/* A finding while it is being made. Release it with hp_finding_free(). */
struct hp_finding {
    enum hprof_finding_kind kind;
    uint64_t count, bytes;
    HP_LIST(struct hp_finding_member) members;
    char description[HP_FINDING_TEXT_SIZE];
};

#define hp_finding_append(finding, ...) \
    hp_append((finding)->description, HP_FINDING_TEXT_SIZE, __VA_ARGS__)
/* Appends the finding's count, with a comma between each group of three digits. */
void hp_finding_append_count(struct hp_finding *finding);

/* Counts one more member. */
bool hp_finding_add(struct hprof_heap *heap, struct hp_finding *finding, uint32_t node,
                    uint64_t weight);
/* Finds the owner of the members, and hands the finding to the caller. */
bool hp_finding_report(const struct hp_finding_sink *sink, const struct hp_finding *finding);
void hp_finding_free(struct hp_finding *finding);

/* Returns the class with the highest of `totals`, which is indexed by class. */
const struct hp_class *hp_leading_class(const struct hprof_heap *heap, const uint64_t *totals);

#endif
