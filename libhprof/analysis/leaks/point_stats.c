#include "analysis/leaks/point_stats.h"

#include "analysis/portions.h"
#include "index/tree.h"

/* Passes each label down the tree of owners, and notes where that crosses a weak reference. */
static void propagate_labels(const struct hp_owner_tree *owners, uint8_t *label,
                             struct hp_point_stats *stats)
{
    const struct hp_owner_tree tree = *owners;
    for (uint32_t i = 1; i < tree.count; i++) {
        uint32_t node = tree.order[i], owner = tree.owner[node];
        if (!label[node])
            label[node] = label[owner];
        if (!label[node] || hp_bit(tree.held, node) || !hp_bit(tree.held, owner))
            continue;
        struct hp_member_stats *members =
            &stats[label[node] - 1].members[hp_class_of(tree.heap, node)->index];
        members->weak_bytes += hp_weight(&tree, node);
        members->weak_referent = node;
    }
}

/* A point only contains its members. It is a member itself where it owns nothing else. */
HP_INLINE bool is_member(const struct hp_owner_tree *owners, const struct hp_points *points,
                         uint32_t node, uint32_t dominator)
{
    uint8_t label = points->label[node];
    const struct hp_point *point = &points->items[label - 1];
    uint32_t container = point->is_root_group ? 0 : point->node;
    if (points->label[dominator] == label && dominator != container)
        return false;
    return node != container || !hp_heaviest_child(owners, node);
}

static void count_objects(const struct hp_owner_tree *owners, const struct hp_points *points,
                          struct hp_point_stats *all_stats)
{
    const struct hprof_heap *heap = owners->heap;
    const struct hp_tree tree = hp_tree(heap);
    const struct hp_node_table table = *hp_node_table(heap);
    for (uint32_t node = 1, nodes = heap->ids.nodes; node < nodes; node++) {
        if (!points->label[node])
            continue;
        struct hp_point_stats *stats = &all_stats[points->label[node] - 1];
        hp_portions_add(heap, &table, stats->portions, node);
        if (!is_member(owners, points, node, tree.idom[node]))
            continue;
        struct hp_member_stats *members = &stats->members[hp_class_of(heap, node)->index];
        uint64_t retained = hp_retained_size(&tree, node);
        if (!members->count || retained > hp_retained_size(&tree, members->largest))
            members->largest = node;
        members->count++;
        members->retained += retained;
    }
}

static void sum_up(const struct hprof_heap *heap, struct hp_point_stats *stats)
{
    for (uint32_t i = 0; i < heap->classes.count; i++) {
        stats->bytes += stats->portions[i].shallow;
        if (stats->members[i].retained > stats->members[stats->main_class].retained)
            stats->main_class = i;
    }
}

bool hp_point_stats_collect(const struct hp_owner_tree *owners, struct hp_points *points,
                            struct hp_point_stats_table *table)
{
    struct hprof_heap *heap = owners->heap;
    uint64_t classes = heap->classes.count, cells = points->count * classes;
    *table = (struct hp_point_stats_table){0};
    if (!hp_heap_array(heap, &table->portions, cells, sizeof(struct hprof_portion)))
        return false;
    if (!hp_heap_array(heap, &table->members, cells, sizeof(struct hp_member_stats)))
        return false;
    for (unsigned i = 0; i < points->count; i++) {
        table->items[i].points = 1u << i;
        table->items[i].portions = (struct hprof_portion *)table->portions.data + i * classes;
        table->items[i].members = (struct hp_member_stats *)table->members.data + i * classes;
    }
    propagate_labels(owners, points->label, table->items);
    count_objects(owners, points, table->items);
    for (unsigned i = 0; i < points->count; i++)
        sum_up(heap, &table->items[i]);
    return true;
}

void hp_point_stats_free(struct hprof_heap *heap, struct hp_point_stats_table *table)
{
    hp_array_free(&heap->store, &table->portions);
    hp_array_free(&heap->store, &table->members);
}

void hp_point_stats_merge(const struct hprof_heap *heap, struct hp_point_stats *into,
                          struct hp_point_stats *from)
{
    for (uint32_t i = 0; i < heap->classes.count; i++) {
        struct hp_member_stats *sum = &into->members[i];
        const struct hp_member_stats *more = &from->members[i];
        into->portions[i].count += from->portions[i].count;
        into->portions[i].shallow += from->portions[i].shallow;
        sum->count += more->count;
        sum->retained += more->retained;
        sum->weak_bytes += more->weak_bytes;
        sum->weak_referent = (uint32_t)hp_max(sum->weak_referent, more->weak_referent);
    }
    into->points |= from->points;
    into->bytes += from->bytes;
    from->bytes = 0;
}
