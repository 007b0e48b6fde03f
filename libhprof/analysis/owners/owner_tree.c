#include "analysis/owners/owner_tree.h"

#include "graph/forest.h"
#include "graph/search.h"
#include "index/object_graph.h"
#include "index/offsets.h"
#include "index/root_edges.h"
#include "index/tree.h"
#include "java/loaders.h"
#include "java/runtime_objects.h"
#include "model/class_table.h"
#include "model/roots.h"

/* The rounds in which the roots start the search. */
enum round {
    ROUND_THREADS,
    ROUND_PROGRAM_CLASSES,
    ROUND_BOOT_CLASSES,
    ROUND_NAMED_ROOTS,
    ROUND_GLOBAL_ROOTS,
    ROUND_FRAMES,
};

/* A node to start from. Its members are the sort key, and only the last depends on an address. */
struct start {
    enum round round;
    uint32_t height; /* A frame has so many frames below it. */
    const char *name, *class_name;
    uint64_t retained;
    uint32_t node, parent;
};

struct owner_search {
    struct hprof_heap *heap;
    struct hp_owner_inputs inputs;
    struct hp_search search;
    HP_BACKED_LIST(struct start) starts;
    size_t next_start;
    HP_LIST(uint32_t) tops; /* These are the starts that no other node owns. */
    uint32_t threads_end;   /* The queue begins with the root, and then threads up to here. */
    uint32_t classes_end;   /* The classes and the named roots follow them, up to here. */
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

static bool add_start(struct owner_search *job, struct start start)
{
    struct hp_tree tree = hp_tree(job->heap);
    start.class_name = hp_class_of(job->heap, start.node)->public.name;
    start.retained = hp_retained_size(&tree, start.node);
    return HP_BACKED_PUSH(hp_heap_backing(job->heap), &job->starts, start);
}

static uint32_t frame_height(const struct owner_search *job, const struct hprof_root *root)
{
    const struct hp_thread_table *threads = job->inputs.references->threads;
    const struct hp_thread *thread = hp_thread_by_serial(threads, root->thread_serial);
    uint32_t depth = thread ? hp_trace_depth(&threads->records, thread->trace) : 0;
    return hp_root_has_frame(root->kind) && root->frame < depth ? depth - root->frame : 0;
}

static bool list_root(struct owner_search *job, const struct hp_root_entry *entry)
{
    const struct hprof_root *root = &entry->root;
    uint32_t reference = hp_reference_of_root(job->inputs.references, root);
    if (!reference)
        return false;
    struct start start = {.round = ROUND_GLOBAL_ROOTS,
                          .name = hp_reference(job->inputs.references, reference)->name,
                          .node = hp_root_entry_target(entry),
                          .parent = hp_root_entry_source(entry)};
    if (root->kind == HPROF_ROOT_THREAD_OBJECT) {
        start.round = ROUND_THREADS;
        if (!note_context_loader(job, start.node))
            return false;
    } else if (hp_root_is_on_stack(root->kind) || root->kind == HPROF_ROOT_MONITOR_USED) {
        start.round = ROUND_FRAMES;
        start.height = root->kind == HPROF_ROOT_MONITOR_USED ? UINT32_MAX : frame_height(job, root);
    } else if (hp_is_named(job->heap, start.node)) {
        start.round = ROUND_NAMED_ROOTS;
    }
    return add_start(job, start);
}

static bool has_builtin_loader(const struct hprof_heap *heap, const struct hp_class *cls)
{
    uint32_t node = hp_node(heap, cls->public.loader_id);
    return !node || hp_is_builtin_loader(hp_class_of(heap, node));
}

static bool is_never_unloaded(const struct owner_search *job, const struct hp_class *cls)
{
    if (has_builtin_loader(job->heap, cls))
        return true;
    const struct hp_loader *loader = hp_loader_with_id(job->inputs.loaders, cls->public.loader_id);
    if (loader && loader->state != HPROF_LOADER_UNKNOWN)
        return loader->state == HPROF_LOADER_LIVE;
    return hp_map_get(&job->program_loaders, cls->public.loader_id);
}

static int compare_starts(const void *left, const void *right)
{
    const struct start *a = left, *b = right;
    int order = hp_order(a->round, b->round);
    order = order ? order : hp_order(a->height, b->height);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : strcmp(a->class_name, b->class_name);
    order = order ? order : hp_order(b->retained, a->retained);
    order = order ? order : hp_order(a->node, b->node);
    return order ? order : hp_order(a->parent, b->parent);
}

static bool list_starts(struct owner_search *job)
{
    const struct hp_root_table *roots = job->inputs.roots;
    for (size_t i = 0; i < roots->entries.count; i++)
        if (!list_root(job, &roots->entries.items[i]))
            return false;
    const struct hp_tree tree = hp_tree(job->heap);
    HP_FOR_EACH_CLASS (cls, job->heap) {
        struct start start = {cls->public.loader_id ? ROUND_PROGRAM_CLASSES : ROUND_BOOT_CLASSES,
                              .name = cls->public.name, .node = hp_class_node(job->heap, cls)};
        if (hp_is_reachable(&tree, start.node) && is_never_unloaded(job, cls) &&
            !add_start(job, start))
            return false;
    }
    HP_SORT(&job->starts, compare_starts);
    return true;
}

/* ---- The rounds ---- */

/* `tops` has room for every start and every target of the virtual root. */
static void queue_node(struct owner_search *job, uint32_t node, uint32_t parent)
{
    if (hp_search_add(&job->search, node, parent) && !parent)
        job->tops.items[job->tops.count++] = node;
}

/* Queues the starts up to those of one round and height. */
static void queue_starts(struct owner_search *job, enum round round, uint32_t height)
{
    for (; job->next_start < job->starts.count; job->next_start++) {
        const struct start *start = &job->starts.items[job->next_start];
        if (start->round > round || start->height > height)
            return;
        queue_node(job, start->node, start->parent);
    }
}

static void queue_targets(struct owner_search *job, uint32_t source)
{
    for (const uint32_t *to = hp_graph_strong_targets(job->search.graph, source); *to; to++)
        queue_node(job, *to, source);
}

static void queue_statics(struct owner_search *job, uint32_t node)
{
    struct hp_object cls;
    if (!hp_object_of(job->heap, node, &cls))
        return;
    struct hp_edge_cursor edges;
    hp_edges_begin(&edges, job->heap, &cls);
    for (struct hp_edge edge; hp_edges_next(&edges, &edge);)
        if (edge.kind == HPROF_VIA_STATIC)
            hp_search_add(&job->search, hp_node(job->heap, edge.target), node);
}

static bool search_statics(struct owner_search *job)
{
    queue_starts(job, ROUND_NAMED_ROOTS, 0);
    job->classes_end = job->search.head = job->search.tail;
    for (uint32_t i = job->threads_end; i < job->classes_end; i++) {
        uint32_t node = job->search.queue[i];
        const struct hp_class *cls = hp_as_class(job->heap, node);
        if (cls && !has_builtin_loader(job->heap, cls))
            queue_statics(job, node);
        else
            queue_targets(job, node);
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
        for (struct hp_edge edge; hp_edges_next(&edges, &edge);) {
            uint32_t target = hp_node(job->heap, edge.target);
            bool is_in_graph =
                edge.kind != HPROF_VIA_CLASS || !hp_has_root_edge(job->heap, 0, target);
            if (!edge.weak && is_in_graph)
                hp_search_add(&job->search, target, node);
        }
    }
    return hp_search_strong(&job->search);
}

static bool search_frames(struct owner_search *job)
{
    while (job->next_start < job->starts.count) {
        queue_starts(job, ROUND_FRAMES, job->starts.items[job->next_start].height);
        if (!hp_search_strong(&job->search))
            return false;
    }
    return true;
}

static bool search_remainder(struct owner_search *job, uint64_t *held)
{
    struct hp_search *search = &job->search;
    for (uint32_t i = 0; i < job->classes_end; i++)
        queue_targets(job, search->queue[i]);
    return hp_search_strong_then_weak(search, &(struct hp_weak_rules){.held_out = held});
}

static bool run_rounds(struct owner_search *job, struct hp_owner_tree *owners)
{
    struct hprof_heap *heap = job->heap;
    if (!hp_search_open(&job->search, hp_object_graph(heap), &heap->store, &heap->work))
        return false;
    hp_array_populate(&job->search.queue_array, &heap->work);
    job->search.parent = owners->owner;
    if (!list_starts(job))
        return false;
    size_t max_tops = job->starts.count + 1;
    for (const uint32_t *to = hp_graph_targets(job->search.graph, 0); *to; to++)
        max_tops++;
    if (!HP_RESERVE(&job->tops, max_tops))
        return hp_no_memory(heap);
    /* The root and the threads are queued but skipped, as their edges belong to later rounds. */
    queue_node(job, 0, 0);
    queue_starts(job, ROUND_THREADS, 0);
    job->threads_end = job->search.head = job->search.tail;
    if (!search_statics(job) || !search_thread_fields(job))
        return false;
    queue_starts(job, ROUND_GLOBAL_ROOTS, 0);
    if (!hp_search_strong(&job->search))
        return false;
    if (!search_frames(job))
        return false;
    return search_remainder(job, owners->held);
}

/* ---- The tree ---- */

/* This replaces the order of the search, in which each pass would miss the cache at every node. */
static void put_in_order(struct owner_search *job, const uint32_t *owner)
{
    struct hp_search *search = &job->search;
    for (size_t i = 0; i < job->tops.count; i++)
        hp_bit_clear(search->reached, search->queue[i] = job->tops.items[i]);
    hp_order_top_down(owner, search->graph->nodes, search->reached,
                      search->queue + job->tops.count);
}

static bool find_owners(struct hp_owner_tree *owners, const struct hp_owner_inputs *inputs)
{
    struct owner_search job = {.heap = owners->heap, .inputs = *inputs};
    bool ok = run_rounds(&job, owners);
    if (ok)
        put_in_order(&job, owners->owner);
    owners->order = job.search.queue;
    owners->count = job.search.tail;
    owners->storage.order = job.search.queue_array;
    job.search.queue_array = (struct hp_array){0};
    hp_search_close(&job.search);
    hp_map_free(&job.program_loaders);
    hp_array_free(&job.heap->store, &job.starts.memory);
    free(job.tops.items);
    return ok;
}

static void add_up_weights(const struct hp_owner_tree *owners)
{
    const struct hp_owner_tree tree = *owners;
    const struct hp_node_table table = *hp_node_table(tree.heap);
    for (uint32_t i = tree.count - 1; i > 0; i--) {
        uint32_t node = tree.order[i];
        uint64_t weight = hp_weight(&tree, node) + hp_table_size(&table, node);
        hp_number_set(tree.weight, node, weight);
        hp_number_add(tree.weight, tree.owner[node], weight);
    }
}

uint32_t hp_heaviest_child(const struct hp_owner_tree *owners, uint32_t node)
{
    uint32_t heaviest = 0;
    for (const uint32_t *to = hp_graph_targets(hp_object_graph(owners->heap), node); *to; to++)
        if (owners->owner[*to] == node &&
            (!heaviest || hp_weight(owners, *to) > hp_weight(owners, heaviest)))
            heaviest = *to;
    return heaviest;
}

static bool make_arrays(struct hprof_heap *heap, struct hp_owner_tree *owners)
{
    if (!hp_heap_node_array(heap, &owners->storage.owner, sizeof *owners->owner))
        return false;
    if (!hp_heap_sizes(heap, &owners->storage.weight))
        return false;
    if (!hp_heap_node_set(heap, &owners->storage.held))
        return false;
    owners->owner = owners->storage.owner.data;
    owners->weight = hp_sizes_in(heap, &owners->storage.weight);
    owners->held = owners->storage.held.data;
    return true;
}

bool hp_owner_tree_build(struct hprof_heap *heap, const struct hp_owner_inputs *inputs,
                         struct hp_owner_tree *owners)
{
    *owners = (struct hp_owner_tree){.heap = heap};
    if (!hp_index_require(heap, &hp_offsets_part, &hp_dominators_part, &hp_object_graph_part))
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

void hp_owner_tree_drop_weights(struct hp_owner_tree *owners)
{
    struct hp_store *store = &owners->heap->store;
    hp_array_free(store, &owners->storage.weight);
    hp_array_free(store, &owners->storage.order);
    owners->weight.data = NULL;
    owners->order = NULL;
}

void hp_owner_tree_free(struct hp_owner_tree *owners)
{
    if (!owners->heap)
        return;
    hp_owner_tree_drop_weights(owners);
    hp_array_free(&owners->heap->store, &owners->storage.owner);
    hp_array_free(&owners->heap->store, &owners->storage.held);
}
