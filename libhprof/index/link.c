/* The second pass over the objects: it turns references into edges, and notes classes and sizes. */
#include "base/system.h"
#include "graph/pool.h"
#include "heap/index/need.h"
#include "heap/index/plan.h"

#define LONG_ARRAY 256

struct linking {
    struct hprof_heap *heap;
    struct hp_root_edges roots;
    struct hp_plans plans;
    struct hp_pool pool;
    struct hp_array shapes, holders; /* the latter is the set of threads that hold roots */
    uint32_t *first;
    uint64_t *weak;
    struct linker *linkers;
};

/* One thread's. */
struct linker {
    struct linking *job;
    struct hprof_error *error;
    struct hp_pool_room room;
    uint64_t dangling;
    HP_LIST(struct hp_large_size) large;
    char apart[64];
};

static bool fail_changed(struct linker *linker, const uint8_t *at)
{
    unsigned long long offset = (uint64_t)(at - linker->job->heap->bytes);
    return hp_fail_at(linker->error, HPROF_ERROR_CORRUPT, offset,
                      "the file changed near offset %llu while it was read; try again when "
                      "nothing writes to it",
                      offset);
}

HP_INLINE uint32_t *put_edge(struct linker *linker, const struct hp_ids *ids, uint32_t *out,
                             uint64_t id)
{
    if (!id)
        return out;
    uint32_t node = hp_ids_find(ids, id);
    if (HP_LIKELY(node))
        *out++ = node;
    else
        linker->dangling++;
    return out;
}

HP_INLINE uint32_t *put_edges(struct linker *linker, const struct hp_ids *ids, uint32_t *out,
                              const uint8_t *data, uint64_t count, unsigned step, unsigned id_size)
{
    for (; count; count--, data += step * id_size)
        out = put_edge(linker, ids, out, hp_load_id(data, id_size));
    return out;
}

HP_INLINE void end_list(struct linker *linker, uint32_t node, uint32_t *begin, uint32_t *out,
                        const struct hp_plan *plan)
{
    struct linking *job = linker->job;
    *out = plan->class_node;
    job->first[node] =
        out == begin ? plan->bare_list
                     : hp_pool_end(&job->pool, &linker->room, begin, out + (plan->class_node != 0));
}

/* ---- Any object, the slow way ---- */

static uint32_t *put_class_edges(struct linker *linker, const struct hp_class *cls, uint32_t *out)
{
    const struct hprof_heap *heap = linker->job->heap;
    struct hprof_record record;
    hp_class_record(heap, cls, &record);
    out = put_edge(linker, &heap->ids, out, record.as.class_dump.super_id);
    out = put_edge(linker, &heap->ids, out, record.as.class_dump.loader_id);
    if (heap->options.edges == HPROF_EDGES_GC) {
        out = put_edge(linker, &heap->ids, out, record.as.class_dump.signers_id);
        out = put_edge(linker, &heap->ids, out, record.as.class_dump.domain_id);
    }
    for (struct hprof_member member; hprof_members_next(&record.as.class_dump.statics, &member);)
        if (member.type == HPROF_TYPE_OBJECT)
            out = put_edge(linker, &heap->ids, out, member.value);
    return out;
}

static uint32_t *put_instance_edges(struct linker *linker, const struct hp_object *object,
                                    uint32_t node, uint32_t *out)
{
    const struct hprof_heap *heap = linker->job->heap;
    const struct hp_plan *plan = &linker->job->plans.by_index[object->cls->index];
    const struct hp_tail_data *tails = object->extras.tails;
    const struct hp_ids *ids = &heap->ids;
    unsigned id_size = heap->id_size;
    if ((uint64_t)plan->referent + id_size <= object->count) {
        uint32_t *begin = out;
        out = put_edges(linker, ids, out, object->data + plan->referent, 1, 1, id_size);
        if (out > begin)
            hp_bit_set_shared(linker->job->weak, node);
    }
    for (uint32_t i = 0; i < plan->count && plan->offsets[i] + id_size <= object->count; i++)
        out = put_edges(linker, ids, out, object->data + plan->offsets[i], 1, 1, id_size);
    for (unsigned tail = HP_EXTRA_ITEMS; tail <= HP_EXTRA_ENTRIES; tail++)
        out = put_edges(linker, ids, out, tails[tail].data, tails[tail].count, 1, id_size);
    if (tails[HP_EXTRA_ATTRIBUTES].count)
        out = put_edges(linker, ids, out, tails[HP_EXTRA_ATTRIBUTES].data + id_size,
                        tails[HP_EXTRA_ATTRIBUTES].count / 2, 2, id_size);
    return out;
}

