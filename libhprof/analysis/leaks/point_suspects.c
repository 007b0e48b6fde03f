#include "analysis/leaks/point_suspects.h"

#include "analysis/leaks/point_stats.h"
#include "analysis/portions.h"
#include "java/loaders.h"
#include "model/vm_names.h"

/* So many nodes, from a point upwards, are considered as its retainer. */
#define MAX_RETAINER_DISTANCE 8
/* A retainer may retain half more than the point owns, or a third less. */
#define RETAINER_EXCESS_DIVISOR 2
#define RETAINER_SHORTFALL_DIVISOR 3
/* These are suspects only from a multiple of the threshold on. */
#define MIXED_GROUP_FACTOR 3
#define JDK_CACHE_FACTOR 3
/* From this size on, a cache of the JDK is always reported. */
#define MAX_JDK_CACHE_BYTES (64 << 20)
/* Objects are varied if so many of their largest classes have less than half of their bytes. */
#define LEADING_CLASSES 3
/* From this size on, a varied graph is reported even though nothing accumulates in it. */
#define MAX_VARIED_GRAPH_BYTES (64 << 20)

struct candidate {
    const struct hp_point *point;
    struct hp_point_stats *stats;
    uint32_t retainer; /* This is the one object that retains the point's objects, or 0. */
};

struct evaluation {
    struct hprof_heap *heap;
    const struct hp_owner_tree *owners;
    const struct hp_leak_threshold *threshold;
    struct hp_tree tree;
};

/* ---- Candidates ---- */

/* Looks for the point or a near owner of it that retains about as many bytes as the point owns. */
static uint32_t find_retainer(const struct evaluation *job, const struct hp_point *point,
                              uint64_t bytes)
{
    uint32_t node = point->is_root_group ? 0 : point->node;
    for (unsigned distance = 0; node && distance < MAX_RETAINER_DISTANCE; distance++) {
        uint64_t retained = hp_retained_size(&job->tree, node);
        if (retained > bytes + bytes / RETAINER_EXCESS_DIVISOR)
            return 0;
        if (distance > 0 && hp_as_class(job->heap, node))
            return 0;
        if (retained >= bytes - bytes / RETAINER_SHORTFALL_DIVISOR)
            return node;
        node = job->owners->owner[node];
    }
    return 0;
}

/* One leak makes two points where a list is entered at both ends, or two maps share objects. */
static bool is_same_leak(const struct candidate *a, const struct candidate *b)
{
    if (a->retainer || b->retainer)
        return a->retainer == b->retainer;
    return a->stats->main_class == b->stats->main_class;
}

static void merge_duplicates(const struct hprof_heap *heap, const struct candidate *candidates,
                             unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        for (unsigned j = 0; j < i; j++) {
            struct hp_point_stats *a = candidates[i].stats, *b = candidates[j].stats;
            if (!a->bytes || !b->bytes || !is_same_leak(&candidates[i], &candidates[j]))
                continue;
            if (a->bytes > b->bytes)
                hp_point_stats_merge(heap, a, b);
            else
                hp_point_stats_merge(heap, b, a);
        }
    }
}

/* ---- Suspects ---- */

static void set_weak_part(const struct evaluation *job, const struct hp_point_stats *stats,
                          struct hp_suspect *suspect)
{
    const struct hp_owner_tree *owners = job->owners;
    const struct hp_member_stats *largest = stats->members;
    for (uint32_t i = 0; i < job->heap->classes.count; i++) {
        suspect->weak_bytes += stats->members[i].weak_bytes;
        if (stats->members[i].weak_bytes > largest->weak_bytes)
            largest = &stats->members[i];
    }
    uint32_t referent = largest->weak_referent;
    if (!hp_bit(owners->held, suspect->accumulation_point)) {
        /* The weak reference is on the path to the point, so it covers the whole suspect. */
        suspect->weak_bytes = suspect->retained;
        referent = suspect->accumulation_point;
        while (!hp_bit(owners->held, owners->owner[referent]))
            referent = owners->owner[referent];
    }
    if (referent) {
        suspect->referent_class = hp_class_of(job->heap, referent);
        suspect->reference_class = hp_class_of(job->heap, owners->owner[referent]);
    }
}

static bool has_only_jdk_objects(const struct hprof_heap *heap, const struct hp_point_stats *stats)
{
    HP_FOR_EACH_CLASS (cls, heap) {
        if (!stats->portions[cls->index].count || cls->public.element_type)
            continue;
        if (!hp_is_of_jdk(cls->public.name))
            return false;
    }
    return true;
}

/*
 * The caches in which the JDK keeps its own data must be larger to be suspects. Its soft caches and
 * its index of the jars on the class path can be most of a small, healthy heap.
 */
