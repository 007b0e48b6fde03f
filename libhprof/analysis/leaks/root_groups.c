#include "analysis/leaks/root_groups.h"

#include "analysis/leaks/chains.h"
#include "java/runtime_objects.h"

#include <math.h>

/* A runtime roots many unrelated objects of common classes, so such a group must weigh more. */
#define UNRELATED_ROOTS_FACTOR 2
/* A thread that is so many times lighter than the typical one is not part of the leak. */
#define LIGHT_THREAD_DIVISOR 20

struct root_stats {
    uint64_t weight;
    double squared_weights;
    uint32_t heaviest;
};

struct root_group {
    struct root_stats all, light; /* The light roots are those that are not heavy on their own. */
    uint32_t typical;
    uint8_t label; /* It is 0 unless the group is reported. */
};

struct grouping {
    const struct hp_owner_tree *owners;
    const struct hp_thread_table *threads;
    const struct hp_leak_threshold *threshold;
    struct root_group *groups;       /* There is one for each class index, and then one more. */
    struct root_group *thread_group; /* This is that last one. */
    uint32_t *roots;
    size_t root_count;
};

/* Returns null for classes and named roots, which are never grouped. */
static struct root_group *group_of(const struct grouping *job, uint32_t root)
{
    const struct hprof_heap *heap = job->owners->heap;
    uint32_t type = hp_node_type(heap, root);
    if (type == heap->classes.count || hp_is_named(heap, root))
        return NULL;
    return hp_is_thread_node(job->threads, root) ? job->thread_group : &job->groups[type];
}

static void add_to_stats(const struct hp_owner_tree *owners, struct root_stats *stats,
                         uint32_t root)
{
    uint64_t weight = hp_weight(owners, root);
    stats->weight += weight;
    stats->squared_weights += (double)weight * (double)weight;
    if (!stats->heaviest || weight > hp_weight(owners, stats->heaviest))
        stats->heaviest = root;
}

static void collect_roots(struct grouping *job)
{
    const struct hp_owner_tree *owners = job->owners;
    for (uint32_t i = 1; i < owners->count && !owners->owner[owners->order[i]]; i++) {
        uint32_t node = owners->order[i];
        if (!hp_weight(owners, node))
            continue;
        job->roots[job->root_count++] = node;
        struct root_group *group = group_of(job, node);
        if (!group)
            continue;
        add_to_stats(owners, &group->all, node);
        if (hp_weight(owners, node) < job->threshold->min_suspect_bytes)
            add_to_stats(owners, &group->light, node);
    }
}

/* Where one root has more than half of the weight, only the light roots count as members. */
static const struct root_stats *member_stats(const struct grouping *job,
                                             const struct root_group *group)
{
    bool has_outlier = hp_weight(job->owners, group->all.heaviest) > group->all.weight / 2;
    return has_outlier ? &group->light : &group->all;
}

/* Returns the root's group if the root counts as a member of it, and else null. */
static struct root_group *membership(const struct grouping *job, uint32_t root)
{
    struct root_group *group = group_of(job, root);
    if (!group)
        return NULL;
    uint32_t heaviest = member_stats(job, group)->heaviest;
    return heaviest && hp_weight(job->owners, root) <= hp_weight(job->owners, heaviest) ? group
                                                                                        : NULL;
}

/* The typical weight is the mean over bytes, so that many tiny members do not pull it down. */
static double distance_from_typical(const struct grouping *job, const struct root_group *group,
                                    uint32_t root)
{
    const struct root_stats *stats = member_stats(job, group);
    return fabs((double)hp_weight(job->owners, root) -
                stats->squared_weights / (double)stats->weight);
}

static void choose_typical_members(const struct grouping *job)
{
    for (size_t i = 0; i < job->root_count; i++) {
        uint32_t root = job->roots[i];
        struct root_group *group = membership(job, root);
        if (!group)
            continue;
        if (!group->typical || distance_from_typical(job, group, root) <
                                   distance_from_typical(job, group, group->typical))
            group->typical = root;
    }
}

/* Follows the heavy path from a root until a chain starts or no child has most of the weight. */
static uint32_t accumulation_point_under(const struct hp_owner_tree *owners, uint32_t root)
{
    struct hp_chain_cursor cursor = {.node = root};
    while (!hp_starts_chain(owners, &cursor)) {
        uint32_t child = hp_heaviest_child(owners, cursor.node);
        if (!child || hp_weight(owners, child) <= hp_weight(owners, cursor.node) / 2)
            return cursor.node;
        cursor.node = child;
    }
    return hp_chain_head(owners, cursor.node);
}

static void add_heavy_groups(const struct grouping *job, struct hp_points *points)
{
    /* Where a damaged dump has lost a container, its elements become inferred roots. */
    bool roots_inferred = job->owners->heap->summary.roots_inferred;
    for (struct root_group *group = job->groups; group <= job->thread_group; group++) {
        unsigned factor = group == job->thread_group || roots_inferred ? 1 : UNRELATED_ROOTS_FACTOR;
        if (member_stats(job, group)->weight < hp_raised_threshold(job->threshold, factor))
            continue;
        uint32_t node = accumulation_point_under(job->owners, group->typical);
        group->label = hp_points_add(points, (struct hp_point){node, .is_root_group = true});
    }
}

static void assign_roots(const struct grouping *job, struct hp_points *points,
                         struct hp_heavy_roots *heavy_roots)
{
    for (size_t i = 0; i < job->root_count; i++) {
        uint32_t root = job->roots[i];
        const struct root_group *group = membership(job, root);
        if (group && group->label) {
            if (group != job->thread_group ||
                hp_weight(job->owners, root) >=
                    hp_weight(job->owners, group->typical) / LIGHT_THREAD_DIVISOR)
                points->label[root] = group->label;
        } else if (hp_weight(job->owners, root) >= job->threshold->min_suspect_bytes &&
                   heavy_roots->count < HP_COUNT(heavy_roots->nodes)) {
            heavy_roots->nodes[heavy_roots->count++] = root;
        }
    }
}

bool hp_find_root_groups(const struct hp_owner_tree *owners, const struct hp_thread_table *threads,
                         const struct hp_leak_threshold *threshold, struct hp_points *points,
                         struct hp_heavy_roots *heavy_roots)
{
    struct hprof_heap *heap = owners->heap;
    struct hp_array groups = {0}, roots = {0};
    heavy_roots->count = 0;
    bool ok = hp_heap_array(heap, &groups, heap->classes.count + 1ull, sizeof(struct root_group));
    if (ok)
        ok = hp_heap_array(heap, &roots, owners->count, sizeof(uint32_t));
    if (ok) {
        struct grouping job = {owners, threads, threshold, .groups = groups.data,
                               .roots = roots.data};
        job.thread_group = &job.groups[heap->classes.count];
        collect_roots(&job);
        choose_typical_members(&job);
        add_heavy_groups(&job, points);
        assign_roots(&job, points, heavy_roots);
    }
    hp_array_free(&heap->store, &groups);
    hp_array_free(&heap->store, &roots);
    return ok;
}
