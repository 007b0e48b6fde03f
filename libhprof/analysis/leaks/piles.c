/*
 * Follows the weight down the tree of owners, to where it spreads out: over the elements of an
 * array, along a chain, or over many small things. A node is *heavy* where it reaches the bar.
 */
#include "analysis/leaks/leaks.h"
#include "base/system.h"
#include "java/collection.h"

#include <math.h>

#define LONGEST_PERIOD 4  /* of a chain whose links are several objects each */
#define LEAST_LINKS 3     /* that make a chain */
#define LEAST_NESTINGS 16 /* likewise, of containers, which nest in ordinary data too */
#define BYSTANDER 20      /* a thread so many times lighter than a typical one is not in its band */

struct branch {
    uint32_t node;
    uint32_t unchained; /* no chain begins on the heaviest way down to this node; or 0 */
};

struct descent {
    struct hp_leaks *leaks;
    struct branch stack[HP_MAX_PILES];
    unsigned height;
};

static uint8_t add_pile(struct hp_leaks *leaks, uint32_t node, bool of_roots)
{
    if ((!of_roots && leaks->pile_of[node]) || leaks->pile_count == HP_MAX_PILES)
        return 0;
    leaks->piles[leaks->pile_count++] = (struct hp_pile){node, of_roots};
    return leaks->pile_of[node] = (uint8_t)leaks->pile_count;
}

/* An edge may be listed twice. Heavy branches are disjoint, so they always fit. */
static bool push(struct descent *job, uint32_t node, uint32_t unchained)
{
    for (unsigned i = 0; i < job->height; i++)
        if (job->stack[i].node == node)
            return false;
    if (job->height < HP_MAX_PILES)
        job->stack[job->height++] = (struct branch){node, unchained};
    return true;
}

static bool holds_elements(const struct hp_class *cls)
{
    return hp_is_container(cls) || hp_is_collection(cls);
}

/* A loader's classes are unlike one another, and no pile however many they are. */
static bool is_listed_class(const struct hp_leaks *leaks, uint32_t node)
{
    const struct hp_class *cls = hp_as_class(leaks->heap, node);
    return cls && leaks->owner[hp_node(leaks->heap, cls->public.loader_id)] != node;
}

static bool is_namespace(const struct hp_leaks *leaks, uint32_t node)
{
    const struct hprof_heap *heap = leaks->heap;
    struct hp_object owner;
    struct hp_edge via;
    return hp_class_of(heap, node)->extras && hp_object_of(heap, leaks->owner[node], &owner) &&
           hp_find_edge(heap, &owner, hp_id(heap, node), &via) && via.field &&
           hp_is_namespace_field(via.field->public.name);
}

/* Whether the node's class recurs on the heaviest way down, losing weight as it goes. */
static bool starts_chain(const struct hp_leaks *leaks, struct branch *branch)
{
    const struct hprof_heap *heap = leaks->heap;
    const uint64_t *weight = leaks->weight;
    uint32_t node = branch->node, last = node, shape = hp_node_type(heap, node), links = 0;
    if (branch->unchained == node)
        branch->unchained = 0;
    if (branch->unchained || shape == heap->classes.count)
        return false;
    uint32_t least = holds_elements(hp_class_of(heap, node)) ? LEAST_NESTINGS : LEAST_LINKS;
    for (uint32_t at = node, gap = 0, next; gap++ < LONGEST_PERIOD; at = next) {
        if (!(next = leaks->heaviest[at]) || weight[next] < weight[at] / 3)
            break;
        if (hp_node_type(heap, next) != shape)
            continue;
        if (++links >= least && weight[next] < weight[node] / 10 * 7)
            return true;
        last = next;
        gap = 0;
    }
    branch->unchained = links >= least ? last : 0;
    return false;
}

/* A collection says more than its first node; otherwise the field that leads to that node does. */
static uint32_t head_of_chain(const struct hp_leaks *leaks, uint32_t node)
{
    uint32_t owner = leaks->owner[node];
    const struct hp_class *cls = owner ? hp_class_of(leaks->heap, owner) : NULL;
    return cls && !hp_is_container(cls) && hp_is_collection(cls) ? owner : node;
}

/* Whether the node's parts are alike, and none is half of it; or it is a collection with two ends.
 */
static bool is_crowd(const struct hp_leaks *leaks, uint32_t node)
{
    const struct hprof_heap *heap = leaks->heap;
    const struct hp_class *cls = hp_class_of(heap, node);
    uint32_t top = leaks->heaviest[node];
    if (!top || leaks->weight[top] > leaks->weight[node] - leaks->weight[node] / 10)
        return false;
    if (!hp_is_container(cls) && hp_is_collection(cls))
        return true;
    return leaks->weight[top] <= leaks->weight[node] / 2 && !is_listed_class(leaks, top) &&
           (hp_node_type(heap, top) == hp_node_type(heap, node) || hp_is_container(cls)) &&
           !is_namespace(leaks, node);
}

static void examine(struct descent *job, struct branch branch)
{
    struct hp_leaks *leaks = job->leaks;
    uint32_t node = branch.node;
    uint64_t rest = leaks->weight[node];
    if (starts_chain(leaks, &branch)) {
        add_pile(leaks, head_of_chain(leaks, node), false);
        return;
    }
    if (!is_crowd(leaks, node)) {
        for (const uint32_t *edge = hp_graph_targets(&leaks->graph, node); *edge; edge++) {
            uint32_t child = *edge,
                     unchained = child == leaks->heaviest[node] ? branch.unchained : 0;
            if (leaks->owner[child] == node &&
                (leaks->weight[child] >= leaks->bar ? push(job, child, unchained)
                                                    : is_listed_class(leaks, child)))
                rest -= hp_min(rest, leaks->weight[child]);
        }
    }
    if (rest >= leaks->bar)
        add_pile(leaks, node, false);
}

