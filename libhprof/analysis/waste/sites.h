/*
 * Finds the field that owns each object. An object's *site* is the last field on its shortest path
 * that is not inside a container. A string in a map therefore belongs to the field that holds the
 * map, because that is the code to change.
 */
#ifndef HP_ANALYSIS_WASTE_SITES_H
#define HP_ANALYSIS_WASTE_SITES_H

#include "index/paths.h"
#include "model/object.h"

struct hp_sites {
    struct hprof_heap *heap;
    bool *owns_fields;        /* It is set, by class index, for all classes but the containers. */
    struct hp_array roots;    /* This is the set of nodes that are roots. */
    uint64_t *first_of_class; /* Each class has a run of site numbers, which begins here. */
    struct hp_array by_node;  /* Its items are uint32_t. */
    struct hp_arena arena;
};

/* Needs hp_paths_part. `sites` starts out zeroed, and must be freed even where this fails. */
bool hp_sites_begin(struct hprof_heap *heap, struct hp_sites *sites);
/* Any thread may call this. It must get each reachable object whose class owns its fields. */
void hp_note_sites(const struct hp_sites *sites, const struct hp_object *object, uint32_t node);
void hp_sites_finish(const struct hp_sites *sites);
void hp_sites_free(struct hprof_heap *heap, struct hp_sites *sites);

/* Exactly the reachable nodes have a site. */
static inline bool hp_has_site(const struct hprof_heap *heap, uint32_t node)
{
    return hp_parent(heap, node) != HP_UNREACHED;
}

static inline uint32_t hp_site_of(const struct hp_sites *sites, uint32_t node)
{
    return ((const uint32_t *)sites->by_node.data)[node];
}

struct hp_site_description {
    const char *name; /* It lives as long as the sites. */
    const struct hp_class *owner;
    bool is_synthetic; /* The field is the VM's own, so no program can change it. */
};

bool hp_describe_site(struct hprof_heap *heap, struct hp_sites *sites, uint32_t site,
                      struct hp_site_description *description);

#endif
