/* The dominator tree with its retained sizes, and what is derived from it. */
#include "graph/dominators.h"
#include "heap/index/need.h"
#include "heap/scan/census.h"

#define NODES_A_TASK (1 << 18)

struct scatter {
    const struct hprof_heap *heap;
    uint64_t count;
    const uint32_t *from;
    uint32_t *to;
    uint64_t *sizes; /* may be null */
};

/* Inverts a mapping in which 0 stands for none. */
static bool scatter_task(void *context, uint64_t task, unsigned worker, struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct scatter job = *(struct scatter *)context;
    for (uint64_t i = task * NODES_A_TASK; i < hp_min(job.count, (task + 1) * NODES_A_TASK); i++) {
        uint32_t at = job.from[i];
        if (!at)
            continue;
        job.to[at] = (uint32_t)i;
        if (job.sizes)
            job.sizes[at] = hp_shallow(job.heap, (uint32_t)i);
    }
    return true;
}

static bool scatter(struct hprof_heap *heap, struct scatter job)
{
    job.heap = heap;
    return hp_work_run(&heap->work, job.count / NODES_A_TASK + 1, scatter_task, &job);
}

/* Class objects of no size are not in the histogram, so they count on neither side. */
static bool note_reachability(struct hprof_heap *heap, const uint32_t *place)
{
    const struct hp_linkage *linkage = HP_COLUMN(heap, HP_LINKAGE, struct hp_linkage);
    struct hp_tree tree = hp_tree(heap);
    uint64_t objects = tree.places - 1;
    for (const struct hp_class *cls = heap->classes; cls < heap->classes + heap->class_count;
         cls++) {
        uint32_t node = cls->record && !cls->mirror_size ? hp_node(heap, cls->public.id) : 0;
        objects -= node && place[node] && hp_shape_index(heap, node) == heap->class_count;
    }
    if (!hp_make(heap, &heap->columns[HP_REACHABILITY], 1, sizeof(struct hprof_reachability)))
        return false;
    *HP_COLUMN(heap, HP_REACHABILITY, struct hprof_reachability) =
        (struct hprof_reachability){.reachable_objects = objects,
                                    .reachable_bytes = tree.retained[0],
                                    .unreachable_objects = heap->summary.objects - objects,
                                    .unreachable_bytes = heap->summary.bytes - tree.retained[0],
                                    .dangling_references = linkage->dangling_references,
                                    .dangling_roots = linkage->dangling_roots};
    return true;
}

static bool add_up_retained(struct hprof_heap *heap, struct hp_dominators *job,
                            const uint32_t *place)
{
    heap->columns[HP_DOMINATORS] = job->above;
    heap->columns[HP_RETAINED] = job->spare;
    job->above = job->spare = (struct hp_array){0};
    const uint32_t *dominator = HP_COLUMN(heap, HP_DOMINATORS, uint32_t);
    uint64_t *retained = HP_COLUMN(heap, HP_RETAINED, uint64_t);
    if (!hp_work_phase(&heap->work, "adding up retained sizes", 1) ||
        !hp_make(heap, &heap->columns[HP_NODES], job->reached, sizeof(uint32_t)) ||
        !scatter(heap, (struct scatter){.count = heap->nodes,
                                        .from = place,
                                        .to = HP_COLUMN(heap, HP_NODES, uint32_t),
                                        .sizes = retained}))
        return false;
    retained[0] = 0;
    for (uint32_t at = job->reached; --at;)
        retained[dominator[at]] += retained[at];
    return note_reachability(heap, place);
}

/* Each object has an edge to its class, so the commonest classes are hubs. */
static void hint_at_hubs(const struct hprof_heap *heap, struct hp_dominators *job)
{
    for (const struct hp_class *cls = heap->classes; cls < heap->classes + heap->class_count;
         cls++) {
        uint32_t node = cls->record ? hp_node(heap, cls->public.id) : 0;
        if (node && cls->objects > heap->nodes / HP_MAX_HUBS && job->hub_count < HP_MAX_HUBS)
            job->hubs[job->hub_count++] = node;
    }
}

bool hp_build_tree(struct hprof_heap *heap)
{
    struct hp_array arrays[3] = {0};
    struct hp_dominators job = {.store = &heap->store,
                                .work = &heap->work,
                                .prefer_strong = heap->options.edges == HPROF_EDGES_GC};
    hint_at_hubs(heap, &job);
    bool ok = hp_link_objects(heap, arrays);
    if (ok) {
        struct hp_graph graph = hp_graph_in(heap, arrays);
        ok = hp_dominators_walk(&job, &graph);
    }
    hp_array_free(&heap->store, &arrays[1]);
    hp_array_free(&heap->store, &arrays[2]);
    ok = ok && hp_dominators_solve(&job, arrays[0].data) &&
         add_up_retained(heap, &job, arrays[0].data);
    hp_array_free(&heap->store, &arrays[0]);
    hp_dominators_free(&job);
    return ok;
}

bool hp_build_places(struct hprof_heap *heap)
{
    struct hp_tree tree = hp_tree(heap);
    return hp_make(heap, &heap->columns[HP_PLACES], heap->nodes, sizeof(uint32_t)) &&
           scatter(heap, (struct scatter){.count = tree.places,
                                          .from = tree.node,
                                          .to = HP_COLUMN(heap, HP_PLACES, uint32_t)});
}

bool hp_build_subtrees(struct hprof_heap *heap)
{
    struct hp_tree tree = hp_tree(heap);
    if (!hp_work_phase(&heap->work, "ordering the tree", 1))
        return false;
    for (enum hp_column column = HP_SUBTREE_BEGIN; column <= HP_SUBTREE_ORDER; column++)
        if (!hp_make(heap, &heap->columns[column], tree.places, sizeof(uint32_t)))
            return false;
    uint32_t *begin = HP_COLUMN(heap, HP_SUBTREE_BEGIN, uint32_t);
    uint32_t *end = HP_COLUMN(heap, HP_SUBTREE_END, uint32_t);
    /* `end` first counts descendants, then marks where the next child goes. */
    for (uint32_t at = tree.places; --at;)
        end[tree.dominator[at]] += end[at] + 1;
    end[0] = 1;
    for (uint32_t at = 1; at < tree.places; at++) {
        begin[at] = end[tree.dominator[at]];
        end[tree.dominator[at]] += end[at] + 1;
        end[at] = begin[at] + 1;
    }
    return scatter(heap, (struct scatter){.count = tree.places,
                                          .from = begin,
                                          .to = HP_COLUMN(heap, HP_SUBTREE_ORDER, uint32_t)});
}