/* ---- At the top ---- */

struct members {
    uint64_t weight;
    double squares; /* of their weights */
    uint32_t heaviest;
};

/* The roots of one class, or all threads. */
struct band {
    struct members all, light; /* where one root is half of all, only the light ones are a band */
    uint32_t typical;
    uint8_t pile;
};

/* Classes and named roots each stand for themselves. */
static struct band *band_of(const struct hp_leaks *leaks, struct band *bands, uint32_t node)
{
    const struct hprof_heap *heap = leaks->heap;
    if (hp_node_type(heap, node) == heap->classes.count || hp_is_named(heap, node))
        return NULL;
    return &bands[hp_map_get(&leaks->steps.threads.by_node, node) ? heap->classes.count
                                                                  : hp_node_type(heap, node)];
}

static void enlist(const struct hp_leaks *leaks, struct members *members, uint32_t node)
{
    uint64_t weight = leaks->weight[node];
    members->weight += weight;
    members->squares += (double)weight * (double)weight;
    if (!members->heaviest || weight > leaks->weight[members->heaviest])
        members->heaviest = node;
}

static const struct members *members_of(const struct hp_leaks *leaks, const struct band *band)
{
    return leaks->weight[band->all.heaviest] > band->all.weight / 2 ? &band->light : &band->all;
}

static bool is_member(const struct hp_leaks *leaks, const struct band *band, uint32_t node)
{
    uint32_t heaviest = band ? members_of(leaks, band)->heaviest : 0;
    return heaviest && leaks->weight[node] <= leaks->weight[heaviest];
}

/* How far a member's weight is from that of the member in which the average byte lies. */
static double oddity(const struct hp_leaks *leaks, const struct band *band, uint32_t node)
{
    const struct members *members = members_of(leaks, band);
    return fabs((double)leaks->weight[node] - members->squares / (double)members->weight);
}

/* Where the weight of one member of a band lies. */
static uint32_t bottom_of(const struct hp_leaks *leaks, uint32_t node)
{
    for (struct branch branch = {node, 0};; branch.node = leaks->heaviest[branch.node]) {
        uint32_t top = leaks->heaviest[branch.node];
        if (starts_chain(leaks, &branch))
            return head_of_chain(leaks, branch.node);
        if (!top || leaks->weight[top] <= leaks->weight[branch.node] / 2)
            return branch.node;
    }
}

/* A runtime roots many unrelated objects of common classes, so other bands must weigh more. */
static void judge_band(struct hp_leaks *leaks, struct band *band, bool of_threads)
{
    /* Where a container is lost, its elements are all that is left of a leak. */
    bool telling = of_threads || leaks->heap->summary.roots_inferred;
    if (members_of(leaks, band)->weight >= hp_raised_bar(leaks, telling ? 1 : 2))
        band->pile = add_pile(leaks, bottom_of(leaks, band->typical), true);
}

static void examine_roots(struct descent *job, struct band *bands, const uint32_t *roots,
                          size_t count)
{
    struct hp_leaks *leaks = job->leaks;
    uint32_t threads = leaks->heap->classes.count;
    struct band *band;
    for (size_t i = 0; i < count; i++) {
        if (!(band = band_of(leaks, bands, roots[i])))
            continue;
        enlist(leaks, &band->all, roots[i]);
        if (leaks->weight[roots[i]] < leaks->bar)
            enlist(leaks, &band->light, roots[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (is_member(leaks, band = band_of(leaks, bands, roots[i]), roots[i]) &&
            (!band->typical || oddity(leaks, band, roots[i]) < oddity(leaks, band, band->typical)))
            band->typical = roots[i];
    for (uint32_t i = 0; i <= threads; i++)
        judge_band(leaks, &bands[i], i == threads);
    for (size_t i = 0; i < count; i++) {
        uint64_t weight = leaks->weight[roots[i]];
        if (!is_member(leaks, band = band_of(leaks, bands, roots[i]), roots[i]) || !band->pile) {
            if (weight >= leaks->bar)
                push(job, roots[i], 0);
        } else if (band != &bands[threads] || weight >= leaks->weight[band->typical] / BYSTANDER) {
            leaks->pile_of[roots[i]] = band->pile;
        }
    }
}

bool hp_find_piles(struct hp_leaks *leaks)
{
    struct hprof_heap *heap = leaks->heap;
    struct descent job = {.leaks = leaks};
    struct hp_array bands = {0}, roots = {0};
    bool ok = hp_heap_array(heap, &bands, heap->classes.count + 1ull, sizeof(struct band)) &&
              hp_heap_array(heap, &roots, leaks->reached, sizeof(uint32_t));
    if (ok) {
        size_t count = 0;
        for (uint32_t node = 1; node < heap->ids.nodes; node++)
            if (!leaks->owner[node] && leaks->weight[node])
                ((uint32_t *)roots.data)[count++] = node;
        examine_roots(&job, bands.data, roots.data, count);
    }
    while (job.height)
        examine(&job, job.stack[--job.height]);
    hp_array_free(&heap->store, &bands);
    hp_array_free(&heap->store, &roots);
    return ok;
}
