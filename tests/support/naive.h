/* The object graph of a small model as a matrix, and answers straight from their definitions. */
#ifndef TESTS_SUPPORT_NAIVE_H
#define TESTS_SUPPORT_NAIVE_H

#include "support/model.h"

#define MOST 80 /* nodes */
#define ROOT MOST

enum strength {
    NO_EDGE,
    WEAK,
    STRONG
};

struct naive {
    char references[MOST + 1][MOST + 1]; /* of enum strength */
    char edges[MOST + 1][MOST + 1];      /* those of them that count for retention */
    bool held[MOST + 1], reachable[MOST + 1];
};

void naive_make(struct naive *graph, const struct model *model, enum hprof_edges rules);
/* Sets `freed` for each node that is no longer reached once those in `gone` are removed. */
void naive_free(const struct naive *graph, const bool gone[MOST], bool freed[MOST]);

#endif
