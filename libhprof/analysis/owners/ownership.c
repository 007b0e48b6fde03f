#include "analysis/owners/ownership.h"

#include "analysis/owners/class_roles.h"
#include "index/object_graph.h"

bool hp_ownership_open(struct hprof_heap *heap, bool no_values, struct hp_ownership *ownership)
{
    *ownership = (struct hp_ownership){.heap = heap};
    if (!hp_index_require(heap, &hp_object_graph_part, HP_STEP_PARTS))
        return false;
    if (!hp_step_builder_open(heap, no_values, &ownership->builder))
        return false;
    if (!hp_loader_table_open(heap, &ownership->loaders))
        return false;
    if (!hp_reference_table_open(&ownership->builder.threads, &ownership->references))
        return false;
    ownership->roles = hp_class_roles(heap, &ownership->loaders);
    return ownership->roles;
}

bool hp_ownership_attribute(struct hp_ownership *ownership)
{
    struct hp_owner_inputs inputs = {&ownership->builder.roots, &ownership->references,
                                     &ownership->loaders};
    struct hp_owner_tree *owners = &ownership->tree;
    if (!hp_owner_tree_build(ownership->heap, &inputs, owners))
        return false;
    if (!hp_work_phase(&ownership->heap->work, "naming owners", 1))
        return false;
    struct hp_attribution_rules rules = hp_ownership_rules(ownership);
    struct hp_weighted_tree tree = {owners->owner, owners->weight, owners->order, owners->count};
    return hp_attribute(&rules, &tree, &ownership->attribution);
}

void hp_ownership_close(struct hp_ownership *ownership)
{
    if (!ownership->heap)
        return;
    hp_attribution_free(ownership->heap, &ownership->attribution);
    hp_owner_tree_free(&ownership->tree);
    free(ownership->roles);
    hp_reference_table_close(&ownership->references);
    hp_loader_table_close(&ownership->loaders);
    hp_step_builder_close(&ownership->builder);
}
