#include "index/offsets.h"

#include "model/pass.h"

/* ---- Building ---- */

bool hp_offsets_begin(struct hprof_heap *heap, struct hp_offset_columns *columns)
{
    uint64_t words = hp_bits_bytes(heap->ids.nodes) / sizeof(uint64_t);
    return hp_heap_node_set(heap, &columns->listed) &&
           hp_heap_array(heap, &columns->ranks, words, sizeof(uint32_t)) &&
           hp_heap_array(heap, &columns->offsets, heap->ids.nodes, sizeof(uint64_t));
}

/* Moves the offsets of the listed nodes together. */
static void compact(struct hprof_heap *heap, struct hp_offset_columns *columns)
{
    const uint64_t *listed = columns->listed.data;
    uint64_t *offsets = columns->offsets.data;
    uint32_t *ranks = columns->ranks.data, count = 0;
    for (uint64_t i = 0; i < HP_ARRAY_COUNT(columns->ranks, uint32_t); i++) {
        ranks[i] = count;
        for (uint64_t left = listed[i]; left; left &= left - 1)
            offsets[count++] = offsets[i * 64 + (unsigned)__builtin_ctzll(left)];
    }
    hp_array_trim(&heap->store, &columns->offsets, count * sizeof *offsets);
}

bool hp_offsets_end(struct hprof_heap *heap, struct hp_offset_columns *columns, bool ok)
{
    if (ok) {
        compact(heap, columns);
        return hp_index_offer(heap, &hp_offsets_part, columns);
    }
    hp_array_free(&heap->store, &columns->listed);
    hp_array_free(&heap->store, &columns->ranks);
    hp_array_free(&heap->store, &columns->offsets);
    return false;
}

struct locating {
    const struct hprof_heap *heap;
    const struct hp_offset_columns *columns;
    struct hp_array seen; /* This set of nodes exists only where ids repeat. */
};

static bool locate_run(void *context, const uint8_t *at, const uint8_t *end, unsigned worker,
                       struct hprof_error *error)
{
    (void)worker, (void)error;
    const struct locating *job = context;
    const struct hprof_heap *heap = job->heap;
    const struct hp_ids ids = heap->ids;
    const unsigned id_size = heap->file.id_size;
    struct hp_offset_cursor cursor = {job->columns, .file = heap->file.bytes};
    for (uint64_t length; at < end; at += length) {
        uint64_t room = (uint64_t)(end - at);
        HP_PREFETCH_SCAN(at);
        if ((length = hp_subrecord_length(at, room, id_size)) > room)
            break;
        const struct hp_class *cls = hp_record_class(heap, at);
        uint32_t node = cls ? hp_ids_find(&ids, hp_load_id(at + 1, id_size)) : 0;
        if (node && !(job->seen.data && hp_bit(job->seen.data, node)))
            hp_offset_note(&cursor, node, at, length);
        if (job->seen.data)
            hp_bit_set(job->seen.data, node);
        struct hp_object object;
        if (cls && cls->extras && hp_object_within(heap, at, room, &object))
            length = object.length;
    }
    return true;
}

static bool build_offsets(struct hprof_heap *heap, void *self)
{
    struct locating job = {heap, .columns = self};
    if (!hp_offsets_begin(heap, self))
        return false;
    if (heap->ids.has_duplicates && !hp_heap_node_set(heap, &job.seen))
        return false;
    bool ok = hp_each_run(heap, "locating objects", locate_run, &job);
    hp_array_free(&heap->store, &job.seen);
    compact(heap, self);
    return ok;
}

const struct hp_part hp_offsets_part = {.id = HP_PART_OFFSETS,
                                        .version = 2,
                                        .ignores_edges = true,
                                        .size = sizeof(struct hp_offset_columns),
                                        .columns = HP_COLUMNS(struct hp_offset_columns),
                                        .build = build_offsets};

/* ---- Reading ---- */

/* Returns the offset of the last listed node up to this one, and how many nodes earlier that is. */
HP_INLINE uint64_t listed_offset(const struct hprof_heap *heap, uint32_t node, unsigned *distance)
{
    const struct hp_offset_columns *columns = hp_part_view(heap, HP_PART_OFFSETS);
    uint64_t up_to = ((const uint64_t *)columns->listed.data)[node / 64] << (~node & 63);
    /* A node has no record only if the file changed after the scan. */
    *distance = up_to ? (unsigned)__builtin_clzll(up_to) : 0;
    uint64_t rank = ((const uint32_t *)columns->ranks.data)[node / 64] + hp_popcount(up_to);
    return up_to ? ((const uint64_t *)columns->offsets.data)[rank - 1] : 0;
}

uint64_t hp_offset_of(const struct hprof_heap *heap, uint32_t node)
{
    unsigned distance;
    uint64_t offset = listed_offset(heap, node, &distance), size = heap->file.reader->source.length;
    for (; distance; distance--) {
        uint64_t room = size - offset;
        uint64_t length = hp_subrecord_length(heap->file.bytes + offset, room, heap->file.id_size);
        if (length >= room)
            return 0;
        offset += length;
    }
    return offset;
}

const uint8_t *hp_near_record(const struct hprof_heap *heap, uint32_t node)
{
    unsigned distance;
    return heap->file.bytes + listed_offset(heap, node, &distance);
}

bool hp_object_of(const struct hprof_heap *heap, uint32_t node, struct hp_object *object)
{
    return node && hp_object_at(heap, hp_offset_of(heap, node), object);
}

bool hp_object_with_id(const struct hprof_heap *heap, uint64_t id, struct hp_object *object)
{
    return hp_object_of(heap, hp_node(heap, id), object);
}

bool hp_object_follow_slot(const struct hprof_heap *heap, const struct hp_object *object,
                           struct hp_slot slot, struct hp_object *target)
{
    uint64_t id;
    if (slot.type != HPROF_TYPE_OBJECT || !hp_object_read(heap, object, slot, &id))
        return false;
    return hp_object_with_id(heap, id, target);
}

bool hp_object_follow(const struct hprof_heap *heap, const struct hp_object *object,
                      const char *name, struct hp_object *target)
{
    return hp_object_follow_slot(heap, object, hp_class_slot(object->cls, NULL, name), target);
}
