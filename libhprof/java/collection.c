#include "java/collection.h"

#include "java/java.h"
#include "java/value.h"
#include "model/vm_names.h"

#define MAX_WRAPPERS 8
#define MAX_COUNTER_CELLS 4096
#define MAX_COUNTING_STEPS 256
#define NO_FIELD UINT32_MAX

static bool take_step(struct hp_entry_cursor *cursor)
{
    if (!cursor->steps_left)
        return false;
    cursor->steps_left--;
    return true;
}

static uint64_t id_at(const struct hprof_heap *heap, struct hp_tail_data array, uint64_t index)
{
    return hp_load_id(array.data + index * heap->file.id_size, heap->file.id_size);
}

/* The result is empty where the field does not lead to an array of references. */
static struct hp_tail_data array_in(const struct hprof_heap *heap, const struct hp_object *object,
                                    struct hp_slot slot)
{
    struct hp_object array;
    if (!hp_object_follow_slot(heap, object, slot, &array) || !hp_is_object_array(&array))
        return (struct hp_tail_data){0};
    return (struct hp_tail_data){array.data, array.count};
}

/* ---- Entries in arrays and fields ---- */

static bool next_in_array(struct hp_entry_cursor *cursor, bool skips_null, struct hp_entry *entry)
{
    while (cursor->index < cursor->end && take_step(cursor)) {
        uint64_t index = (cursor->start + cursor->index++) % cursor->array.count;
        *entry = (struct hp_entry){.value = id_at(cursor->heap, cursor->array, index)};
        if (entry->value || !skips_null)
            return true;
    }
    return false;
}

/* The pairs begin when the cursor's index reaches `first`. */
static bool next_pair(struct hp_entry_cursor *cursor, struct hp_tail_data pairs, uint64_t first,
                      struct hp_entry *entry)
{
    while (cursor->index - first + 1 < pairs.count && take_step(cursor)) {
        uint64_t index = cursor->index - first;
        cursor->index += 2;
        *entry = (struct hp_entry){true, id_at(cursor->heap, pairs, index),
                                   id_at(cursor->heap, pairs, index + 1)};
        if (entry->key || entry->value)
            return true;
    }
    return false;
}

static bool next_in_two_arrays(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    uint64_t end = hp_min(cursor->array.count, cursor->second_array.count);
    while (cursor->index < end && take_step(cursor)) {
        uint64_t index = cursor->index++;
        *entry = (struct hp_entry){true, id_at(cursor->heap, cursor->array, index),
                                   id_at(cursor->heap, cursor->second_array, index)};
        if (entry->value)
            return true;
    }
    return false;
}

static bool next_in_tails(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    if (cursor->index < cursor->end)
        return next_in_array(cursor, false, entry);
    return next_pair(cursor, cursor->second_array, cursor->end, entry);
}

/* An absent second element is null or, in later JDKs, a bare Object. */
static bool next_in_fields(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    uint64_t index = cursor->index++;
    *entry = (struct hp_entry){.value = index ? cursor->second_id : cursor->storage_id};
    if (index != 1)
        return index == 0;
    struct hp_object second;
    if (!hp_object_with_id(cursor->heap, cursor->second_id, &second))
        return false;
    return strcmp(second.cls->public.name, HP_OBJECT_CLASS) != 0 && take_step(cursor);
}

/* ---- Entries in nodes ---- */

/* Returns the position of the class in the cursor's cache, where it may replace the oldest. */
static unsigned cache_layout(struct hp_entry_cursor *cursor, const struct hp_class *cls)
{
    for (unsigned i = 0; i < HP_CACHED_NODE_CLASSES; i++)
        if (cursor->layouts[i].cls == cls)
            return i;
    unsigned position = cursor->layouts_resolved++ % HP_CACHED_NODE_CLASSES;
    struct hp_node_layout *layout = &cursor->layouts[position];
    layout->cls = cls;
    for (enum hp_node_field role = 0; role < HP_NODE_FIELD_COUNT; role++) {
        struct hp_slot slot = hp_node_slot(cursor->kind, cls, role);
        bool is_usable = slot.type == HPROF_TYPE_OBJECT && !cls->public.element_type;
        layout->offsets[role] = is_usable ? (uint32_t)hp_min(slot.offset, NO_FIELD) : NO_FIELD;
    }
    return position;
}

/* Where the id names nothing, the cursor stays on its node. */
static bool move_to(struct hp_entry_cursor *cursor, uint64_t id)
{
    struct hp_object node;
    if (!hp_object_with_id(cursor->heap, id, &node))
        return false;
    cursor->node.id = id;
    cursor->node.data = node.data;
    cursor->node.bytes = node.count;
    cursor->node.layout = cache_layout(cursor, node.cls);
    return true;
}

static uint64_t node_offset(const struct hp_entry_cursor *cursor, enum hp_node_field role)
{
    return cursor->layouts[cursor->node.layout].offsets[role];
}

static bool node_has(const struct hp_entry_cursor *cursor, enum hp_node_field role)
{
    return node_offset(cursor, role) + cursor->heap->file.id_size <= cursor->node.bytes;
}

