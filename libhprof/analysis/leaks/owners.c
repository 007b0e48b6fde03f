/*
 * Gives each reachable object an owner, by a breadth-first search in rounds. What lasts longest
 * claims first: statics and named roots, the fields of threads, other roots, frames from the
 * outermost in, and last of all weak references.
 */
#include "analysis/leaks/leaks.h"
#include "base/system.h"
#include "graph/search.h"
#include "model/class_table.h"

#define AHEAD 16

struct claiming {
    struct hp_leaks *leaks;
    struct hp_search search;
    struct hp_map lasting; /* the ids of loaders that live as long as the program */
};

/* ---- Classes ---- */

static bool is_built_in(const struct hp_class *cls)
{
    static const char *const names[] = {"com.sun.tools.javac.launcher.Main$MemoryClassLoader",
                                        "com.sun.tools.javac.launcher.MemoryClassLoader",
                                        "jdk.internal.loader.BuiltinClassLoader",
                                        "sun.misc.Launcher$AppClassLoader",
                                        "sun.misc.Launcher$ExtClassLoader",
                                        "dalvik.system.PathClassLoader"};
    for (size_t i = 0; i < HP_COUNT(names); i++)
        if (hp_class_ancestor(cls, names[i]))
            return true;
    return false;
}

/* A launcher or a server loads the program with a loader of its own, in which its threads run. */
static bool note_context_loader(struct claiming *job, uint32_t thread)
{
    const struct hp_leaks *leaks = job->leaks;
    struct hp_object object;
    uint64_t id = 0;
    if (hp_object_of(leaks->heap, thread, &object))
        hp_object_field(leaks->heap, &object, "contextClassLoader", &id);
    uint64_t known = hp_map_get(&leaks->loader_of, id);
    return !known || leaks->loaders.items[known - 1].family || hp_map_put(&job->lasting, id, 1) ||
           hp_no_memory(leaks->heap);
}

static bool lasts(const struct claiming *job, const struct hp_class *cls)
{
    const struct hprof_heap *heap = job->leaks->heap;
    uint32_t loader = hp_node(heap, cls->public.loader_id);
    return !loader || hp_map_get(&job->lasting, cls->public.loader_id) ||
           is_built_in(hp_class_of(heap, loader));
}

static void add_classes(struct claiming *job, bool of_boot_loader)
{
    const struct hprof_heap *heap = job->leaks->heap;
    HP_FOR_EACH_CLASS (cls, heap) {
        uint32_t node = hp_class_node(heap, cls);
        if (job->leaks->tree.preorder[node] && !cls->public.loader_id == of_boot_loader &&
            lasts(job, cls))
            hp_search_add(&job->search, node, 0);
    }
}

/* ---- The rounds ---- */

/* Threads are queued but passed over, since their edges include their frames. */
static bool add_threads(struct claiming *job)
{
    const struct hp_steps *steps = &job->leaks->steps;
    hp_search_add(&job->search, 0, 0);
    for (size_t i = 0; i < steps->holds.count; i++) {
        uint32_t node = (uint32_t)(steps->holds.items[i].edge >> 32);
        if (steps->holds.items[i].root.kind == HPROF_ROOT_THREAD_OBJECT &&
            hp_search_add(&job->search, node, 0) && !note_context_loader(job, node))
            return false;
    }
    job->search.head = job->search.tail;
    return true;
}

static bool claim_by_globals(struct claiming *job, bool named_only)
{
    const struct hp_steps *steps = &job->leaks->steps;
    for (size_t i = 0; i < steps->holds.count; i++) {
        const struct hp_hold *hold = &steps->holds.items[i];
        uint32_t node = (uint32_t)(hold->edge >> 32);
        if (!(uint32_t)hold->edge && hold->root.kind != HPROF_ROOT_JAVA_FRAME &&
            hold->root.kind != HPROF_ROOT_MONITOR_USED && hold->root.kind != HPROF_ROOT_JNI_LOCAL &&
            (!named_only || hp_is_named(steps->heap, node)))
            hp_search_add(&job->search, node, 0);
    }
    return hp_search_strong(&job->search);
}

static void add_fields(struct claiming *job, uint32_t thread)
{
    const struct hprof_heap *heap = job->leaks->heap;
    struct hp_object object;
    if (!hp_object_of(heap, thread, &object))
        return;
    struct hp_edge_cursor edges;
    hp_edges_begin(&edges, heap, &object);
    for (struct hp_edge edge; hp_edges_next(&edges, &edge);)
        if (!edge.weak)
            hp_search_add(&job->search, hp_node(heap, edge.target), thread);
}

