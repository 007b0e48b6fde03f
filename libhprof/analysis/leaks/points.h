/* A set of accumulation points, and the nodes that belong to each. */
#ifndef HP_ANALYSIS_LEAKS_POINTS_H
#define HP_ANALYSIS_LEAKS_POINTS_H

#include "model/heap.h"

/* Each point accounts for about a tenth of the heap or more, so this limit is generous. */
#define HP_MAX_POINTS 32

struct hp_point {
    uint32_t node;
    /* The weight is spread over similar roots, and `node` lies under a typical one of them. */
    bool is_root_group;
    /* The weight is spread over unlike fields, and not over elements or along a chain. */
    bool is_scattered;
};

struct hp_points {
    struct hp_point items[HP_MAX_POINTS];
    unsigned count;
    /*
     * A node's *label* is the index of its point plus 1, or 0 for none. At first only the points
     * and the members of root groups have one. point_stats.h passes them on to all that those own.
     */
    uint8_t *label;
    struct hp_array label_array;
};

/* Returns the new point's label, or 0 where none was added. */
static inline uint8_t hp_points_add(struct hp_points *points, struct hp_point point)
{
    if (points->count == HP_MAX_POINTS || (!point.is_root_group && points->label[point.node]))
        return 0;
    points->items[points->count++] = point;
    points->label[point.node] = (uint8_t)points->count;
    return points->label[point.node];
}

#endif
