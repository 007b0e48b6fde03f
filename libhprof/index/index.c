#include "heap/index/need.h"

#include "heap/index/largest.h"
#include "heap/scan/census.h"

static bool build_edges(struct hprof_heap *heap)
{
    return hp_link_objects(heap, &heap->columns[HP_EDGE_FIRST]);
}

/* Each part comes after those that it rests on. */
static const struct part {
    enum hp_part bit;
    enum hp_column first, last;
    bool (*build)(struct hprof_heap *heap);
    unsigned with;      /* parts that its users need too */
    unsigned made_from; /* and further ones that are needed, or wanted, where it is built */
} parts[] = {
    {HP_PART_CENSUS, HP_CENSUS, HP_ID_RANKS, hp_take_census, 0, 0},
    {HP_PART_OFFSETS, HP_OFFSETS, HP_OFFSETS, hp_build_offsets, 0, 0},
    {HP_PART_TREE, HP_REACHABILITY, HP_RETAINED, hp_build_tree, HP_PART_SHAPES, HP_PART_LARGEST},
    {HP_PART_LARGEST, HP_LARGEST, HP_LARGEST, hp_build_largest, 0, HP_PART_TREE},
    {HP_PART_PLACES, HP_PLACES, HP_PLACES, hp_build_places, HP_PART_TREE, HP_PART_TREE},
    {HP_PART_SUBTREES, HP_SUBTREE_BEGIN, HP_SUBTREE_ORDER, hp_build_subtrees, HP_PART_TREE,
     HP_PART_TREE},
    {HP_PART_EDGES, HP_EDGE_FIRST, HP_EDGE_WEAK, build_edges, HP_PART_SHAPES, 0},
    {HP_PART_PARENTS, HP_PARENTS, HP_HELD, hp_build_parents, HP_PART_SHAPES, HP_PART_EDGES},
};
static const struct part shapes = {HP_PART_SHAPES, HP_SHAPES, HP_LINKAGE, NULL, 0, 0};

static void drop(struct hprof_heap *heap, const struct part *part)
{
    for (enum hp_column column = part->first; column <= part->last; column++)
        hp_array_free(&heap->store, &heap->columns[column]);
}

/* Whether the part is at hand, if need be from the saved index. */
static bool fetch(struct hprof_heap *heap, const struct part *part)
{
    if (heap->parts & part->bit)
        return true;
    for (enum hp_column column = part->first; column <= part->last; column++) {
        if (!hp_index_take(&heap->index, column, &heap->work, &heap->columns[column])) {
            drop(heap, part);
            return false;
        }
    }
    heap->parts |= part->bit;
    return true;
}

static bool build(struct hprof_heap *heap, const struct part *part)
{
    if (!part->build(heap)) {
        drop(heap, part);
        return false;
    }
    heap->parts |= part->bit;
    /* The census alone is quick enough to take again, and not worth a file unless there is one. */
    heap->unsaved |= part->bit != HP_PART_CENSUS || heap->index.bytes;
    return true;
}

/* Shapes fall out of linking, so where nothing else has linked the objects, edges are built. */
static bool provide_shapes(struct hprof_heap *heap)
{
    if (!fetch(heap, &shapes)) {
        struct hp_array graph[3] = {0};
        bool ok = hp_link_objects(heap, graph);
        for (size_t i = 0; i < HP_COUNT(graph); i++)
            hp_array_free(&heap->store, &graph[i]);
        if (!ok)
            return false;
        heap->unsaved = true;
    }
    heap->summary.roots_inferred = HP_COLUMN(heap, HP_LINKAGE, struct hp_linkage)->roots_inferred;
    return true;
}

bool hp_need(struct hprof_heap *heap, unsigned needed)
{
    bool had_census = heap->parts & HP_PART_CENSUS;
    for (size_t i = HP_COUNT(parts); i--;)
        if (needed & parts[i].bit)
            needed |= parts[i].with | (fetch(heap, &parts[i]) ? 0 : parts[i].made_from);
    if (needed & HP_PART_SHAPES)
        fetch(heap, &shapes);
    for (size_t i = 0; i < HP_COUNT(parts); i++)
        if (needed & ~heap->parts & parts[i].bit && !build(heap, &parts[i]))
            return false;
    return (had_census || hp_open_census(heap)) &&
           (!(needed & HP_PART_SHAPES) || provide_shapes(heap));
}

struct hp_graph hp_graph_in(const struct hprof_heap *heap, const struct hp_array arrays[3])
{
    return (struct hp_graph){.nodes = heap->nodes,
                             .shift = ((uint32_t *)arrays[0].data)[heap->nodes],
                             .words = arrays[1].bytes / sizeof(uint32_t),
                             .first = arrays[0].data,
                             .pool = arrays[1].data,
                             .weak = arrays[2].data};
}

struct hp_graph hp_edges(const struct hprof_heap *heap)
{
    return hp_graph_in(heap, &heap->columns[HP_EDGE_FIRST]);
}

struct hp_tree hp_tree(const struct hprof_heap *heap)
{
    return (struct hp_tree){.places = (uint32_t)HP_LENGTH(heap, HP_NODES, uint32_t),
                            .node = HP_COLUMN(heap, HP_NODES, uint32_t),
                            .dominator = HP_COLUMN(heap, HP_DOMINATORS, uint32_t),
                            .retained = HP_COLUMN(heap, HP_RETAINED, uint64_t),
                            .place = HP_COLUMN(heap, HP_PLACES, uint32_t),
                            .begin = HP_COLUMN(heap, HP_SUBTREE_BEGIN, uint32_t),
                            .end = HP_COLUMN(heap, HP_SUBTREE_END, uint32_t),
                            .order = HP_COLUMN(heap, HP_SUBTREE_ORDER, uint32_t)};
}

static bool note_offset(void *context, const struct hp_object *object, unsigned worker,
                        struct hprof_error *error)
{
    (void)worker, (void)error;
    struct hprof_heap *heap = context;
    uint64_t *offset = HP_COLUMN(heap, HP_OFFSETS, uint64_t) + hp_ids_find(&heap->ids, object->id);
    if (!heap->has_duplicates || !*offset)
        *offset = object->offset;
    return true;
}

bool hp_build_offsets(struct hprof_heap *heap)
{
    return hp_make(heap, &heap->columns[HP_OFFSETS], heap->nodes, sizeof(uint64_t)) &&
           hp_each_object(heap, "locating objects", NULL, note_offset, heap);
}
