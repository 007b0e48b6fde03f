#include "analysis/holders/holders.h"

#include "analysis/portions.h"
#include "base/system.h"

/* These go with hp_targets.by_bulk. */
#define BULK_DIVISOR 4
#define ELEMENT_DIVISOR 100
/*
 * An anchor is notable from this share of the heaviest one's weight on. The lighter ones count too
 * if together they are most of the weight.
 */
#define NOTABLE_DIVISOR 20

#define MAX_HOLDERS 256
#define MAX_BULK_HOLDERS 64
/* The rounds may trace so many heaps, or so many nodes if that is more. */
#define MAX_TRACED_HEAPS 16
#define MIN_TRACED_NODES 100000000
/* Where targets survive, a search usually finds enough of them within this share of the heap. */
#define FIRST_LOOK_DIVISOR 32

/* What one reference keeps of the targets in one round. */
struct share {
    uint32_t reference, anchor, anchors, light_anchors;
    uint64_t weight, light_weight, targets;
    bool has_element;
    const char *name;
};

struct holder_search {
    struct hprof_heap *heap;
    struct hp_holder_finder *finder;
    const struct hp_targets *targets;
    struct hp_holders *holders;
    uint64_t total_weight;
};

/* The result of one round's attribution. */
struct round {
    const struct hp_attribution *attribution;
    const uint32_t *parent;
    const uint64_t *survivors; /* It is null where every reachable node counts. */
    struct share *shares;      /* These are by reference, and then sorted by weight. */
    size_t share_count;
    struct anchor_share {
        uint64_t weight;
        uint32_t targets, first_target;
        bool has_element;
    } * by_anchor;
};

/* An object without a size must be freed too, so each weighs one more than its bytes. */
HP_INLINE uint64_t weight_of(const struct hprof_heap *heap, uint32_t node)
{
    return hp_shallow(heap, node) + 1;
}

/* Adds up the targets that are in `within` and not in `except`. Either may be null. */
static uint64_t weigh_targets(const struct holder_search *job, const uint64_t *within,
                              const uint64_t *except)
{
    struct hp_node_sum sum =
        hp_sum_nodes(job->heap, (struct hp_node_subset){job->targets->nodes, within, except});
    return sum.bytes + sum.nodes;
}

static bool is_negligible(const struct holder_search *job, uint64_t weight)
{
    return !weight || (job->targets->by_bulk && weight < job->total_weight / ELEMENT_DIVISOR);
}

/* ---- Choosing the holders of one round ---- */

static void count_by_anchor(const struct holder_search *job, const struct round *round)
{
    const struct hprof_heap *heap = job->heap;
    const struct hp_node_table table = *hp_node_table(heap);
    const struct hp_node_subset set = {job->targets->nodes, .within = round->survivors};
    const struct hp_class *element = job->targets->element_class;
    for (uint64_t base = 0; base < heap->ids.nodes; base += 64) {
        for (uint64_t left = hp_subset_word(&set, base / 64); left; left &= left - 1) {
            uint32_t node = hp_lowest_bit(base, left);
            struct anchor_share *share =
                &round->by_anchor[hp_anchor_index(round->attribution, node)];
            if (HP_UNLIKELY(!share->targets++))
                share->first_target = node;
            share->weight += hp_table_size(&table, node) + 1;
            if (HP_UNLIKELY(!share->has_element))
                share->has_element = hp_class_of_type(heap, hp_table_type(&table, node)) == element;
        }
    }
}

static void count_shares(const struct holder_search *job, struct round *round)
{
    count_by_anchor(job, round);
    const struct hp_anchor *anchors = round->attribution->anchors.items;
    const struct anchor_share *parts = round->by_anchor;
    for (uint32_t i = 1; i < round->attribution->anchors.count; i++) {
        struct share *share = &round->shares[anchors[i].reference];
        share->weight += parts[i].weight;
        share->targets += parts[i].targets;
        share->has_element |= parts[i].has_element;
        if (parts[i].weight > (share->anchor ? parts[share->anchor].weight : 0))
            share->anchor = i;
    }
    for (uint32_t i = 1; i < round->attribution->anchors.count; i++) {
        struct share *share = &round->shares[anchors[i].reference];
        if (!parts[i].weight)
            continue;
        bool is_light = parts[i].weight < parts[share->anchor].weight / NOTABLE_DIVISOR;
        share->anchors++;
        share->light_anchors += is_light;
        share->light_weight += is_light ? parts[i].weight : 0;
    }
}

static int compare_shares(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    int order = hp_order(b->weight, a->weight);
    return order ? order : strcmp(a->name, b->name);
}

