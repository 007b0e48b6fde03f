#include "analysis/paths/path.h"

#include "analysis/query.h"
#include "index/paths.h"

struct path {
    const struct hprof_heap *heap;
    uint32_t *nodes;
    uint64_t length, limit;
};

/* The first two steps and the last step of a run of one class suffice to show how it is linked. */
static bool is_omitted_from_run(const struct path *path, uint64_t at)
{
    if (path->length <= path->limit || at < 2 || at + 1 == path->length)
        return false;
    uint32_t type = hp_node_type(path->heap, path->nodes[at]);
    return type == hp_node_type(path->heap, path->nodes[at + 1]) &&
           type == hp_node_type(path->heap, path->nodes[at - 1]) &&
           type == hp_node_type(path->heap, path->nodes[at - 2]);
}

static bool visit_steps(const struct hp_step_builder *builder, const struct path *path,
                        hp_step_fn *visit, void *context)
{
    uint64_t head = path->limit / 2, tail = path->limit - head;
    uint64_t candidates = 0, seen = 0, first_unvisited = 0;
    for (uint64_t at = 0; at < path->length; at++)
        candidates += !is_omitted_from_run(path, at);
    for (uint64_t at = 0; at < path->length; at++) {
        if (is_omitted_from_run(path, at))
            continue;
        seen++;
        if (seen > head && candidates - seen >= tail)
            continue;
        struct hp_step step;
        hp_step_begin(builder, path->nodes[at], &step);
        if (!hp_step_set_source(builder, at ? path->nodes[at - 1] : 0, &step))
            return false;
        step.public.depth = at;
        step.public.skipped = at - first_unvisited;
        first_unvisited = at + 1;
        if (!visit(context, &step))
            break;
    }
    return true;
}

bool hp_visit_path(const struct hp_step_builder *builder, const struct hp_node_path *path,
                   uint64_t limit, hp_step_fn *visit, void *context)
{
    return visit_steps(builder, &(struct path){path->heap, path->nodes, path->length, limit}, visit,
                       context);
}

bool hp_node_path_via(struct hprof_heap *heap, const uint32_t *parent, uint32_t source,
                      uint32_t node, struct hp_node_path *path)
{
    *path = (struct hp_node_path){.heap = heap, .length = 1};
    for (uint32_t at = source; at; at = parent[at])
        path->length++;
    if (!hp_heap_array(heap, &path->array, path->length, sizeof node))
        return false;
    path->nodes = path->array.data;
    path->nodes[path->length - 1] = node;
    for (uint64_t at = path->length - 1; at; source = parent[source])
        path->nodes[--at] = source;
    return true;
}

void hp_node_path_free(struct hp_node_path *path)
{
    if (path->heap)
        hp_array_free(&path->heap->store, &path->array);
}

struct step_visitor {
    hprof_step_fn *visit;
    void *context;
};

static bool visit_public_step(void *context, const struct hp_step *step)
{
    const struct step_visitor *visitor = context;
    return visitor->visit(visitor->context, &step->public);
}

void hp_visit_public_path(const struct hp_step_builder *builder, const uint32_t *parent,
                          uint32_t node, uint64_t limit, hprof_step_fn *visit, void *context)
{
    struct hp_node_path path = {0};
    if (parent[node] != HP_UNREACHED && hp_node_path_to(builder->heap, parent, node, &path))
        hp_visit_path(builder, &path, limit, visit_public_step,
                      &(struct step_visitor){visit, context});
    hp_node_path_free(&path);
}

static void visit_shortest_path(struct hprof_heap *heap, const struct hp_query *query, uint64_t id,
                                hprof_step_fn *visit, void *context)
{
    uint32_t node;
    if (!hp_query_node(heap, id, &node))
        return;
    if (!hp_index_require(heap, HP_STEP_PARTS, &hp_paths_part))
        return;
    struct hp_step_builder builder;
    if (hp_step_builder_open(heap, query->no_values, &builder))
        hp_visit_public_path(&builder, hp_paths(heap)->parent, node, query->limit, visit, context);
    hp_step_builder_close(&builder);
}

enum hprof_status hprof_heap_path(struct hprof_heap *heap, uint64_t id,
                                  const struct hprof_query *given, hprof_step_fn *visit,
                                  void *context)
{
    struct hp_query query;
    if (hp_query_begin(heap, given, &query))
        visit_shortest_path(heap, &query, id, visit, context);
    return hp_query_end(heap, &query);
}
