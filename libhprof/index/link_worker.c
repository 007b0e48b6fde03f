#include "index/link_worker.h"

#include "model/class_table.h"
#include "model/edge.h"
#include "model/pass.h"

/* The fast path reserves room for every element of an array, so it takes only shorter ones. */
#define LONG_ARRAY 256

uint32_t *hp_put_root_edges(struct hp_root_edges edges, uint32_t *out)
{
    for (size_t i = 0; i < edges.count; i++)
        if (!i || edges.items[i].nodes != edges.items[i - 1].nodes)
            *out++ = hp_root_edge_target(&edges.items[i]);
    return out;
}

HP_INLINE uint32_t *put_edge(struct hp_link_worker *worker, const struct hp_ids *ids, uint32_t *out,
                             uint64_t id)
{
    if (!id)
        return out;
    uint32_t node = hp_ids_find(ids, id);
    if (HP_LIKELY(node))
        *out++ = node;
    else
        worker->dangling++;
    return out;
}

HP_INLINE uint32_t *put_edges(struct hp_link_worker *worker, const struct hp_ids *ids,
                              uint32_t *out, const uint8_t *data, uint64_t count, unsigned id_size)
{
    for (; count; count--, data += id_size)
        out = put_edge(worker, ids, out, hp_load_id(data, id_size));
    return out;
}

/* Adds the edge to the class, and makes the list the node's. */
HP_INLINE void end_list(struct hp_link_worker *worker, uint32_t node, uint32_t *begin,
                        uint32_t *out, const struct hp_plan *plan)
{
    struct hp_link_job *job = worker->job;
    *out = plan->class_node;
    job->first[node] =
        out == begin ? plan->shared_list
                     : hp_pool_end(&job->pool, &worker->room, begin, out + (plan->class_node != 0));
}

/* ---- The general path, for any object ---- */

/* Returns an upper bound, without inferred edges, those of roots and the one to the class. */
static uint64_t count_edges(const struct hp_link_job *job, const struct hp_object *object)
{
    const struct hprof_heap *heap = job->heap;
    if (object->as_class) {
        struct hprof_record record;
        hp_class_record(heap, object->as_class, &record);
        return record.as.class_dump.statics.count + HP_CLASS_LINKS;
    }
    if (!object->cls->public.element_type) {
        const struct hp_plan *plan = &job->plans.by_index[object->cls->index];
        return hp_min(plan->count, object->count / heap->file.id_size) +
               hp_tail_references(&object->extras);
    }
    uint64_t count = 0;
    if (object->cls->public.element_type == HPROF_TYPE_OBJECT)
        for (uint64_t i = 0; i < object->count; i++)
            count += hp_load_id(object->data + i * heap->file.id_size, heap->file.id_size) != 0;
    return count;
}

/* Writes at most `count` edges. The graph wants a node's one weak edge first in its list. */
static uint32_t *put_object_edges(struct hp_link_worker *worker, const struct hp_object *object,
                                  uint32_t node, uint32_t *list, uint64_t count)
{
    const struct hprof_heap *heap = worker->job->heap;
    struct hp_edge_cursor cursor;
    hp_edges_begin(&cursor, heap, object);
    uint32_t *out = list;
    bool has_weak_edge = false;
    for (struct hp_edge edge; count && hp_edges_next(&cursor, &edge); count--) {
        if (edge.kind == HPROF_VIA_CLASS)
            break;
        uint32_t *last = out;
        out = put_edge(worker, &heap->ids, out, edge.target);
        if (!edge.weak || out == last || has_weak_edge)
            continue;
        uint32_t referent = *last;
        memmove(list + 1, list, (size_t)(last - list) * sizeof *list);
        *list = referent;
        has_weak_edge = true;
        hp_bit_set_shared(worker->job->weak, node);
    }
    return out;
}

static bool put_node_word(struct hp_link_worker *worker, const struct hp_object *object,
                          uint32_t node)
{
    const struct hp_link_job *job = worker->job;
    uint32_t type = object->as_class ? job->heap->classes.count : object->cls->index;
    uint64_t size = hp_object_size(job->heap, object);
    job->words[node] = hp_node_word(job->size_bits, type, size);
    if (size < hp_size_mask(job->size_bits))
        return true;
    return HP_PUSH(&worker->large_sizes, (struct hp_large_size){node, size}) ||
           hp_fail_memory(worker->error);
}

/* The general path is rare, so it simply lists the offset of each of its objects. */
static void list_offset(const struct hp_link_job *job, const struct hp_object *object,
                        uint32_t node)
{
    struct hp_offset_cursor cursor = {job->offsets, .file = job->heap->file.bytes};
    if (job->offsets)
        hp_offset_note(&cursor, node, cursor.file + object->offset, 0);
}

static bool link_object(struct hp_link_worker *worker, const struct hp_object *object)
{
    struct hp_link_job *job = worker->job;
    const struct hprof_heap *heap = job->heap;
    uint32_t node = hp_ids_find(&heap->ids, object->id);
    if (heap->ids.has_duplicates && job->words[node])
        return true;
    struct hp_root_edges roots = {0};
    if (hp_bit(job->root_sources, node))
        roots = hp_root_edges_from(heap, node);
    uint64_t count = count_edges(job, object) + hp_inferred_edges_of(heap, object).count;
    uint32_t *begin = hp_pool_begin(&job->pool, &worker->room, count + roots.count + 1);
    if (!node || !begin)
        return hp_fail_file_changed(worker->error, object->offset);
    list_offset(job, object, node);
    /* An array can have millions of elements, so it gets the inlined form of the edge cursor. */
    uint32_t *out =
        object->cls->public.element_type == HPROF_TYPE_OBJECT
            ? put_edges(worker, &heap->ids, begin, object->data, object->count, heap->file.id_size)
            : put_object_edges(worker, object, node, begin, count);
    out = hp_put_root_edges(roots, out);
    end_list(worker, node, begin, out, &job->plans.by_index[object->cls->index]);
    return put_node_word(worker, object, node);
}

