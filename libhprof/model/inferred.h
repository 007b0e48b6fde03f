/* The edges that stand for fields that the dump lacks. index/inferred_edges.h finds them. */
#ifndef HP_MODEL_INFERRED_H
#define HP_MODEL_INFERRED_H

#include <stddef.h>
#include <stdint.h>

/* What an inferred edge leads to. */
enum hp_inference {
    HP_INFERRED_REFLECTION_DATA,
    HP_INFERRED_GENERIC_INFO,
    HP_INFERRED_CLASS_VALUE,
};

struct hp_inferred_edge {
    uint64_t source, target; /* These are ids. */
    uint64_t inference;      /* This is an enum hp_inference, widened to leave no padding. */
};

/* These are sorted by source. */
struct hp_inferred_edges {
    const struct hp_inferred_edge *items;
    size_t count;
};

#endif
