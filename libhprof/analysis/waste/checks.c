#include "analysis/waste/checks.h"

#include "analysis/owners/owners.h"
#include "analysis/waste/boxes.h"
#include "analysis/waste/collections.h"
#include "analysis/waste/duplicates.h"
#include "index/offsets.h"
#include "model/pass.h"

struct checks {
    struct hp_findings *findings;
    struct hp_collection_check collections;
    struct hp_duplicate_check duplicates;
};

static bool note_object(void *context, const struct hp_object *object, unsigned worker,
                        struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct checks *checks = context;
    const struct hprof_heap *heap = checks->findings->heap;
    uint32_t node = hp_node(heap, object->id);
    if (!node || !hp_has_site(heap, node))
        return true;
    hp_note_sites(&checks->findings->sites, object, node);
    if (!hp_is_first_record(heap, object))
        return true;
    if (hp_may_be_duplicate(&checks->duplicates, object->cls))
        hp_note_duplicate(&checks->duplicates, object, node);
    else if (checks->collections.chosen[object->cls->index])
        hp_note_collection(&checks->collections, object, node);
    return true;
}

/* A node has one note, so where a corrupt class suits two checks, only one of them takes it. */
static bool read_objects(struct checks *checks)
{
    struct hp_findings *findings = checks->findings;
    struct hprof_heap *heap = findings->heap;
    bool *chosen = hp_findings_per_class(findings, sizeof *chosen);
    if (!chosen)
        return false;
    HP_FOR_EACH_CLASS (cls, heap) {
        bool may_be_duplicate = hp_may_be_duplicate(&checks->duplicates, cls);
        bool *is_collection = &checks->collections.chosen[cls->index];
        *is_collection &= !may_be_duplicate;
        chosen[cls->index] =
            may_be_duplicate || *is_collection || findings->sites.owns_fields[cls->index];
    }
    return hp_each_object(heap, "looking for waste", chosen, note_object, checks);
}

static bool run(struct checks *checks)
{
    struct hp_findings *findings = checks->findings;
    struct hprof_heap *heap = findings->heap;
    if (!hp_index_require(heap, &hp_owners_part, &hp_paths_part, &hp_offsets_part))
        return false;
    if (!hp_findings_begin(findings) || !hp_sites_begin(heap, &findings->sites))
        return false;
    if (!hp_collections_begin(findings, &checks->collections))
        return false;
    if (!hp_duplicates_begin(findings, &checks->duplicates) || !read_objects(checks))
        return false;
    hp_sites_finish(&findings->sites);
    if (!hp_check_collections(&checks->collections) || !hp_check_boxes(findings))
        return false;
    hp_collections_free(heap, &checks->collections);
    return hp_check_duplicates(&checks->duplicates);
}

bool hp_run_checks(struct hp_findings *findings)
{
    struct checks checks = {.findings = findings};
    bool ok = run(&checks);
    hp_collections_free(findings->heap, &checks.collections);
    hp_duplicates_free(findings->heap, &checks.duplicates);
    return ok;
}
