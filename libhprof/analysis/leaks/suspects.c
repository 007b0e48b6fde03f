/* Makes suspects of piles: one object where the dominator tree agrees, and else a group. */
#include "analysis/leaks/leaks.h"
#include "analysis/portions.h"
#include "java/references.h"
#include "model/vm_names.h"

#define FURTHEST_KEEPER 8 /* steps above a pile */
#define JAR_INDEX "java.util.zip.ZipFile$Source"
#define LARGEST_HOUSEKEEPING (64 << 20)

/* Of one class in one pile. A *member* is an object that nothing else in the pile dominates. */
struct share {
    uint64_t members, retained;
    uint64_t weak_bytes; /* under referents of this class that are not held otherwise */
    uint32_t largest, referent;
};

struct tally {
    struct hprof_portion *portions; /* both by class index */
    struct share *shares;
    uint64_t bytes;
    uint32_t main_class; /* whose members retain most */
    uint32_t keeper;     /* the object that retains it, or 0 */
};

void hp_take_contents(const struct hprof_heap *heap, struct hprof_portion *portions,
                      struct hp_suspect *suspect)
{
    suspect->content_count = hp_min(hp_portions_sort(heap, portions), HP_MAX_CONTENTS);
    memcpy(suspect->contents, portions, suspect->content_count * sizeof *portions);
}

void hp_add_subtree(const struct hp_leaks *leaks, uint32_t place, struct hprof_portion *portions)
{
    const struct hp_tree *tree = &leaks->tree;
    for (uint32_t at = tree->begin[place]; at < tree->end[place]; at++)
        hp_portions_add(leaks->heap, portions, tree->node[tree->order[at]]);
}

static void spread_labels(struct hp_leaks *leaks, struct tally *tallies)
{
    for (uint32_t i = 1; i < leaks->reached; i++) {
        uint32_t node = leaks->order[i], owner = leaks->owner[node];
        if (!leaks->pile_of[node])
            leaks->pile_of[node] = leaks->pile_of[owner];
        if (!leaks->pile_of[node] || hp_bit(leaks->held, node) || !hp_bit(leaks->held, owner))
            continue;
        struct share *share =
            &tallies[leaks->pile_of[node] - 1].shares[hp_class_of(leaks->heap, node)->index];
        share->weak_bytes += leaks->weight[node];
        share->referent = node;
    }
}

static void add_up_piles(const struct hp_leaks *leaks, struct tally *tallies)
{
    const struct hp_tree tree = leaks->tree;
    for (uint32_t place = 1; place < tree.count; place++) {
        uint32_t node = tree.node[place], label = leaks->pile_of[node];
        if (!label)
            continue;
        struct tally *its = &tallies[label - 1];
        const struct hp_pile *pile = &leaks->piles[label - 1];
        uint32_t above = tree.node[tree.idom[place]], top = pile->of_roots ? 0 : pile->node;
        hp_portions_add(leaks->heap, its->portions, node);
        its->bytes += hp_shallow(leaks->heap, node);
        if ((leaks->pile_of[above] == label && above != top) ||
            (node == top && leaks->heaviest[node]))
            continue;
        struct share *share = &its->shares[hp_class_of(leaks->heap, node)->index];
        share->retained += tree.retained[place];
        if (!share->members++ || tree.retained[place] > hp_retained_by(leaks, share->largest))
            share->largest = node;
    }
}

/* The pile's own node, or one shortly above it, that retains about as much as is in it. */
static uint32_t find_keeper(const struct hp_leaks *leaks, const struct hp_pile *pile,
                            uint64_t bytes)
{
    uint32_t node = pile->of_roots ? 0 : pile->node;
    for (unsigned i = 0; node && i < FURTHEST_KEEPER; i++, node = leaks->owner[node]) {
        uint64_t retained = hp_retained_by(leaks, node);
        if (retained > bytes + bytes / 2 || (i && hp_as_class(leaks->heap, node)))
            break;
        if (retained >= bytes - bytes / 3)
            return node;
    }
    return 0;
}

static void merge(const struct hprof_heap *heap, struct tally *into, struct tally *from)
{
    for (uint32_t i = 0; i < heap->classes.count; i++) {
        into->portions[i].count += from->portions[i].count;
        into->portions[i].shallow += from->portions[i].shallow;
        into->shares[i].members += from->shares[i].members;
        into->shares[i].retained += from->shares[i].retained;
        into->shares[i].weak_bytes += from->shares[i].weak_bytes;
        into->shares[i].referent =
            (uint32_t)hp_max(into->shares[i].referent, from->shares[i].referent);
    }
    into->bytes += from->bytes;
    from->bytes = 0;
}

/* A list that is entered at both ends, or objects that two maps share, make two piles of one leak.
 */
static void merge_twins(const struct hp_leaks *leaks, struct tally *tallies)
{
    for (struct tally *a = tallies; a < tallies + leaks->pile_count; a++)
        for (struct tally *b = tallies; b < a && a->bytes; b++)
            if (b->bytes && a->keeper == b->keeper && (a->keeper || a->main_class == b->main_class))
                merge(leaks->heap, a->bytes > b->bytes ? a : b, a->bytes > b->bytes ? b : a);
}

