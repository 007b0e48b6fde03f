#include "model/edge.h"

#include "model/class_table.h"

/* Under HPROF_EDGES_MAT, a class has no edge to its signers or its protection domain. */
static void begin_class(struct hp_edge_cursor *cursor)
{
    struct hprof_record record;
    hp_class_record(cursor->heap, cursor->object->as_class, &record);
    bool is_gc = cursor->heap->options.edges == HPROF_EDGES_GC;
    const uint64_t links[HP_CLASS_LINKS] = {
        record.as.class_dump.super_id, record.as.class_dump.loader_id,
        is_gc ? record.as.class_dump.signers_id : 0, is_gc ? record.as.class_dump.domain_id : 0};
    memcpy(cursor->class_links, links, sizeof links);
    cursor->statics = record.as.class_dump.statics;
    cursor->group = HP_EDGES_OF_CLASS;
}

struct hp_inferred_edges hp_inferred_edges_of(const struct hprof_heap *heap,
                                              const struct hp_object *object)
{
    struct hp_inferred_edges all = heap->inferred;
    if (HP_LIKELY(!object->as_class && !object->cls->has_inferred_edges) || !all.count)
        return (struct hp_inferred_edges){0};
    size_t first = hp_count_below(all.items, all.count, sizeof *all.items, object->id);
    size_t end = first;
    if (object->id != UINT64_MAX)
        end = hp_count_below(all.items, all.count, sizeof *all.items, object->id + 1);
    return (struct hp_inferred_edges){all.items + first, end - first};
}

void hp_edges_begin(struct hp_edge_cursor *cursor, const struct hprof_heap *heap,
                    const struct hp_object *object)
{
    *cursor = (struct hp_edge_cursor){heap, object, .group = HP_EDGES_OF_FIELDS,
                                      .inferred = hp_inferred_edges_of(heap, object)};
    if (object->as_class)
        begin_class(cursor);
    else if (!object->cls->public.element_type)
        cursor->fields = hp_fields_of(object->cls);
}

/* ---- Each of these reads the next slot of its group, and returns false behind the last ---- */

static bool read_class_link(const struct hp_edge_cursor *cursor, struct hp_edge *edge)
{
    static const enum hprof_via_kind kinds[HP_CLASS_LINKS] = {HPROF_VIA_SUPER, HPROF_VIA_LOADER,
                                                              HPROF_VIA_SIGNERS, HPROF_VIA_DOMAIN};
    if (cursor->index == HP_CLASS_LINKS)
        return false;
    *edge = (struct hp_edge){kinds[cursor->index], .target = cursor->class_links[cursor->index]};
    return true;
}

static bool read_static(struct hp_edge_cursor *cursor, struct hp_edge *edge)
{
    struct hprof_member member;
    if (!hprof_members_next(&cursor->statics, &member))
        return false;
    *edge = (struct hp_edge){.kind = HPROF_VIA_STATIC,
                             .target = member.type == HPROF_TYPE_OBJECT ? member.value : 0,
                             .index = cursor->index,
                             .declarer = cursor->object->as_class,
                             .name_id = member.name_id};
    return true;
}

/* An instance that is shorter than its class says has only the fields that are whole. */
HP_INLINE bool read_field(struct hp_edge_cursor *cursor, struct hp_edge *edge)
{
    const struct hp_object *object = cursor->object;
    unsigned id_size = cursor->heap->file.id_size;
    struct hp_slot slot;
    do {
        if (!hp_fields_next(&cursor->fields, &slot) || slot.offset + id_size > object->count)
            return false;
    } while (slot.type != HPROF_TYPE_OBJECT);
    *edge = (struct hp_edge){.kind = HPROF_VIA_FIELD,
                             .target = hp_load_id(object->data + slot.offset, id_size),
                             .index = slot.offset,
                             .declarer = cursor->fields.declarer,
                             .field = slot.field,
                             .weak = slot.field->is_referent};
    return true;
}

/* Returns the ids of the current group where they lie in an array. `count` is that of its slots. */
HP_INLINE struct hp_tail_data array_of_group(const struct hp_edge_cursor *cursor)
{
    const struct hp_object *object = cursor->object;
    const struct hp_tail_data *tails = object->extras.tails;
    switch (cursor->group) {
    case HP_EDGES_OF_ELEMENTS:
        if (object->cls->public.element_type == HPROF_TYPE_OBJECT)
            return (struct hp_tail_data){object->data, object->count};
        return tails[HP_EXTRA_ITEMS];
    case HP_EDGES_OF_ENTRIES:
        return tails[HP_EXTRA_ENTRIES];
    case HP_EDGES_OF_ATTRIBUTES:
        return (struct hp_tail_data){tails[HP_EXTRA_ATTRIBUTES].data,
                                     tails[HP_EXTRA_ATTRIBUTES].count / 2};
    default:
        return (struct hp_tail_data){0};
    }
}