static bool claim_by_thread_fields(struct claiming *job, uint32_t threads_end)
{
    for (uint32_t i = 1; i < threads_end; i++)
        add_fields(job, job->search.queue[i]);
    return hp_search_strong(&job->search);
}

static bool claim_by_frames(struct claiming *job)
{
    const struct hp_threads *threads = &job->leaks->steps.threads;
    for (size_t i = threads->roots.count; i--;) {
        const struct hp_stack_root *root = &threads->roots.items[i];
        uint32_t thread = threads->list.items[root->position >> 32].node;
        hp_search_add(&job->search, root->node,
                      hp_root_of(&job->leaks->steps, root->node, thread) ? thread : 0);
        if ((!i || root[-1].position != root->position) && !hp_search_strong(&job->search))
            return false;
    }
    return true;
}

static bool claim_the_rest(struct claiming *job, uint32_t threads_end)
{
    struct hp_search *search = &job->search;
    for (uint32_t i = 0; i < threads_end; i++)
        for (const uint32_t *target = hp_graph_strong_targets(search->graph, search->queue[i]);
             *target; target++)
            hp_search_add(search, *target, search->queue[i]);
    return hp_search_strong_then_weak(search,
                                      &(struct hp_weak_rules){.held_out = job->leaks->held});
}

static bool claim(struct claiming *job)
{
    if (!add_threads(job))
        return false;
    uint32_t threads_end = job->search.tail;
    add_classes(job, false);
    add_classes(job, true);
    return claim_by_globals(job, true) && claim_by_thread_fields(job, threads_end) &&
           claim_by_globals(job, false) && claim_by_frames(job) && claim_the_rest(job, threads_end);
}

static void weigh(struct hp_leaks *leaks)
{
    const uint32_t *order = leaks->order, *shapes = hp_node_table(leaks->heap)->words;
    uint64_t *weight = leaks->weight;
    for (uint32_t i = leaks->reached; --i;) {
        uint32_t node = order[i], owner = leaks->owner[node], rival = leaks->heaviest[owner];
        uint32_t later = order[i > AHEAD ? i - AHEAD : 0];
        __builtin_prefetch(&weight[later]);
        __builtin_prefetch(&shapes[later]);
        __builtin_prefetch(&leaks->owner[later]);
        weight[node] += hp_shallow(leaks->heap, node);
        weight[owner] += weight[node];
        if (!rival || weight[node] >= weight[rival])
            leaks->heaviest[owner] = node;
    }
}

bool hp_find_owners(struct hp_leaks *leaks)
{
    struct hprof_heap *heap = leaks->heap;
    struct hp_array *arrays = leaks->arrays, reached = {0};
    if (!hp_work_phase(&heap->work, "finding owners", heap->ids.nodes) ||
        !hp_heap_array(heap, &arrays[0], heap->ids.nodes, sizeof *leaks->owner) ||
        !hp_heap_array(heap, &arrays[1], heap->ids.nodes, sizeof *leaks->order) ||
        !hp_heap_array(heap, &arrays[2], heap->ids.nodes, sizeof *leaks->heaviest) ||
        !hp_heap_array(heap, &arrays[3], heap->ids.nodes, sizeof *leaks->weight) ||
        !hp_heap_array(heap, &arrays[4], hp_bits_bytes(heap->ids.nodes), 1) ||
        !hp_heap_array(heap, &arrays[5], heap->ids.nodes, sizeof *leaks->pile_of) ||
        !hp_heap_array(heap, &reached, hp_bits_bytes(heap->ids.nodes), 1))
        return false;
    leaks->owner = arrays[0].data;
    leaks->order = arrays[1].data;
    leaks->heaviest = arrays[2].data;
    leaks->weight = arrays[3].data;
    leaks->held = arrays[4].data;
    leaks->pile_of = arrays[5].data;
    struct claiming job = {leaks, .search = {&leaks->graph, &heap->work, reached.data, leaks->order,
                                             .parent = leaks->owner}};
    bool ok = claim(&job);
    hp_array_free(&heap->store, &reached);
    hp_map_free(&job.lasting);
    leaks->reached = job.search.tail;
    if (ok)
        weigh(leaks);
    return ok;
}
