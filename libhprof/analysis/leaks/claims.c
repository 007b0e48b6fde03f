#include "analysis/leaks/claims.h"

#include "analysis/holders/weighing.h"
#include "analysis/leaks/loader_suspects.h"
#include "analysis/portions.h"
#include "base/system.h"
#include "index/tree.h"
#include "model/pass.h"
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
    struct hp_tree tree;
    struct hp_array targets; /* This is the set of the current suspect's objects. */
    struct hp_array claims[HP_MAX_POINTS + HP_MAX_LOADER_SUSPECTS]; /* Each suspect has a set. */
    struct hp_array claimed; /* This is the union of those. */
    struct hprof_portion *portions;
};

static bool is_freed(const struct claiming *job, uint32_t node)
{
    return hp_is_reachable(&job->tree, node) && !hp_bit(job->finder.cut.search.reached, node);
}

struct marking {
    const struct claiming *job;
    uint64_t labels; /* It has a bit for each label of the suspect. */
};

static void mark_labelled(void *context, uint32_t begin, uint32_t end)
{
    const struct marking marking = *(struct marking *)context;
    const uint8_t *label = marking.job->points->label;
    const uint64_t *claimed = marking.job->claimed.data;
    uint64_t *targets = marking.job->targets.data;
    for (uint64_t base = begin; base < end; base += 64) {
        uint64_t word = 0;
        for (uint64_t i = 0, count = hp_min(64, end - base); i < count; i++)
            word |= (marking.labels >> label[base + i] & 1) << i;
        targets[base / 64] = word & ~claimed[base / 64];
    }
}

/* Sets the suspect's objects that are still unclaimed, and returns their bytes. */
static uint64_t mark_targets(struct claiming *job, const struct hp_suspect *suspect)
{
    uint64_t *targets = job->targets.data;
    memset(targets, 0, job->targets.bytes);
    if (suspect->kind == HPROF_SUSPECT_LOADERS)
        return hp_mark_dead_loaders(job->ownership, suspect, job->claimed.data, targets);
    hp_each_node_range(job->heap, mark_labelled, &(struct marking){job, 2ull * suspect->points});
    return hp_sum_nodes(job->heap, (struct hp_node_subset){.nodes = targets}).bytes;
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

/* Drops the earlier suspects that this one includes, and adds what they claimed to `released`. */
static void absorb_parts(struct claiming *job, struct hp_suspect *suspect, uint64_t *released)
{
    for (struct hp_suspect *earlier = job->suspects->items; earlier < suspect; earlier++) {
        if (!is_part_of(earlier, suspect))
            continue;
        const struct hp_array *claim = &job->claims[earlier - job->suspects->items];
        for (uint64_t i = 0; i < HP_ARRAY_COUNT(*claim, uint64_t); i++)
            released[i] |= ((const uint64_t *)claim->data)[i];
        if (!suspect->structure.is_collection && !earlier->structure.is_collection)
            suspect->structure.entries += earlier->structure.entries;
        earlier->retained = 0;
    }
}

static struct hp_node_subset freed_nodes(const struct claiming *job, const uint64_t *within)
{
    return (struct hp_node_subset){job->tree.reachable, within, job->finder.cut.search.reached};
}

/* Where the holders free less than half of the targets, those are still the suspect. */
static bool claim_nodes(struct claiming *job, struct hp_suspect *suspect, bool with_targets)
{
    struct hp_array *claim = &job->claims[suspect - job->suspects->items];
    if (!hp_heap_node_set(job->heap, claim))
        return false;
    uint64_t *own = claim->data, *claimed = job->claimed.data;
    const uint64_t *targets = job->targets.data;
    const struct hp_node_subset freed = freed_nodes(job, NULL);
    absorb_parts(job, suspect, own);
    for (uint64_t i = 0; i < HP_ARRAY_COUNT(*claim, uint64_t); i++) {
        uint64_t wanted = hp_subset_word(&freed, i) | (with_targets ? targets[i] : 0);
        own[i] = wanted & (own[i] | ~claimed[i]);
        claimed[i] |= own[i];
    }
    suspect->retained =
        hp_portions_of_set(job->heap, job->portions, (struct hp_node_subset){.nodes = own});
    return true;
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
static bool widen_to_holder(const struct claiming *job, struct hp_suspect *suspect)
{
    struct hp_structure *structure = &suspect->structure;
    if (structure->is_collection || !structure->element_class || !suspect->holders.list.count)
        return true;
    const struct hp_holder *holder = &suspect->holders.list.items[0];
    if (holder->anchors > 1 || !hp_is_reachable(&job->tree, holder->node))
        return true;
    if (!hp_portions_of_subtree(job->heap, job->portions, holder->node))
        return false;
    uint64_t entries = job->portions[structure->element_class->index].count;
    if (entries <= structure->entries)
        return true;
    structure->entries = entries;
    if (suspect->kind == HPROF_SUSPECT_OBJECT)
        suspect->node = holder->node;
    return true;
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
    suspect->frees_all = hp_sum_nodes(job->heap, freed_nodes(job, NULL)).bytes;
    bool frees_little =
        hp_sum_nodes(job->heap, freed_nodes(job, targets.nodes)).bytes <= target_bytes / 2;
    suspect->holders.is_complete &= !frees_little;
    if (!claim_nodes(job, suspect, frees_little))
        return false;
    recount(job, suspect);
    recount_anchors(job, suspect);
    check_point(job, suspect);
    if (!widen_to_holder(job, suspect))
        return false;
    for (size_t i = 0; i < suspect->holders.list.count; i++)
        if (!straighten_path(job, &suspect->holders.list.items[i]))
            return false;
    if (!is_loaders && suspect->retained < job->min_suspect_bytes) {
        suspect->retained = 0;
        return true;
    }
    return hp_weigh_holders(&job->finder.cut, &suspect->holders, suspect->frees_all);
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
    if (!hp_heap_node_set(heap, &job->targets) || !hp_heap_node_set(heap, &job->claimed))
        return false;
    if (!hp_holder_finder_open(&job->finder, job->ownership))
        return false;
    HP_SORT(job->suspects, compare_turns);
    for (size_t i = 0; i < job->suspects->count; i++)
        if (!claim(job, &job->suspects->items[i]))
            return false;
    drop_empty(job->suspects);
    return true;
}

bool hp_claim_objects(struct hp_ownership *ownership, const struct hp_points *points,
                      const struct hp_leak_threshold *threshold, hp_suspect_list *suspects)
{
    if (!suspects->count)
        return true;
    struct hprof_heap *heap = ownership->heap;
    struct claiming job = {
        heap, ownership, points, threshold->min_suspect_bytes, suspects, .tree = hp_tree(heap)};
    bool ok = claim_all(&job);
    hp_holder_finder_close(&job.finder);
    hp_array_free(&heap->store, &job.targets);
    hp_array_free(&heap->store, &job.claimed);
    for (size_t i = 0; i < HP_COUNT(job.claims); i++)
        hp_array_free(&heap->store, &job.claims[i]);
    free(job.portions);
    return ok;
}
