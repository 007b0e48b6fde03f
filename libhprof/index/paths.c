#include "index/paths.h"

#include "graph/search.h"
#include "index/object_graph.h"

struct paths {
    struct path_columns {
        struct hp_array parent, held;
    } columns;
    struct hp_paths view;
};

static bool search_from_root(struct hp_search *search, const struct path_columns *columns)
{
    search->parent = columns->parent.data;
    memset(search->parent, 0xff, columns->parent.bytes);
    hp_search_add(search, 0, 0);
    return hp_search_strong_then_weak(search,
                                      &(struct hp_weak_rules){.held_out = columns->held.data});
}

static bool build_paths(struct hprof_heap *heap, void *self)
{
    struct path_columns *columns = &((struct paths *)self)->columns;
    if (!hp_index_require(heap, &hp_object_graph_part))
        return false;
    if (!hp_work_phase(&heap->work, "finding paths", heap->ids.nodes))
        return false;
    if (!hp_heap_node_array(heap, &columns->parent, sizeof(uint32_t)) ||
        !hp_heap_node_set(heap, &columns->held))
        return false;
    struct hp_search search;
    bool ok = hp_search_open(&search, hp_object_graph(heap), &heap->store, &heap->work) &&
              search_from_root(&search, columns);
    hp_search_close(&search);
    return ok;
}

static const void *open_paths(struct hprof_heap *heap, void *self)
{
    struct paths *paths = self;
    paths->view = (struct hp_paths){paths->columns.parent.data, paths->columns.held.data};
    return hp_index_require(heap, &hp_node_table_part) ? &paths->view : NULL;
}

const struct hp_part hp_paths_part = {.id = HP_PART_PATHS,
                                      .version = 1,
                                      .size = sizeof(struct paths),
                                      .columns = HP_COLUMNS(struct path_columns),
                                      .build = build_paths,
                                      .open = open_paths};