/* At most so many, without the edge to its class and those of roots. */
static uint64_t count_edges(const struct linking *job, const struct hp_object *object)
{
    const struct hprof_heap *heap = job->heap;
    const struct hp_plan *plan = &job->plans.by_index[object->cls->index];
    uint64_t count = 0;
    if (object->as_class) {
        struct hprof_record record;
        hp_class_record(heap, object->as_class, &record);
        count = record.as.class_dump.statics.count + 4;
    } else if (!object->cls->public.element_type) {
        count = hp_min(plan->count + (plan->referent != HP_NO_REFERENT),
                       object->count / heap->id_size) +
                hp_tail_references(&object->extras);
    } else if (object->cls->public.element_type == HPROF_TYPE_OBJECT) {
        for (uint64_t i = 0; i < object->count; i++)
            count += hp_load_id(object->data + i * heap->id_size, heap->id_size) != 0;
    }
    return count;
}

static bool note_shape(struct linker *linker, const struct hp_object *object, uint32_t node)
{
    const struct hprof_heap *heap = linker->job->heap;
    uint32_t index = object->as_class ? heap->class_count : object->cls->index;
    uint64_t size = hp_object_size(heap, object);
    ((uint32_t *)linker->job->shapes.data)[node] =
        (index + 1) << heap->size_bits | (uint32_t)hp_min(size, hp_large_mark(heap));
    return size < hp_large_mark(heap) ||
           HP_PUSH(&linker->large, (struct hp_large_size){node, size}) ||
           hp_fail_memory(linker->error);
}

static bool link_object(struct linker *linker, const struct hp_object *object)
{
    struct linking *job = linker->job;
    const struct hprof_heap *heap = job->heap;
    uint32_t node = hp_ids_find(&heap->ids, object->id);
    if (heap->has_duplicates && ((uint32_t *)job->shapes.data)[node])
        return true;
    bool holds = hp_bit(job->holders.data, node);
    size_t held = holds ? hp_root_edge_index(&job->roots, node, 0) : 0;
    size_t held_end = holds ? hp_root_edge_index(&job->roots, node + 1ull, 0) : 0;
    uint64_t edges = count_edges(job, object) + (held_end - held) + 1;
    uint32_t *begin = hp_pool_begin(&job->pool, &linker->room, edges), *out = begin;
    if (!node || !begin)
        return fail_changed(linker, heap->bytes + object->offset);
    if (object->as_class)
        out = put_class_edges(linker, object->as_class, out);
    else if (!object->cls->public.element_type)
        out = put_instance_edges(linker, object, node, out);
    else if (object->cls->public.element_type == HPROF_TYPE_OBJECT)
        out = put_edges(linker, &heap->ids, out, object->data, object->count, 1, heap->id_size);
    for (; held < held_end; held++)
        *out++ = (uint32_t)job->roots.list.items[held];
    end_list(linker, node, begin, out, &job->plans.by_index[object->cls->index]);
    return note_shape(linker, object, node);
}

/* Returns the length of the sub-record with its helper arrays, or 0 on failure. */
static uint64_t link_slowly(struct linker *linker, const uint8_t *at, uint64_t room)
{
    const struct hprof_heap *heap = linker->job->heap;
    struct hp_object object;
    bool is_object = hp_object_within(heap, at, room, &object);
    return !is_object || link_object(linker, &object) ? object.length : 0;
}

/* ---- Ordinary instances and short arrays, the fast way ---- */

