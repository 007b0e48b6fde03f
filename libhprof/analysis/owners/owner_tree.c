#include "analysis/owners/owner_tree.h"

#include "graph/search.h"
#include "index/object_graph.h"
#include "index/offsets.h"
#include "index/tree.h"
#include "java/loaders.h"
#include "java/runtime_objects.h"
#include "model/class_table.h"
#include "model/edge.h"

#define PREFETCH_DISTANCE 16

struct owner_search {
    struct hprof_heap *heap;
    struct hp_owner_inputs inputs;
    struct hp_search search;
    uint32_t threads_end; /* The queue begins with the root, and then threads up to here. */
    struct hp_map program_loaders; /* This is a set of ids. See note_context_loader(). */
};

/* ---- Where the search starts ---- */

/*
 * A launcher or a server loads the program with a loader of its own, which becomes the context
 * loader of its threads. That loader is as permanent as a built-in one, unless it is a duplicate.
 */
static bool note_context_loader(struct owner_search *job, uint32_t node)
{
    struct hp_object thread;
    if (!hp_object_of(job->heap, node, &thread))
        return true;
    uint64_t id = hp_thread_context_loader(job->heap, &thread);
    const struct hp_loader *loader = hp_loader_with_id(job->inputs.loaders, id);
    if (!loader || loader->family)
        return true;
    return hp_map_put(&job->program_loaders, id, 1) || hp_no_memory(job->heap);
}

/* The root and the threads are queued but skipped, because their edges belong to later rounds. */
static bool add_threads(struct owner_search *job)
{
    const struct hp_root_table *roots = job->inputs.roots;
    hp_search_add(&job->search, 0, 0);
    for (size_t i = 0; i < roots->entries.count; i++) {
        const struct hp_root_entry *entry = &roots->entries.items[i];
        uint32_t node = hp_root_entry_target(entry);
        if (entry->root.kind != HPROF_ROOT_THREAD_OBJECT)
            continue;
        if (hp_search_add(&job->search, node, 0) && !note_context_loader(job, node))
            return false;
    }
    job->threads_end = job->search.head = job->search.tail;
    return true;
}

static bool is_never_unloaded(const struct owner_search *job, const struct hp_class *cls)
{
    uint32_t loader = hp_node(job->heap, cls->public.loader_id);
    return !loader || hp_map_get(&job->program_loaders, cls->public.loader_id) ||
           hp_is_builtin_loader(hp_class_of(job->heap, loader));
}

static void add_permanent_classes(struct owner_search *job, bool of_boot_loader)
{
    const uint32_t *preorder = hp_tree(job->heap).preorder;
    HP_FOR_EACH_CLASS (cls, job->heap) {
        if ((cls->public.loader_id == 0) != of_boot_loader)
            continue;
        uint32_t node = hp_class_node(job->heap, cls);
        if (preorder[node] && is_never_unloaded(job, cls))
            hp_search_add(&job->search, node, 0);
    }
}

/* A local hangs from the virtual root where its thread is missing, but is still short-lived. */
static bool is_global_root(const struct hp_root_entry *entry)
{
    enum hprof_root_kind kind = entry->root.kind;
    return !hp_root_entry_source(entry) && kind != HPROF_ROOT_JAVA_FRAME &&
           kind != HPROF_ROOT_JNI_LOCAL && kind != HPROF_ROOT_MONITOR_USED;
}

/* ---- The rounds ---- */

static bool search_global_roots(struct owner_search *job, bool named_only)
{
    const struct hp_root_table *roots = job->inputs.roots;
    for (size_t i = 0; i < roots->entries.count; i++) {
        const struct hp_root_entry *entry = &roots->entries.items[i];
        uint32_t node = hp_root_entry_target(entry);
        if (is_global_root(entry) && (!named_only || hp_is_named(job->heap, node)))
            hp_search_add(&job->search, node, 0);
    }
    return hp_search_strong(&job->search);
}

/* The graph mixes a thread's fields with its locals, so the fields are read from its record. */
static bool search_thread_fields(struct owner_search *job)
{
    for (uint32_t i = 1; i < job->threads_end; i++) {
        uint32_t node = job->search.queue[i];
        struct hp_object thread;
        if (!hp_object_of(job->heap, node, &thread))
            continue;
        struct hp_edge_cursor edges;
        hp_edges_begin(&edges, job->heap, &thread);
        for (struct hp_edge edge; hp_edges_next(&edges, &edge);)
            if (!edge.weak)
                hp_search_add(&job->search, hp_node(job->heap, edge.target), node);
    }
    return hp_search_strong(&job->search);
}