static bool is_ordinary_jdk_cache(const struct evaluation *job, const struct hp_point_stats *stats,
                                  const struct hp_suspect *suspect)
{
    uint32_t root = suspect->accumulation_point;
    while (job->owners->owner[root])
        root = job->owners->owner[root];
    const struct hp_class *cls = hp_as_class(job->heap, root);
    if (!cls || !hp_is_of_jdk(cls->public.name))
        return false;
    if (suspect->retained >= MAX_JDK_CACHE_BYTES || !has_only_jdk_objects(job->heap, stats))
        return false;
    if (suspect->retained < hp_raised_threshold(job->threshold, JDK_CACHE_FACTOR))
        return true;
    if (hp_is_jar_index_class(cls))
        return true;
    return hp_suspect_is_mostly_weak(suspect) && !hp_suspect_awaits_finalizers(suspect);
}

/* A small mixture of classes is usually shared data that merely has its nearest owner here. */
static bool is_convincing_group(const struct evaluation *job, const struct hp_point_stats *stats)
{
    const struct hp_member_stats *members = &stats->members[stats->main_class];
    if (!members->largest)
        return false;
    return members->retained >= job->threshold->min_suspect_bytes ||
           stats->bytes >= hp_raised_threshold(job->threshold, MIXED_GROUP_FACTOR);
}

/* One compiler or interpreter is large, but nothing in it repeats as it does in a leak. */
static bool is_one_varied_graph(const struct hp_point *point, const struct hp_suspect *suspect)
{
    if (!point->is_scattered || suspect->retained >= MAX_VARIED_GRAPH_BYTES)
        return false;
    uint64_t leading = 0;
    for (size_t i = 0; i < hp_min(suspect->content_count, LEADING_CLASSES); i++)
        leading += suspect->contents[i].shallow;
    return leading < suspect->retained / 2;
}

static struct hp_suspect group_suspect(const struct candidate *candidate)
{
    const struct hp_point_stats *stats = candidate->stats;
    const struct hp_member_stats *members = &stats->members[stats->main_class];
    return (struct hp_suspect){.kind = HPROF_SUSPECT_GROUP,
                               .node = members->largest,
                               .accumulation_point = candidate->point->node,
                               .count = members->count,
                               .retained = stats->bytes};
}

static struct hp_suspect object_suspect(const struct evaluation *job,
                                        const struct candidate *candidate)
{
    return (struct hp_suspect){.kind = HPROF_SUSPECT_OBJECT,
                               .node = candidate->retainer,
                               .accumulation_point = candidate->point->node,
                               .count = 1,
                               .retained = hp_retained_size(&job->tree, candidate->retainer)};
}

static bool add_if_suspect(const struct evaluation *job, const struct candidate *candidate,
                           hp_suspect_list *suspects)
{
    const struct hp_point_stats *stats = candidate->stats;
    if (!stats->bytes || (!candidate->retainer && !is_convincing_group(job, stats)))
        return true;
    struct hp_suspect suspect =
        candidate->retainer ? object_suspect(job, candidate) : group_suspect(candidate);
    if (suspect.retained < job->threshold->min_suspect_bytes)
        return true;
    if (candidate->retainer &&
        !hp_portions_of_subtree(job->heap, stats->portions, candidate->retainer))
        return false;
    suspect.points = stats->points;
    set_weak_part(job, stats, &suspect);
    if (is_ordinary_jdk_cache(job, stats, &suspect))
        return true;
    hp_suspect_set_contents(job->heap, &suspect, stats->portions);
    if (is_one_varied_graph(candidate->point, &suspect))
        return true;
    return HP_PUSH(suspects, suspect) || hp_no_memory(job->heap);
}

static bool evaluate_points(const struct evaluation *job, const struct hp_points *points,
                            struct hp_point_stats *stats, hp_suspect_list *suspects)
{
    struct candidate candidates[HP_MAX_POINTS];
    unsigned count = points->count;
    for (unsigned i = 0; i < count; i++)
        candidates[i] = (struct candidate){&points->items[i], &stats[i],
                                           find_retainer(job, &points->items[i], stats[i].bytes)};
    merge_duplicates(job->heap, candidates, count);
    for (unsigned i = 0; i < count; i++)
        if (!add_if_suspect(job, &candidates[i], suspects))
            return false;
    return true;
}

bool hp_add_point_suspects(const struct hp_owner_tree *owners,
                           const struct hp_leak_threshold *threshold, struct hp_points *points,
                           hp_suspect_list *suspects)
{
    struct hprof_heap *heap = owners->heap;
    if (!points->count)
        return true;
    if (!hp_work_phase(&heap->work, "weighing suspects", 1))
        return false;
    struct evaluation job = {heap, owners, threshold, hp_tree(heap)};
    struct hp_point_stats_table stats;
    bool ok = hp_point_stats_collect(owners, points, &stats);
    if (ok)
        ok = evaluate_points(&job, points, stats.items, suspects);
    hp_point_stats_free(heap, &stats);
    return ok;
}