/* Keeps the references that hold a target and can be cleared, the heaviest first. */
static void sort_shares(const struct holder_search *job, struct round *round, size_t references)
{
    struct hp_cut *cut = &job->finder->cut;
    for (uint32_t i = 1; i < references; i++) {
        struct share share = round->shares[i];
        const struct hp_anchor *anchor = &round->attribution->anchors.items[share.anchor];
        if (!share.weight || hp_cut_is_cleared(cut, i))
            continue;
        const struct hp_named_reference *named = hp_reference(cut->references, i);
        if (!round->parent[anchor->node] && hp_as_class(job->heap, anchor->node))
            continue;
        if (share.light_weight <= share.weight / 2)
            share.anchors -= share.light_anchors;
        share.reference = i;
        share.name = named->name;
        round->shares[round->share_count++] = share;
    }
    hp_sort(round->shares, round->share_count, sizeof *round->shares, compare_shares);
}

static bool add_holder(struct holder_search *job, const struct round *round,
                       const struct share *share)
{
    struct hp_holder holder = {.reference = share->reference,
                               .node = round->attribution->anchors.items[share->anchor].node,
                               .anchors = share->anchors,
                               .targets = share->targets,
                               .frees_alone = HPROF_ABSENT};
    uint32_t end =
        job->targets->by_bulk ? holder.node : round->by_anchor[share->anchor].first_target;
    if (!HP_RESERVE(&job->holders->list, job->holders->list.count + 1))
        return hp_no_memory(job->heap);
    if (!hp_node_path_to(job->heap, round->parent, end, &holder.path))
        return false;
    job->holders->list.items[job->holders->list.count++] = holder;
    return hp_cut_clear(&job->finder->cut, holder.reference);
}

/* Small shares count too for as long as they add up to a large one. */
static bool add_holders(struct holder_search *job, const struct round *round)
{
    bool by_bulk = job->targets->by_bulk;
    uint64_t remaining = 0, bulk = job->total_weight / BULK_DIVISOR;
    for (size_t i = 0; i < round->share_count; i++)
        remaining += round->shares[i].weight;
    for (const struct share *share = round->shares; share < round->shares + round->share_count;
         share++) {
        bool keeps_elements = share->has_element && !is_negligible(job, share->weight);
        if (by_bulk && remaining < bulk && !keeps_elements)
            continue;
        if (job->holders->list.count == (by_bulk ? MAX_BULK_HOLDERS : MAX_HOLDERS)) {
            job->holders->is_complete = false;
            return true;
        }
        if (!add_holder(job, round, share))
            return false;
        remaining -= share->weight;
    }
    return true;
}

static bool choose_holders(struct holder_search *job, struct round round)
{
    size_t references = job->finder->cut.references->references.count;
    size_t anchors = round.attribution->anchors.count;
    round.shares = hp_calloc(references, sizeof *round.shares);
    round.by_anchor = hp_calloc(anchors, sizeof *round.by_anchor);
    bool ok = (round.shares && round.by_anchor) || hp_no_memory(job->heap);
    if (ok) {
        count_shares(job, &round);
        sort_shares(job, &round, references);
        ok = add_holders(job, &round);
    }
    free(round.shares);
    free(round.by_anchor);
    return ok;
}

/* ---- The rounds ---- */

/* Weighs each survivor by the targets below it, and keeps in the queue only those with any. */
static struct hp_weighted_tree weigh_survivors(const struct holder_search *job)
{
    struct hp_search *search = &job->finder->cut.search;
    struct hp_numbers weight = hp_sizes_in(job->heap, &job->finder->weights);
    uint32_t kept = search->tail;
    for (uint32_t i = search->tail - 1; i > 0; i--) {
        uint32_t node = search->queue[i];
        uint32_t upcoming = search->queue[i > HP_LOOKAHEAD ? i - HP_LOOKAHEAD : 0];
        __builtin_prefetch(&hp_node_table(job->heap)->words[upcoming]);
        __builtin_prefetch(&search->parent[upcoming]);
        hp_number_prefetch(weight, upcoming);
        if (hp_bit(job->targets->nodes, node))
            hp_number_add(weight, node, weight_of(job->heap, node));
        if (!hp_number(weight, node))
            continue;
        hp_number_add(weight, search->parent[node], hp_number(weight, node));
        search->queue[--kept] = node;
    }
    search->queue[--kept] = 0;
    return (struct hp_weighted_tree){search->parent, weight, search->queue + kept,
                                     search->tail - kept};
}

