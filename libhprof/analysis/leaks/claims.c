#include "analysis/leaks/claims.h"

#include "analysis/leaks/loader_suspects.h"
#include "analysis/portions.h"
#include "base/system.h"
#include "index/paths.h"
#include "index/tree.h"
#include "model/vm_names.h"

/* A structure is like the suspect's from this share of its weight on. */
#define ALIKE_DIVISOR 20

struct claiming {
    struct hprof_heap *heap;
    struct hp_ownership *ownership;
    const struct hp_points *points;
    uint64_t min_suspect_bytes;
    hp_suspect_list *suspects;
    struct hp_holder_finder finder;
    const uint32_t *preorder;
    struct hp_array targets; /* This is the set of the current suspect's objects. */
    struct hp_array claims;  /* Each node has 1 + the index of its suspect in a uint8_t, or 0. */
    struct hprof_portion *portions;
};

static bool is_freed(const struct claiming *job, uint32_t node)
{
    return job->preorder[node] && !hp_bit(job->finder.cut.search.reached, node);
}

/* Sets the suspect's objects that are still unclaimed, and returns their bytes. */
static uint64_t mark_targets(struct claiming *job, const struct hp_suspect *suspect)
{
    const uint8_t *claims = job->claims.data, *label = job->points->label;
    uint64_t bytes = 0;
    memset(job->targets.data, 0, job->targets.bytes);
    if (suspect->kind == HPROF_SUSPECT_LOADERS)
        return hp_mark_dead_loaders(job->ownership, suspect, claims, job->targets.data);
    for (uint32_t node = 1; node < job->heap->ids.nodes; node++) {
        if (!label[node] || !(suspect->points >> (label[node] - 1) & 1) || claims[node])
            continue;
        hp_bit_set(job->targets.data, node);
        bytes += hp_shallow(job->heap, node);
    }
    return bytes;
}

static bool has_holder(const struct hp_suspect *suspect, uint32_t reference)
{
    for (size_t i = 0; i < suspect->holders.list.count; i++)
        if (suspect->holders.list.items[i].reference == reference)
            return true;
    return false;
}

/* The first part of a queue needs fewer holders cleared than the rest, but is the same leak. */
static bool is_part_of(const struct hp_suspect *earlier, const struct hp_suspect *later)
{
    const struct hp_class *element = earlier->structure.element_class;
    if (!earlier->retained || !earlier->holders.list.count || !element ||
        element != later->structure.element_class || earlier->kind == HPROF_SUSPECT_LOADERS)
        return false;
    for (size_t i = 0; i < earlier->holders.list.count; i++)
        if (!has_holder(later, earlier->holders.list.items[i].reference))
            return false;
    return true;
}

/* Drops the earlier suspects that this one includes. Returns a bit for each of their claims. */
static uint64_t absorb_parts(struct claiming *job, struct hp_suspect *suspect)
{
    uint64_t absorbed = 0;
    for (struct hp_suspect *earlier = job->suspects->items; earlier < suspect; earlier++) {
        if (!is_part_of(earlier, suspect))
            continue;
        absorbed |= 2ull << (earlier - job->suspects->items);
        if (!suspect->structure.is_collection && !earlier->structure.is_collection)
            suspect->structure.entries += earlier->structure.entries;
        earlier->retained = 0;
    }
    return absorbed;
}

/* Where the holders free less than half of the targets, those are still the suspect. */
static void claim_nodes(struct claiming *job, struct hp_suspect *suspect, bool with_targets)
{
    const struct hprof_heap *heap = job->heap;
    uint8_t *claims = job->claims.data, number = (uint8_t)(suspect - job->suspects->items + 1);
    uint64_t claimable = absorb_parts(job, suspect) | 1;
    memset(job->portions, 0, heap->classes.count * sizeof *job->portions);
    suspect->retained = 0;
    for (uint32_t node = 1; node < heap->ids.nodes; node++) {
        if (!is_freed(job, node) && !(with_targets && hp_bit(job->targets.data, node)))
            continue;
        if (!(claimable >> claims[node] & 1))
            continue;
        claims[node] = number;
        suspect->retained += hp_shallow(heap, node);
        hp_portions_add(heap, job->portions, node);
    }
}