/* Returns the length of the sub-record with its helper arrays, or 0 on failure. */
static uint64_t link_slowly(struct hp_link_worker *worker, const uint8_t *at, uint64_t room)
{
    const struct hprof_heap *heap = worker->job->heap;
    struct hp_object object;
    bool is_object = hp_object_within(heap, at, room, &object);
    return !is_object || link_object(worker, &object) ? object.length : 0;
}

/* ---- The fast path, for ordinary instances and short arrays ---- */

/* Returns null unless the sub-record is an ordinary object. Then it sets `word` and `edges` too. */
HP_INLINE const struct hp_plan *find_plan(const struct hp_link_job *job, const uint8_t *at,
                                          uint32_t *word, uint32_t *edges, unsigned id_size)
{
    const struct hprof_heap *heap = job->heap;
    const struct hp_plan *plan;
    if (*at == HP_SUB_INSTANCE) {
        plan = hp_map_pointer(&job->plans.instances,
                              hp_load_id(at + HP_INSTANCE_CLASS(id_size), id_size));
        if (HP_UNLIKELY(!plan || hp_load32(at + HP_INSTANCE_LENGTH(id_size)) != plan->usual_length))
            return NULL;
        *word = plan->word;
        *edges = plan->count;
        return plan;
    }
    if (!hp_tag_is_array(*at))
        return NULL;
    const uint8_t *key = at + HP_ARRAY_CLASS(id_size);
    uint32_t length = hp_load32(at + HP_ARRAY_LENGTH(id_size));
    bool has_edges = *at == HP_SUB_OBJECT_ARRAY;
    const struct hp_class *cls = has_edges ? NULL : heap->classes.of_primitives[*key];
    plan = has_edges ? hp_map_pointer(&job->plans.arrays, hp_load_id(key, id_size))
           : cls && !cls->sized_singly ? &job->plans.by_index[cls->index]
                                       : NULL;
    uint64_t size = hp_layout_array_size(&heap->vm, has_edges ? HPROF_TYPE_OBJECT : *key, length);
    *edges = has_edges ? length : 0;
    if (!plan || size >= hp_size_mask(job->size_bits) || *edges >= LONG_ARRAY)
        return NULL;
    *word = plan->word | (uint32_t)size;
    return plan;
}

HP_INLINE bool link_run(struct hp_link_worker *worker, const uint8_t *at, const uint8_t *end,
                        unsigned id_size)
{
    struct hp_link_job *job = worker->job;
    const struct hp_ids ids = job->heap->ids;
    const bool all_slowly = job->heap->ids.has_duplicates;
    struct hp_offset_cursor offsets = {job->offsets, .file = job->heap->file.bytes};
    for (uint64_t length; at < end; at += length) {
        uint64_t room = (uint64_t)(end - at);
        HP_PREFETCH_SCAN(at);
        if (HP_UNLIKELY((length = hp_subrecord_length(at, room, id_size)) > room))
            break;
        uint32_t word = 0, edges = 0;
        const struct hp_plan *plan = find_plan(job, at, &word, &edges, id_size);
        uint32_t node = plan ? hp_ids_find(&ids, hp_load_id(at + 1, id_size)) : 0;
        if (HP_UNLIKELY(!node || all_slowly || hp_bit(job->root_sources, node))) {
            if (!(length = link_slowly(worker, at, room)))
                return false;
            continue;
        }
        job->words[node] = word;
        if (offsets.columns)
            hp_offset_note(&offsets, node, at, length);
        uint32_t *begin = hp_pool_begin(&job->pool, &worker->room, edges + 1ull), *out = begin;
        if (HP_UNLIKELY(!begin))
            return hp_fail_file_changed(worker->error, (uint64_t)(at - job->heap->file.bytes));
        /* An object array's elements begin at the same offset. */
        const uint8_t *data = at + HP_INSTANCE_DATA(id_size);
        if (*at == HP_SUB_INSTANCE)
            for (uint32_t i = 0; i < edges; i++)
                out = put_edge(worker, &ids, out, hp_load_id(data + plan->offsets[i], id_size));
        else
            out = put_edges(worker, &ids, out, data, edges, id_size);
        end_list(worker, node, begin, out, plan);
    }
    return true;
}

HP_TUNED static bool link_run_tuned(struct hp_link_worker *worker, const uint8_t *at,
                                    const uint8_t *end)
{
    return link_run(worker, at, end, 8);
}

bool hp_link_run(void *context, const uint8_t *at, const uint8_t *end, unsigned number,
                 struct hprof_error *error)
{
    struct hp_link_job *job = context;
    struct hp_link_worker *worker = &job->workers[number];
    worker->error = error;
    return job->heap->file.id_size == 8 && HP_CAN_RUN_TUNED
               ? link_run_tuned(worker, at, end)
               : link_run(worker, at, end, job->heap->file.id_size);
}
