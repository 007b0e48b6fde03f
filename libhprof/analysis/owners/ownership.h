/* Runs the stages that charge each object to an owner, for an analysis that needs their details. */
#ifndef HP_ANALYSIS_OWNERS_OWNERSHIP_H
#define HP_ANALYSIS_OWNERS_OWNERSHIP_H

#include "analysis/owners/attribution.h"
#include "analysis/owners/owner_tree.h"
#include "analysis/paths/step.h"

/* Its members point at each other, so it must not be copied. */
struct hp_ownership {
    struct hprof_heap *heap;
    struct hp_step_builder builder;
    struct hp_loader_table loaders;
    struct hp_reference_table references;
    uint8_t *roles;
    /* hp_ownership_attribute() adds these. */
    struct hp_owner_tree tree;
    struct hp_attribution attribution;
};

/* Builds the tables. A zeroed or failed ownership may be closed too. */
bool hp_ownership_open(struct hprof_heap *heap, bool no_values, struct hp_ownership *ownership);
bool hp_ownership_attribute(struct hp_ownership *ownership);
void hp_ownership_close(struct hp_ownership *ownership);

static inline struct hp_attribution_rules hp_ownership_rules(struct hp_ownership *ownership)
{
    return (struct hp_attribution_rules){&ownership->references, &ownership->builder.roots,
                                         .roles = ownership->roles};
}

#endif