/* Returns the bytes of the targets that are freed. */
static uint64_t add_up_freed(const struct claiming *job, struct hp_suspect *suspect)
{
    uint64_t of_targets = 0;
    for (uint32_t node = 1; node < job->heap->ids.nodes; node++) {
        if (!is_freed(job, node))
            continue;
        uint64_t bytes = hp_shallow(job->heap, node);
        suspect->frees_all += bytes;
        of_targets += hp_bit(job->targets.data, node) ? bytes : 0;
    }
    return of_targets;
}

/* The tree of owners had charged some members to other paths, so they are counted again. */
static void recount(const struct claiming *job, struct hp_suspect *suspect)
{
    const struct hp_class *cls = hp_class_of(job->heap, suspect->node);
    bool is_distinctive = !cls->public.element_type && !hp_is_of_jdk(cls->public.name);
    if (suspect->kind != HPROF_SUSPECT_OBJECT && is_distinctive)
        suspect->count = hp_max(suspect->count, job->portions[cls->index].count);
    const struct hp_class *element = suspect->structure.element_class;
    if (element)
        suspect->elements = job->portions[element->index].count;
    hp_suspect_set_contents(job->heap, suspect, job->portions);
}

/* One field may hold a like structure in each of several objects, and all of those are freed. */
static void recount_anchors(const struct claiming *job, struct hp_suspect *suspect)
{
    if (suspect->kind != HPROF_SUSPECT_OBJECT || !suspect->holders.list.count)
        return;
    struct hp_holder *holder = &suspect->holders.list.items[0];
    const struct hp_attribution *attribution = &job->ownership->attribution;
    uint64_t least = hp_anchor_of(attribution, holder->node)->weight / ALIKE_DIVISOR;
    uint32_t count = 0;
    for (size_t i = 1; i < attribution->anchors.count; i++) {
        const struct hp_anchor *anchor = &attribution->anchors.items[i];
        if (anchor->reference == holder->reference && anchor->weight >= least)
            count += is_freed(job, anchor->node);
    }
    holder->anchors = (uint32_t)hp_max(holder->anchors, count);
}

/* A holder's path follows the tree of owners unless that passes another holder. */
static bool straighten_path(struct claiming *job, struct hp_holder *holder)
{
    const uint32_t *owner = job->ownership->tree.owner;
    if (holder->path.length < 2)
        return true;
    uint32_t source = holder->path.nodes[holder->path.length - 2];
    for (uint32_t node = source; node; node = owner[node])
        if (is_freed(job, node))
            return true;
    struct hp_node_path path;
    bool ok = hp_node_path_via(job->heap, owner, source, holder->node, &path);
    hp_node_path_free(&holder->path);
    holder->path = path;
    return ok;
}

/* The typical member of a group may be one that its holders have nothing to do with. */
static void check_point(const struct claiming *job, struct hp_suspect *suspect)
{
    uint32_t point = suspect->accumulation_point;
    if (!suspect->holders.list.count || is_freed(job, point))
        return;
    const struct hp_holder *first = &suspect->holders.list.items[0];
    if (hp_anchor_of(&job->ownership->attribution, point)->reference == first->reference)
        return;
    suspect->accumulation_point = suspect->structure.node = first->node;
    suspect->structure.is_collection = false;
    suspect->structure.bound = HPROF_ABSENT;
}

/*
 * A pointer into the middle of a linked structure leaves its first node with only a part of it. The
 * object that the holder refers to retains the whole.
 */
static void widen_to_holder(const struct claiming *job, struct hp_suspect *suspect)
{
    struct hp_structure *structure = &suspect->structure;
    if (structure->is_collection || !structure->element_class || !suspect->holders.list.count)
        return;
    const struct hp_holder *holder = &suspect->holders.list.items[0];
    if (holder->anchors > 1 || !job->preorder[holder->node])
        return;
    memset(job->portions, 0, job->heap->classes.count * sizeof *job->portions);
    hp_portions_add_subtree(job->heap, job->portions, job->preorder[holder->node]);
    uint64_t entries = job->portions[structure->element_class->index].count;
    if (entries <= structure->entries)
        return;
    structure->entries = entries;
    if (suspect->kind == HPROF_SUSPECT_OBJECT)
        suspect->node = holder->node;
}