static uint64_t node_field(const struct hp_entry_cursor *cursor, enum hp_node_field role)
{
    if (!node_has(cursor, role))
        return 0;
    return hp_load_id(cursor->node.data + node_offset(cursor, role), cursor->heap->file.id_size);
}

static bool follow(struct hp_entry_cursor *cursor, enum hp_node_field role)
{
    return move_to(cursor, node_field(cursor, role));
}

/* Returns false for a node without an entry, such as a dummy head or a forwarding node. */
static bool read_node(const struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    if (node_has(cursor, HP_NODE_ELEMENT)) {
        *entry = (struct hp_entry){.value = node_field(cursor, HP_NODE_ELEMENT)};
        return cursor->kind->has_null_elements || (entry->value && entry->value != cursor->node.id);
    }
    *entry =
        (struct hp_entry){true, node_field(cursor, HP_NODE_KEY), node_field(cursor, HP_NODE_VALUE)};
    return node_has(cursor, HP_NODE_KEY) && (entry->key || entry->value);
}

static bool advance_in_list(struct hp_entry_cursor *cursor)
{
    enum hp_collection_shape shape = cursor->kind->shape;
    if (!cursor->node.id) {
        if (!move_to(cursor, cursor->storage_id))
            return false;
        if (shape == HP_SHAPE_LIST)
            return true;
        if (shape == HP_SHAPE_SKIP_LIST && !follow(cursor, HP_NODE_FIRST))
            return false;
    }
    if (!take_step(cursor) || !follow(cursor, HP_NODE_NEXT))
        return false;
    return cursor->node.id != cursor->storage_id;
}

/* During a resize, the buckets that have been moved already are in the second table. */
static bool advance_in_buckets(struct hp_entry_cursor *cursor)
{
    if (cursor->node.id && take_step(cursor) && follow(cursor, HP_NODE_NEXT))
        return true;
    uint64_t old_count = cursor->array.count;
    while (cursor->index < old_count + cursor->second_array.count && take_step(cursor)) {
        uint64_t index = cursor->index++;
        uint64_t id = index < old_count
                          ? id_at(cursor->heap, cursor->array, index)
                          : id_at(cursor->heap, cursor->second_array, index - old_count);
        if (move_to(cursor, id)) {
            follow(cursor, HP_NODE_FIRST);
            return true;
        }
    }
    return false;
}

static bool descend_to_leftmost(struct hp_entry_cursor *cursor)
{
    while (take_step(cursor))
        if (!follow(cursor, HP_NODE_LEFT))
            return true;
    return false;
}

/* Moves to the in-order successor. The parent links make a stack unnecessary. */
static bool advance_in_tree(struct hp_entry_cursor *cursor)
{
    if (!cursor->node.id)
        return move_to(cursor, cursor->storage_id) && descend_to_leftmost(cursor);
    if (follow(cursor, HP_NODE_RIGHT))
        return descend_to_leftmost(cursor);
    for (;;) {
        uint64_t child = cursor->node.id;
        if (!take_step(cursor) || !follow(cursor, HP_NODE_PARENT))
            return false;
        if (node_field(cursor, HP_NODE_RIGHT) != child)
            return true;
    }
}

static bool next_in_nodes(struct hp_entry_cursor *cursor,
                          bool (*advance)(struct hp_entry_cursor *cursor), struct hp_entry *entry)
{
    while (advance(cursor))
        if (read_node(cursor, entry))
            return true;
    return false;
}

/* ---- The cursor ---- */

/* The collection that has the entries, once all wrappers are removed. */
struct unwrapped {
    struct hp_object object;
    struct hp_collection_layout layout;
    bool keys_only;
};

static bool unwrap(const struct hprof_heap *heap, const struct hp_object *object,
                   struct unwrapped *inner)
{
    *inner = (struct unwrapped){.object = *object};
    for (unsigned depth = 0; depth < MAX_WRAPPERS; depth++) {
        if (!hp_collection_layout(inner->object.cls, &inner->layout))
            return false;
        if (inner->layout.kind->shape != HP_SHAPE_WRAPPER)
            return true;
        inner->keys_only |= inner->layout.kind->is_set;
        if (!hp_object_follow_slot(heap, &inner->object, inner->layout.storage, &inner->object))
            return false;
    }
    return false;
}

static uint64_t sum_of_cells(const struct hprof_heap *heap, const struct unwrapped *inner)
{
    struct hp_tail_data cells = array_in(heap, &inner->object, inner->layout.cells);
    struct hp_object cell;
    uint64_t sum = 0;
    for (uint64_t i = 0; i < hp_min(cells.count, MAX_COUNTER_CELLS); i++)
        if (hp_object_with_id(heap, id_at(heap, cells, i), &cell))
            sum += hp_counter_value(heap, &cell);
    return sum;
}