HP_INLINE bool read_array_slot(const struct hp_edge_cursor *cursor, struct hp_edge *edge)
{
    struct hp_tail_data ids = array_of_group(cursor);
    if (cursor->index >= ids.count)
        return false;
    unsigned id_size = cursor->heap->file.id_size;
    bool is_attribute = cursor->group == HP_EDGES_OF_ATTRIBUTES;
    /* An attribute is a pair of ids, and its name makes no edge. */
    const uint8_t *at = ids.data + (is_attribute ? 2 * cursor->index + 1 : cursor->index) * id_size;
    *edge = (struct hp_edge){HPROF_VIA_ELEMENT, hp_load_id(at, id_size), .index = cursor->index};
    if (cursor->group == HP_EDGES_OF_ENTRIES) {
        edge->kind = cursor->index % 2 ? HPROF_VIA_VALUE : HPROF_VIA_KEY;
        edge->index = cursor->index / 2;
    } else if (is_attribute) {
        edge->kind = HPROF_VIA_ATTRIBUTE;
    }
    if (is_attribute || edge->kind == HPROF_VIA_VALUE)
        edge->name_id = hp_load_id(at - id_size, id_size);
    return true;
}

HP_INLINE bool read_inferred(const struct hp_edge_cursor *cursor, struct hp_edge *edge)
{
    if (cursor->index >= cursor->inferred.count)
        return false;
    const struct hp_inferred_edge *inferred = &cursor->inferred.items[cursor->index];
    *edge = (struct hp_edge){HPROF_VIA_INFERRED, inferred->target, cursor->index,
                             .inference = (enum hp_inference)inferred->inference};
    return true;
}

static bool read_class(const struct hp_edge_cursor *cursor, struct hp_edge *edge)
{
    const struct hp_class *cls = cursor->object->cls;
    *edge = (struct hp_edge){HPROF_VIA_CLASS, .target = cls->record ? cls->public.id : 0};
    return cursor->index == 0;
}

/* Reads one slot, whose target may be null, or moves on to the next group and returns false. */
HP_INLINE bool read_slot(struct hp_edge_cursor *cursor, struct hp_edge *edge)
{
    bool found;
    switch (cursor->group) {
    case HP_EDGES_OF_CLASS:
        found = read_class_link(cursor, edge);
        break;
    case HP_EDGES_OF_STATICS:
        found = read_static(cursor, edge);
        break;
    case HP_EDGES_OF_FIELDS:
        found = read_field(cursor, edge);
        break;
    case HP_EDGES_INFERRED:
        found = read_inferred(cursor, edge);
        break;
    case HP_EDGE_TO_CLASS:
        found = read_class(cursor, edge);
        break;
    default:
        found = read_array_slot(cursor, edge);
    }
    cursor->group += !found;
    cursor->index = found ? cursor->index + 1 : 0;
    cursor->position += found;
    return found;
}

HP_INLINE bool next_edge(struct hp_edge_cursor *cursor, struct hp_edge *edge)
{
    while (cursor->group != HP_EDGES_DONE)
        if (read_slot(cursor, edge) && edge->target)
            return true;
    return false;
}

bool hp_edges_next(struct hp_edge_cursor *cursor, struct hp_edge *edge)
{
    return next_edge(cursor, edge);
}

void hp_edges_seek(struct hp_edge_cursor *cursor, uint64_t position)
{
    while (cursor->group != HP_EDGES_DONE && cursor->position < position) {
        uint64_t slots = array_of_group(cursor).count;
        if (cursor->index < slots) {
            uint64_t skipped = hp_min(slots - cursor->index, position - cursor->position);
            cursor->index += skipped;
            cursor->position += skipped;
        } else {
            read_slot(cursor, &(struct hp_edge){0});
        }
    }
}

/* Of several edges to one object, the first with the lowest rank is the one to name. */
static unsigned rank(const struct hp_edge *edge)
{
    static const uint8_t by_kind[] = {
        [HPROF_VIA_FIELD] = 0,   [HPROF_VIA_STATIC] = 0, [HPROF_VIA_ATTRIBUTE] = 1,
        [HPROF_VIA_ELEMENT] = 2, [HPROF_VIA_VALUE] = 3,  [HPROF_VIA_KEY] = 4,
        [HPROF_VIA_SUPER] = 5,   [HPROF_VIA_LOADER] = 5, [HPROF_VIA_SIGNERS] = 5,
        [HPROF_VIA_DOMAIN] = 5,  [HPROF_VIA_CLASS] = 6,  [HPROF_VIA_INFERRED] = 7};
    return edge->weak ? UINT8_MAX : by_kind[edge->kind];
}

bool hp_find_edge(const struct hprof_heap *heap, const struct hp_object *object, uint64_t target,
                  struct hp_edge *found)
{
    struct hp_edge_cursor cursor;
    hp_edges_begin(&cursor, heap, object);
    *found = (struct hp_edge){0};
    for (struct hp_edge edge; next_edge(&cursor, &edge);) {
        if (edge.target != target || (found->target && rank(&edge) >= rank(found)))
            continue;
        *found = edge;
        if (!rank(found) || object->cls->public.element_type)
            break;
    }
    return found->target;
}