static void note_weakness(const struct hp_leaks *leaks, const struct tally *its,
                          struct hp_suspect *suspect)
{
    const struct share *most = its->shares;
    for (uint32_t i = 0; i < leaks->heap->classes.count; i++) {
        suspect->weak_bytes += its->shares[i].weak_bytes;
        most = its->shares[i].weak_bytes > most->weak_bytes ? &its->shares[i] : most;
    }
    uint32_t referent = most->referent;
    if (!hp_bit(leaks->held, suspect->pile)) {
        suspect->weak_bytes = suspect->retained;
        for (referent = suspect->pile; !hp_bit(leaks->held, leaks->owner[referent]);)
            referent = leaks->owner[referent];
    }
    if (referent) {
        suspect->referent = hp_class_of(leaks->heap, referent);
        suspect->reference = hp_class_of(leaks->heap, leaks->owner[referent]);
    }
}

/*
 * The JDK's caches of its own data must weigh more to be suspects. Those that are soft, and its
 * index of the jars on the class path, can be most of a small heap.
 */
static bool is_housekeeping(const struct hp_leaks *leaks, const struct tally *its,
                            const struct hp_suspect *suspect)
{
    const struct hprof_heap *heap = leaks->heap;
    uint32_t root = suspect->pile;
    while (leaks->owner[root])
        root = leaks->owner[root];
    const struct hp_class *cls = hp_as_class(heap, root);
    if (!cls || suspect->retained >= LARGEST_HOUSEKEEPING || !hp_is_of_jdk(cls->public.name))
        return false;
    for (uint32_t i = 0; i < heap->classes.count; i++)
        if (its->portions[i].count && !hp_is_of_jdk(heap->classes.items[i].public.name) &&
            !heap->classes.items[i].public.element_type)
            return false;
    return suspect->retained < hp_raised_bar(leaks, 3) || !strcmp(cls->public.name, JAR_INDEX) ||
           (suspect->weak_bytes > suspect->retained / 2 &&
            strcmp(hp_weakness(suspect->reference), "final") != 0);
}

static bool add_suspect(struct hp_leaks *leaks, const struct hp_pile *pile, struct tally *its)
{
    const struct share *members = &its->shares[its->main_class];
    struct hp_suspect suspect = {HPROF_SUSPECT_GROUP, members->largest, pile->node,
                                 members->members, .retained = its->bytes};
    if (its->keeper) {
        suspect = (struct hp_suspect){HPROF_SUSPECT_OBJECT, its->keeper, pile->node, 1,
                                      .retained = hp_retained_by(leaks, its->keeper)};
        memset(its->portions, 0, leaks->heap->classes.count * sizeof *its->portions);
        hp_add_subtree(leaks, leaks->tree.preorder[its->keeper], its->portions);
    } else if (!suspect.node ||
               (members->retained < leaks->bar && its->bytes < hp_raised_bar(leaks, 3))) {
        return true; /* a mixture that is shared with others merely has its nearest owner here */
    }
    note_weakness(leaks, its, &suspect);
    if (suspect.retained < leaks->bar || is_housekeeping(leaks, its, &suspect))
        return true;
    hp_take_contents(leaks->heap, its->portions, &suspect);
    return HP_PUSH(&leaks->suspects, suspect) || hp_no_memory(leaks->heap);
}

static bool judge_piles(struct hp_leaks *leaks, struct tally *tallies)
{
    spread_labels(leaks, tallies);
    add_up_piles(leaks, tallies);
    for (unsigned i = 0; i < leaks->pile_count; i++) {
        struct tally *its = &tallies[i];
        its->keeper = find_keeper(leaks, &leaks->piles[i], its->bytes);
        for (uint32_t index = 0; index < leaks->heap->classes.count; index++)
            if (its->shares[index].retained > its->shares[its->main_class].retained)
                its->main_class = index;
    }
    merge_twins(leaks, tallies);
    for (unsigned i = 0; i < leaks->pile_count; i++)
        if (tallies[i].bytes && !add_suspect(leaks, &leaks->piles[i], &tallies[i]))
            return false;
    return true;
}

bool hp_suspect_piles(struct hp_leaks *leaks)
{
    struct hprof_heap *heap = leaks->heap;
    struct hp_array all = {0}, portions = {0}, shares = {0};
    uint64_t classes = heap->classes.count;
    if (!leaks->pile_count)
        return true;
    bool ok =
        hp_work_phase(&heap->work, "weighing suspects", 1) &&
        hp_heap_array(heap, &all, leaks->pile_count, sizeof(struct tally)) &&
        hp_heap_array(heap, &portions, leaks->pile_count * classes, sizeof(struct hprof_portion)) &&
        hp_heap_array(heap, &shares, leaks->pile_count * classes, sizeof(struct share));
    struct tally *tallies = all.data;
    for (unsigned i = 0; ok && i < leaks->pile_count; i++) {
        tallies[i].portions = (struct hprof_portion *)portions.data + i * classes;
        tallies[i].shares = (struct share *)shares.data + i * classes;
    }
    ok = ok && judge_piles(leaks, tallies);
    hp_array_free(&heap->store, &all);
    hp_array_free(&heap->store, &portions);
    hp_array_free(&heap->store, &shares);
    return ok;
}