static bool attribute_survivors(struct holder_search *job)
{
    struct hp_holder_finder *finder = job->finder;
    if (!finder->weights.data && !hp_heap_sizes(job->heap, &finder->weights))
        return false;
    struct hp_weighted_tree tree = weigh_survivors(job);
    struct hp_attribution_rules rules = hp_ownership_rules(finder->ownership);
    rules.is_cleared = hp_cut_is_cleared;
    rules.context = &finder->cut;
    bool ok = hp_attribute(&rules, &tree, &finder->attribution);
    for (uint32_t i = 0; i < tree.count; i++)
        hp_number_set(tree.weight, tree.order[i], 0);
    return ok && choose_holders(job, (struct round){&finder->attribution, tree.parent,
                                                    .survivors = finder->cut.search.reached});
}

/* Resumes the search in growing steps, until it ends or has reached too many more targets. */
static bool reaches_few_targets(const struct holder_search *job, bool *answer)
{
    struct hp_cut *cut = &job->finder->cut;
    for (uint64_t step = job->heap->ids.nodes / FIRST_LOOK_DIVISOR + 1;; step *= 2) {
        uint64_t budget = step;
        if (!hp_cut_resume(cut, &budget))
            return false;
        *answer = is_negligible(job, weigh_targets(job, cut->search.reached, cut->marked.data));
        if (budget || !*answer)
            return true;
    }
}

static bool run_rounds(struct holder_search *job)
{
    struct hp_cut *cut = &job->finder->cut;
    struct hp_holders *holders = job->holders;
    uint64_t budget = hp_max((uint64_t)MAX_TRACED_HEAPS * job->heap->ids.nodes, MIN_TRACED_NODES);
    for (uint64_t traced = 0;;) {
        hp_cut_restart(cut);
        bool is_cut_off;
        if (!reaches_few_targets(job, &is_cut_off))
            return false;
        if (is_cut_off)
            return true;
        if (!hp_cut_run(cut, NULL))
            return false;
        holders->is_complete &= traced < budget;
        if (!holders->is_complete)
            return true;
        size_t known = holders->list.count;
        if (!attribute_survivors(job))
            return false;
        traced += cut->search.tail;
        if (holders->list.count == known) {
            /* A class that is a root, for one, has no holder that anyone could clear. */
            holders->is_complete &= job->targets->by_bulk;
            return true;
        }
    }
}

/* ---- Restoring holders ---- */

/* A holder that was found early is spare if a later one lies before it on all of its paths. */
static bool drop_spare_holders(struct holder_search *job)
{
    struct hp_cut *cut = &job->finder->cut;
    struct hp_holders *holders = job->holders;
    for (size_t i = holders->list.count; holders->list.count > 1 && i--;) {
        struct hp_holder *holder = &holders->list.items[i];
        hp_cut_mark(cut);
        hp_cut_set(cut, holder->reference, false);
        bool is_spare;
        if (!reaches_few_targets(job, &is_spare))
            return false;
        if (!is_spare) {
            hp_cut_rewind(cut);
            hp_cut_set(cut, holder->reference, true);
            continue;
        }
        hp_node_path_free(&holder->path);
        memmove(holder, holder + 1, (--holders->list.count - i) * sizeof *holder);
    }
    return true;
}

bool hp_find_holders(struct hp_holder_finder *finder, const struct hp_targets *targets,
                     struct hp_holders *holders)
{
    const struct hp_ownership *ownership = finder->ownership;
    *holders = (struct hp_holders){.is_complete = true};
    struct holder_search job = {ownership->heap, finder, targets, .holders = holders};
    job.total_weight = weigh_targets(&job, NULL, NULL);
    if (ownership->attribution.marks &&
        !choose_holders(&job,
                        (struct round){&ownership->attribution, .parent = ownership->tree.owner}))
        return false;
    return run_rounds(&job) && drop_spare_holders(&job);
}

void hp_holders_free(struct hp_holders *holders)
{
    for (size_t i = 0; i < holders->list.count; i++)
        hp_node_path_free(&holders->list.items[i].path);
    free(holders->list.items);
    *holders = (struct hp_holders){0};
}

bool hp_holder_finder_open(struct hp_holder_finder *finder, struct hp_ownership *ownership)
{
    *finder = (struct hp_holder_finder){.ownership = ownership};
    return hp_cut_open(&finder->cut, &ownership->references, &ownership->builder.roots);
}

void hp_holder_finder_close(struct hp_holder_finder *finder)
{
    if (!finder->ownership)
        return;
    struct hprof_heap *heap = finder->ownership->heap;
    hp_cut_close(&finder->cut);
    hp_attribution_free(heap, &finder->attribution);
    hp_array_free(&heap->store, &finder->weights);
}