static bool search_frames(struct owner_search *job)
{
    const struct hp_thread_table *threads = job->inputs.threads;
    for (size_t i = threads->stack_roots.count; i--;) {
        const struct hp_stack_root *root = &threads->stack_roots.items[i];
        uint32_t thread = hp_stack_root_thread(threads, root)->node;
        bool hangs_from_thread = hp_root_between(job->inputs.roots, thread, root->node);
        hp_search_add(&job->search, root->node, hangs_from_thread ? thread : 0);
        bool completes_frame = i == 0 || root[-1].position != root->position;
        if (completes_frame && !hp_search_strong(&job->search))
            return false;
    }
    return true;
}

static bool search_remainder(struct owner_search *job, uint64_t *held)
{
    struct hp_search *search = &job->search;
    for (uint32_t i = 0; i < job->threads_end; i++) {
        uint32_t source = search->queue[i];
        for (const uint32_t *to = hp_graph_strong_targets(search->graph, source); *to; to++)
            hp_search_add(search, *to, source);
    }
    return hp_search_strong_then_weak(search, &(struct hp_weak_rules){.held_out = held});
}

static bool run_rounds(struct owner_search *job, struct hp_owner_tree *owners)
{
    struct hprof_heap *heap = job->heap;
    if (!hp_search_open(&job->search, hp_object_graph(heap), &heap->store, &heap->work))
        return false;
    job->search.parent = owners->owner;
    if (!add_threads(job))
        return false;
    /* The program's classes go first, so that they win a tie against those of the JDK. */
    add_permanent_classes(job, false);
    add_permanent_classes(job, true);
    if (!search_global_roots(job, true))
        return false;
    if (!search_thread_fields(job))
        return false;
    if (!search_global_roots(job, false))
        return false;
    if (!search_frames(job))
        return false;
    return search_remainder(job, owners->held);
}

/* ---- The tree ---- */

static bool find_owners(struct hp_owner_tree *owners, const struct hp_owner_inputs *inputs)
{
    struct owner_search job = {.heap = owners->heap, .inputs = *inputs};
    bool ok = run_rounds(&job, owners);
    /* The queue has each node after its owner, so the tree takes it over. */
    owners->order = job.search.queue;
    owners->count = job.search.tail;
    owners->storage.order = job.search.queue_array;
    job.search.queue_array = (struct hp_array){0};
    hp_search_close(&job.search);
    hp_map_free(&job.program_loaders);
    return ok;
}

static void add_up_weights(struct hp_owner_tree *owners)
{
    const uint32_t *order = owners->order, *node_words = hp_node_table(owners->heap)->words;
    uint64_t *weight = owners->weight;
    for (uint32_t i = owners->count - 1; i > 0; i--) {
        uint32_t node = order[i], owner = owners->owner[node];
        uint32_t heaviest = owners->heaviest_child[owner];
        uint32_t upcoming = order[i > PREFETCH_DISTANCE ? i - PREFETCH_DISTANCE : 0];
        __builtin_prefetch(&weight[upcoming]);
        __builtin_prefetch(&node_words[upcoming]);
        __builtin_prefetch(&owners->owner[upcoming]);
        weight[node] += hp_shallow(owners->heap, node);
        weight[owner] += weight[node];
        if (!heaviest || weight[node] >= weight[heaviest])
            owners->heaviest_child[owner] = node;
    }
}

static bool make_arrays(struct hprof_heap *heap, struct hp_owner_tree *owners)
{
    uint64_t nodes = heap->ids.nodes;
    if (!hp_heap_array(heap, &owners->storage.owner, nodes, sizeof *owners->owner))
        return false;
    if (!hp_heap_array(heap, &owners->storage.heaviest_child, nodes, sizeof(uint32_t)))
        return false;
    if (!hp_heap_array(heap, &owners->storage.weight, nodes, sizeof *owners->weight))
        return false;
    if (!hp_heap_node_set(heap, &owners->storage.held))
        return false;
    owners->owner = owners->storage.owner.data;
    owners->heaviest_child = owners->storage.heaviest_child.data;
    owners->weight = owners->storage.weight.data;
    owners->held = owners->storage.held.data;
    return true;
}

bool hp_owner_tree_build(struct hprof_heap *heap, const struct hp_owner_inputs *inputs,
                         struct hp_owner_tree *owners)
{
    *owners = (struct hp_owner_tree){.heap = heap};
    if (!hp_index_require(heap, &hp_offsets_part, &hp_preorder_part, &hp_object_graph_part))
        return false;
    if (!hp_work_phase(&heap->work, "finding owners", heap->ids.nodes))
        return false;
    if (!make_arrays(heap, owners))
        return false;
    if (!find_owners(owners, inputs))
        return false;
    add_up_weights(owners);
    return true;
}

void hp_owner_tree_free(struct hp_owner_tree *owners)
{
    if (!owners->heap)
        return;
    struct hp_store *store = &owners->heap->store;
    hp_array_free(store, &owners->storage.owner);
    hp_array_free(store, &owners->storage.weight);
    hp_array_free(store, &owners->storage.heaviest_child);
    hp_array_free(store, &owners->storage.held);
    hp_array_free(store, &owners->storage.order);
}