static uint64_t stated_size(const struct hprof_heap *heap, const struct unwrapped *inner)
{
    uint64_t size;
    if (!hp_object_read(heap, &inner->object, inner->layout.size, &size))
        return HPROF_ABSENT;
    if (inner->layout.size.type != HPROF_TYPE_OBJECT)
        return heap->file.redacted ? HPROF_ABSENT : size + sum_of_cells(heap, inner);
    struct hp_object holder;
    if (!hp_object_with_id(heap, size, &holder))
        return HPROF_ABSENT;
    if (holder.cls->public.element_type)
        return holder.count;
    return heap->file.redacted ? HPROF_ABSENT : hp_counter_value(heap, &holder);
}

static void start_cursor(struct hp_entry_cursor *cursor, const struct hprof_heap *heap,
                         const struct unwrapped *inner, uint64_t max_steps)
{
    const struct hp_object *object = &inner->object;
    const struct hp_collection_layout *layout = &inner->layout;
    *cursor = (struct hp_entry_cursor){
        .heap = heap,
        .kind = layout->kind,
        .steps_left = max_steps,
        .keys_only = inner->keys_only,
        .array = array_in(heap, object, layout->storage),
        .second_array = array_in(heap, object, layout->second),
        .start = hp_read_or_zero(heap, object, layout->second),
        .storage_id = hp_read_or_zero(heap, object, layout->storage),
        .second_id = hp_read_or_zero(heap, object, layout->second),
    };
    if (layout->kind->shape == HP_SHAPE_TAILS) {
        cursor->array = object->extras.tails[HP_EXTRA_ITEMS];
        cursor->second_array = object->extras.tails[HP_EXTRA_ENTRIES];
    }
    cursor->end = cursor->array.count;
    if (layout->kind->shape == HP_SHAPE_ARRAY)
        cursor->end = hp_min(cursor->end, stated_size(heap, inner));
}

bool hp_entries_begin(struct hp_entry_cursor *cursor, const struct hprof_heap *heap,
                      const struct hp_object *object, uint64_t max_steps)
{
    struct unwrapped inner;
    if (!unwrap(heap, object, &inner)) {
        *cursor = (struct hp_entry_cursor){.is_done = true};
        return false;
    }
    /* A valid collection cannot have more slots and links than the dump has room for ids. */
    uint64_t max_ids = heap->file.heap_bytes / heap->file.id_size;
    start_cursor(cursor, heap, &inner, hp_min(max_steps, max_ids));
    return true;
}

static bool next_entry(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    switch (cursor->kind->shape) {
    case HP_SHAPE_ARRAY:
        return next_in_array(cursor, false, entry);
    case HP_SHAPE_SPARSE_ARRAY:
        return next_in_array(cursor, true, entry);
    case HP_SHAPE_PAIR_ARRAY:
        return next_pair(cursor, cursor->array, 0, entry);
    case HP_SHAPE_TWO_ARRAYS:
        return next_in_two_arrays(cursor, entry);
    case HP_SHAPE_TAILS:
        return next_in_tails(cursor, entry);
    case HP_SHAPE_FIELDS:
        return next_in_fields(cursor, entry);
    case HP_SHAPE_PAIR_FIELDS:
        *entry = (struct hp_entry){true, cursor->storage_id, cursor->second_id};
        return cursor->index++ == 0;
    case HP_SHAPE_BUCKETS:
        return next_in_nodes(cursor, advance_in_buckets, entry);
    case HP_SHAPE_TREE:
        return next_in_nodes(cursor, advance_in_tree, entry);
    case HP_SHAPE_LIST:
    case HP_SHAPE_CIRCULAR_LIST:
    case HP_SHAPE_SKIP_LIST:
        return next_in_nodes(cursor, advance_in_list, entry);
    default:
        return false;
    }
}

bool hp_entries_next(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    if (cursor->is_done || !next_entry(cursor, entry)) {
        cursor->is_done = true;
        return false;
    }
    if (entry->has_key && cursor->keys_only)
        *entry = (struct hp_entry){.value = entry->key};
    return true;
}

bool hp_is_collection(const struct hp_class *cls)
{
    struct hp_collection_layout layout;
    return hp_collection_layout(cls, &layout);
}

static uint64_t size_of_tails(const struct hp_tail_data *tails)
{
    if (!tails[HP_EXTRA_ITEMS].data && !tails[HP_EXTRA_ENTRIES].data)
        return HPROF_ABSENT;
    return tails[HP_EXTRA_ITEMS].count + tails[HP_EXTRA_ENTRIES].count / 2ull;
}

uint64_t hp_collection_size(const struct hprof_heap *heap, const struct hp_object *object)
{
    struct unwrapped inner;
    if (!unwrap(heap, object, &inner))
        return HPROF_ABSENT;
    if (inner.layout.kind->shape == HP_SHAPE_TAILS)
        return size_of_tails(inner.object.extras.tails);
    if (inner.layout.kind->size)
        return stated_size(heap, &inner);
    struct hp_entry_cursor cursor;
    uint64_t count = 0;
    start_cursor(&cursor, heap, &inner, MAX_COUNTING_STEPS);
    for (struct hp_entry entry; hp_entries_next(&cursor, &entry);)
        count++;
    return cursor.steps_left ? count : HPROF_ABSENT;
}