/* The plan for the sub-record, if it is an ordinary object; then also its shape and edges. */
HP_INLINE const struct hp_plan *find_plan(const struct linking *job, const uint8_t *at,
                                          uint32_t *shape, uint32_t *edges, unsigned id_size)
{
    const struct hprof_heap *heap = job->heap;
    const struct hp_plan *plan;
    if (*at == HP_SUB_INSTANCE) {
        plan = hp_map_pointer(&job->plans.instances,
                              hp_load_id(at + HP_INSTANCE_CLASS(id_size), id_size));
        if (HP_UNLIKELY(!plan || hp_load32(at + HP_INSTANCE_LENGTH(id_size)) != plan->usual))
            return NULL;
        *shape = plan->shape;
        *edges = plan->count;
        return plan;
    }
    if (!hp_tag_is_array(*at))
        return NULL;
    const uint8_t *key = at + HP_ARRAY_CLASS(id_size);
    uint32_t length = hp_load32(at + HP_ARRAY_LENGTH(id_size));
    bool has_edges = *at == HP_SUB_OBJECT_ARRAY;
    const struct hp_class *cls = has_edges ? NULL : heap->class_of_primitives[*key];
    plan = has_edges ? hp_map_pointer(&job->plans.arrays, hp_load_id(key, id_size))
           : cls     ? &job->plans.by_index[cls->index]
                     : NULL;
    uint64_t size = hp_layout_array_size(&heap->vm, has_edges ? HPROF_TYPE_OBJECT : *key, length);
    *edges = has_edges ? length : 0;
    if (!plan || size >= hp_large_mark(heap) || *edges >= LONG_ARRAY)
        return NULL;
    *shape = plan->shape | (uint32_t)size;
    return plan;
}

HP_INLINE bool link_run(struct linker *linker, const uint8_t *at, const uint8_t *end,
                        unsigned id_size)
{
    struct linking *job = linker->job;
    const struct hp_ids ids = job->heap->ids;
    const bool all_slowly = job->heap->has_duplicates;
    for (uint64_t length; at < end; at += length) {
        uint64_t room = (uint64_t)(end - at);
        HP_PREFETCH_SCAN(at);
        if (HP_UNLIKELY((length = hp_subrecord_length(at, room, id_size)) > room))
            break;
        uint32_t shape = 0, edges = 0;
        const struct hp_plan *plan = find_plan(job, at, &shape, &edges, id_size);
        uint32_t node = plan ? hp_ids_find(&ids, hp_load_id(at + 1, id_size)) : 0;
        if (HP_UNLIKELY(!node || all_slowly || hp_bit(job->holders.data, node))) {
            if (!(length = link_slowly(linker, at, room)))
                return false;
            continue;
        }
        ((uint32_t *)job->shapes.data)[node] = shape;
        uint32_t *begin = hp_pool_begin(&job->pool, &linker->room, edges + 1ull), *out = begin;
        if (HP_UNLIKELY(!begin))
            return fail_changed(linker, at);
        const uint8_t *data = at + HP_INSTANCE_DATA(id_size); /* and an object array's */
        if (*at == HP_SUB_INSTANCE)
            for (uint32_t i = 0; i < edges; i++)
                out = put_edge(linker, &ids, out, hp_load_id(data + plan->offsets[i], id_size));
        else
            out = put_edges(linker, &ids, out, data, edges, 1, id_size);
        end_list(linker, node, begin, out, plan);
    }
    return true;
}

HP_TUNED static bool link_run_tuned(struct linker *linker, const uint8_t *at, const uint8_t *end)
{
    return link_run(linker, at, end, 8);
}

static bool link_task(void *context, const uint8_t *at, const uint8_t *end, unsigned worker,
                      struct hprof_error *error)
{
    struct linking *job = context;
    struct linker *linker = &job->linkers[worker];
    linker->error = error;
    return job->heap->id_size == 8 && HP_CAN_RUN_TUNED
               ? link_run_tuned(linker, at, end)
               : link_run(linker, at, end, job->heap->id_size);
}

/* ---- The whole job ---- */

static void write_bare_lists(struct linking *job)
{
    for (uint32_t i = 0; i < job->heap->class_count; i++) {
        struct hp_plan *plan = &job->plans.by_index[i];
        if (plan->class_node) {
            uint32_t *list = hp_pool_take(&job->pool, 1);
            *list = plan->class_node;
            plan->bare_list = hp_pool_end(&job->pool, &(struct hp_pool_room){0}, list, list + 1);
        }
    }
}

