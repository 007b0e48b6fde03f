#include "java/collections/nodes.h"

#define NO_FIELD UINT32_MAX
#define MAX_SEGMENTS 65536
#define CAFFEINE_REFERENCES HP_CAFFEINE "References$"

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

/* Guava wraps each value. While it loads a new one, the old one still counts. */
static uint64_t referent_of(const struct hprof_heap *heap, uint64_t id)
{
    struct hp_object reference;
    if (!hp_object_with_id(heap, id, &reference))
        return 0;
    struct hp_object old;
    bool is_loading = hp_object_follow(heap, &reference, "oldValue", &old);
    return hp_field_or_zero(heap, is_loading ? &old : &reference, "referent");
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
    if (node_has(cursor, HP_NODE_VALUE_REFERENCE)) {
        entry->value = referent_of(cursor->heap, node_field(cursor, HP_NODE_VALUE_REFERENCE));
        return entry->key && entry->value;
    }
    if (!node_has(cursor, HP_NODE_KEY))
        return false;
    return entry->key || entry->value || cursor->kind->has_null_elements;
}

static bool advance_in_list(struct hp_entry_cursor *cursor)
{
    enum hp_collection_shape shape = cursor->kind->shape;
    if (!cursor->node.id) {
        if (!move_to(cursor, cursor->storage_id))
            return false;
        if (shape == HP_SHAPE_LIST || shape == HP_SHAPE_CONS)
            return true;
        if (shape == HP_SHAPE_SKIP_LIST && !follow(cursor, HP_NODE_FIRST))
            return false;
    }
    if (!hp_take_step(cursor) || !follow(cursor, HP_NODE_NEXT))
        return false;
    return cursor->node.id != cursor->storage_id;
}

/* During a resize, the buckets that have been moved already are in the second table. */
static bool advance_in_buckets(struct hp_entry_cursor *cursor)
{
    if (cursor->node.id && hp_take_step(cursor) && follow(cursor, HP_NODE_NEXT))
        return true;
    uint64_t old_count = cursor->array.count;
    while (cursor->index < old_count + cursor->second_array.count && hp_take_step(cursor)) {
        uint64_t index = cursor->index++;
        uint64_t id = index < old_count
                          ? hp_id_at(cursor->heap, cursor->array, index)
                          : hp_id_at(cursor->heap, cursor->second_array, index - old_count);
        if (move_to(cursor, id)) {
            follow(cursor, HP_NODE_FIRST);
            return true;
        }
    }
    /* Early versions of Android keep the node of the null key outside the table. */
    uint64_t extra_id = cursor->second_array.data ? 0 : cursor->second_id;
    cursor->second_id = 0;
    return move_to(cursor, extra_id);
}

/* Guava keeps each segment's buckets in an AtomicReferenceArray. */
static struct hp_tail_data buckets_of(const struct hprof_heap *heap, uint64_t segment_id)
{
    struct hp_object segment, table;
    if (!hp_object_with_id(heap, segment_id, &segment))
        return (struct hp_tail_data){0};
    if (hp_object_follow(heap, &segment, "table", &table) && !hp_is_object_array(&table))
        return hp_array_in(heap, &table, hp_class_slot(table.cls, NULL, "array"));
    return hp_array_in(heap, &segment, hp_class_slot(segment.cls, NULL, "table"));
}

static bool advance_in_segments(struct hp_entry_cursor *cursor)
{
    while (!advance_in_buckets(cursor)) {
        if (!cursor->segments.count || !hp_take_step(cursor))
            return false;
        cursor->array = buckets_of(cursor->heap, hp_take_id(cursor->heap, &cursor->segments));
        cursor->index = 0;
        cursor->node.id = 0;
    }
    return true;
}

uint64_t hp_size_of_segments(const struct hprof_heap *heap, struct hp_tail_data segments)
{
    if (segments.count > MAX_SEGMENTS)
        return HPROF_ABSENT;
    uint64_t size = 0;
    for (struct hp_object segment; segments.count;)
        if (hp_object_with_id(heap, hp_take_id(heap, &segments), &segment))
            size += hp_field_or_zero(heap, &segment, "count");
    return size;
}

static bool descend_to_leftmost(struct hp_entry_cursor *cursor)
{
    while (hp_take_step(cursor))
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
        if (!hp_take_step(cursor) || !follow(cursor, HP_NODE_PARENT))
            return false;
        if (node_field(cursor, HP_NODE_RIGHT) != child)
            return true;
    }
}

static bool advance(struct hp_entry_cursor *cursor)
{
    switch (cursor->kind->shape) {
    case HP_SHAPE_BUCKETS:
        return advance_in_buckets(cursor);
    case HP_SHAPE_SEGMENTS:
        return advance_in_segments(cursor);
    case HP_SHAPE_TREE:
        return advance_in_tree(cursor);
    default:
        return advance_in_list(cursor);
    }
}

bool hp_next_in_nodes(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    while (advance(cursor))
        if (read_node(cursor, entry))
            return true;
    return false;
}

/* A cache with weak keys, or with weak or soft values, wraps them in references of its own. */
static uint64_t read_unwrapped(const struct hprof_heap *heap, const struct hp_object *holder,
                               const char *name)
{
    struct hp_object target;
    if (hp_object_follow(heap, holder, name, &target) &&
        !strncmp(target.cls->public.name, CAFFEINE_REFERENCES, strlen(CAFFEINE_REFERENCES)))
        return hp_field_or_zero(heap, &target, "referent");
    return hp_field_or_zero(heap, holder, name);
}

bool hp_open_entry(const struct hprof_heap *heap, struct hp_entry *entry)
{
    struct hp_object holder;
    if (!hp_object_with_id(heap, entry->value, &holder))
        return false;
    *entry = (struct hp_entry){true, read_unwrapped(heap, &holder, "key"),
                               read_unwrapped(heap, &holder, "value")};
    return entry->key && entry->value;
}