static bool claim(struct claiming *job, struct hp_suspect *suspect)
{
    bool is_loaders = suspect->kind == HPROF_SUSPECT_LOADERS;
    uint64_t target_bytes = mark_targets(job, suspect);
    if (is_loaders ? !target_bytes : target_bytes < job->min_suspect_bytes / 2) {
        suspect->retained = 0;
        return true;
    }
    struct hp_targets targets = {job->targets.data, !is_loaders, suspect->structure.element_class};
    hp_cut_reset(&job->finder.cut);
    if (!hp_find_holders(&job->finder, &targets, &suspect->holders))
        return false;
    bool frees_little = add_up_freed(job, suspect) <= target_bytes / 2;
    suspect->holders.is_complete &= !frees_little;
    claim_nodes(job, suspect, frees_little);
    recount(job, suspect);
    recount_anchors(job, suspect);
    check_point(job, suspect);
    widen_to_holder(job, suspect);
    for (size_t i = 0; i < suspect->holders.list.count; i++)
        if (!straighten_path(job, &suspect->holders.list.items[i]))
            return false;
    if (!is_loaders && suspect->retained < job->min_suspect_bytes) {
        suspect->retained = 0;
        return true;
    }
    return hp_weigh_holders(&job->finder, &suspect->holders, suspect->frees_all);
}

static int compare_turns(const void *left, const void *right)
{
    const struct hp_suspect *a = left, *b = right;
    int order = hp_order(b->kind == HPROF_SUSPECT_LOADERS, a->kind == HPROF_SUSPECT_LOADERS);
    return order ? order : hp_compare_suspects(a, b);
}

static void drop_empty(hp_suspect_list *suspects)
{
    size_t kept = 0;
    for (size_t i = 0; i < suspects->count; i++) {
        if (suspects->items[i].retained)
            suspects->items[kept++] = suspects->items[i];
        else
            hp_holders_free(&suspects->items[i].holders);
    }
    suspects->count = kept;
}

static bool claim_all(struct claiming *job)
{
    struct hprof_heap *heap = job->heap;
    job->portions = hp_calloc(heap->classes.count, sizeof *job->portions);
    if (!job->portions)
        return hp_no_memory(heap);
    if (!hp_heap_node_set(heap, &job->targets) ||
        !hp_heap_array(heap, &job->claims, heap->ids.nodes, sizeof(uint8_t)))
        return false;
    /* The tree of owners starts at classes that are only weakly reachable, so it holds more. */
    if (!hp_index_require(heap, &hp_paths_part))
        return false;
    if (!hp_holder_finder_open(&job->finder, job->ownership, hp_paths(heap)->held))
        return false;
    HP_SORT(job->suspects, compare_turns);
    for (size_t i = 0; i < job->suspects->count; i++)
        if (!claim(job, &job->suspects->items[i]))
            return false;
    drop_empty(job->suspects);
    return true;
}

_Static_assert(HP_MAX_POINTS + HP_MAX_LOADER_SUSPECTS < 64, "each claim needs a bit");

bool hp_claim_objects(struct hp_ownership *ownership, const struct hp_points *points,
                      const struct hp_leak_threshold *threshold, hp_suspect_list *suspects)
{
    if (!suspects->count)
        return true;
    struct hprof_heap *heap = ownership->heap;
    struct claiming job = {heap,     ownership,
                           points,   threshold->min_suspect_bytes,
                           suspects, .preorder = hp_tree(heap).preorder};
    bool ok = claim_all(&job);
    hp_holder_finder_close(&job.finder);
    hp_array_free(&heap->store, &job.targets);
    hp_array_free(&heap->store, &job.claims);
    free(job.portions);
    return ok;
}