static bool prepare(struct linking *job, struct hp_array arrays[3])
{
    struct hprof_heap *heap = job->heap;
    uint64_t nodes = heap->nodes;
    if (!hp_list_root_edges(heap, &job->roots) || !hp_plans_make(heap, &job->roots, &job->plans))
        return false;
    hp_pool_plan(&job->pool, nodes + heap->class_count,
                 job->plans.edges + heap->class_count + (hp_may_lack_roots(heap) ? nodes : 0),
                 heap->work.threads, heap->least_edge_shift);
    if (!hp_make(heap, &job->shapes, nodes, sizeof(uint32_t)) ||
        !hp_make(heap, &job->holders, hp_bits_bytes(nodes), 1) ||
        !hp_make(heap, &arrays[0], nodes + 1, sizeof(uint32_t)) ||
        !hp_make(heap, &arrays[2], hp_bits_bytes(nodes), 1) ||
        !hp_make(heap, &arrays[1], job->pool.capacity, sizeof(uint32_t)))
        return false;
    job->first = arrays[0].data;
    job->first[nodes] = job->pool.shift;
    job->pool.words = arrays[1].data;
    job->weak = arrays[2].data;
    write_bare_lists(job);
    for (size_t i = hp_root_edge_index(&job->roots, 1, 0); i < job->roots.list.count; i++)
        hp_bit_set(job->holders.data, job->roots.list.items[i] >> 32);
    for (unsigned i = 0; i < heap->work.threads; i++)
        job->linkers[i].job = job;
    return true;
}

/* The root's list comes last in the pool, which ends with it. */
static bool link_root(struct linking *job, struct hp_array arrays[3])
{
    struct hprof_heap *heap = job->heap;
    size_t count = hp_root_edge_index(&job->roots, 1, 0);
    uint32_t *begin = hp_pool_take(&job->pool, count + (hp_may_lack_roots(heap) ? heap->nodes : 0));
    if (!begin)
        return fail_changed(&(struct linker){job, .error = &heap->error}, heap->bytes);
    uint32_t *end = begin;
    for (size_t i = 0; i < count; i++)
        *end++ = (uint32_t)job->roots.list.items[i];
    job->first[0] = hp_pool_end(&job->pool, &(struct hp_pool_room){0}, begin, end);
    struct hp_graph graph = hp_graph_in(heap, arrays);
    if (hp_may_lack_roots(heap) && !hp_infer_roots(heap, &graph, &end))
        return false;
    hp_array_trim(&heap->store, &arrays[1], (uint64_t)(end + 1 - job->pool.words) * sizeof *end);
    return true;
}

static bool keep_shapes(struct linking *job)
{
    struct hprof_heap *heap = job->heap;
    HP_LIST(struct hp_large_size) large = {0};
    struct hp_linkage linkage = {.dangling_roots = job->roots.dangling};
    bool ok = true;
    for (struct linker *linker = job->linkers; linker < job->linkers + heap->work.threads;
         linker++) {
        linkage.dangling_references += linker->dangling;
        ok = ok &&
             (HP_APPEND(&large, linker->large.items, linker->large.count) || hp_no_memory(heap));
    }
    if (!ok || !hp_make(heap, &heap->columns[HP_LINKAGE], 1, sizeof linkage)) {
        free(large.items);
        return false;
    }
    HP_SORT(&large, hp_compare_u64);
    *HP_COLUMN(heap, HP_LINKAGE, struct hp_linkage) = linkage;
    heap->columns[HP_LARGE_SIZES] = hp_array_adopt(large.items, large.count * sizeof *large.items);
    heap->columns[HP_SHAPES] = job->shapes;
    job->shapes = (struct hp_array){0};
    return true;
}

/* Inferring roots weighs objects, so the shapes come first. */
static bool finish(struct linking *job, struct hp_array arrays[3])
{
    struct hprof_heap *heap = job->heap;
    if (heap->parts & HP_PART_SHAPES)
        return link_root(job, arrays);
    if (!keep_shapes(job) || !link_root(job, arrays)) {
        for (enum hp_column column = HP_SHAPES; column <= HP_LINKAGE; column++)
            hp_array_free(&heap->store, &heap->columns[column]);
        return false;
    }
    HP_COLUMN(heap, HP_LINKAGE, struct hp_linkage)->roots_inferred = heap->summary.roots_inferred;
    heap->parts |= HP_PART_SHAPES;
    return true;
}

bool hp_link_objects(struct hprof_heap *heap, struct hp_array arrays[3])
{
    struct linking job = {heap, .linkers = hp_calloc(heap->work.threads, sizeof *job.linkers)};
    bool ok = (job.linkers || hp_no_memory(heap)) && prepare(&job, arrays) &&
              hp_each_run(heap, "linking objects", link_task, &job) && finish(&job, arrays);
    for (unsigned i = 0; job.linkers && i < heap->work.threads; i++)
        free(job.linkers[i].large.items);
    free(job.linkers);
    free(job.roots.list.items);
    hp_plans_free(&job.plans);
    hp_array_free(&heap->store, &job.shapes);
    hp_array_free(&heap->store, &job.holders);
    return ok;
}
