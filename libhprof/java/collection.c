#include "java/collection.h"

#include "java/collections/arrays.h"
#include "java/collections/nodes.h"
#include "java/collections/tries.h"
#include "java/value.h"

#define MAX_WRAPPERS 8
#define MAX_COUNTING_STEPS 256
#define MAX_BIT_SET_WORDS 1024 /* A class file has no room for more enum constants. */

/* The collection that has the entries, once all wrappers are removed. */
struct unwrapped {
    struct hp_object object;
    struct hp_collection_layout layout;
    enum hp_view view;
    bool has_entry_objects;
};

static bool unwrap(const struct hprof_heap *heap, const struct hp_object *object,
                   struct unwrapped *inner)
{
    *inner = (struct unwrapped){.object = *object};
    for (unsigned depth = 0; depth < MAX_WRAPPERS; depth++) {
        if (!hp_collection_layout(inner->object.cls, &inner->layout))
            return false;
        const struct hp_collection_kind *kind = inner->layout.kind;
        inner->has_entry_objects |= kind->has_entry_objects;
        if (kind->shape != HP_SHAPE_WRAPPER)
            return true;
        if (kind->is_set || kind->is_values)
            inner->view = kind->is_set ? HP_VIEW_KEYS : HP_VIEW_VALUES;
        if (!hp_object_follow_slot(heap, &inner->object, inner->layout.storage, &inner->object))
            return false;
    }
    return false;
}

/* ---- Sizes ---- */

static uint64_t sum_of_cells(const struct hprof_heap *heap, const struct unwrapped *inner)
{
    struct hp_object cells;
    if (!hp_object_follow_slot(heap, &inner->object, inner->layout.cells, &cells))
        return 0;
    return hp_is_object_array(&cells) ? hp_sum_of_counters(heap, &cells) : 0;
}

static uint64_t size_in_field(const struct hprof_heap *heap, const struct unwrapped *inner)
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

static uint64_t size_of_tails(const struct hp_tail_data *tails)
{
    if (!tails[HP_EXTRA_ITEMS].data && !tails[HP_EXTRA_ENTRIES].data)
        return HPROF_ABSENT;
    return tails[HP_EXTRA_ITEMS].count + tails[HP_EXTRA_ENTRIES].count / 2ull;
}

/* Returns the longs that have the bits. The field is either one long or an array of them. */
static struct hp_tail_data words_of(const struct hprof_heap *heap, const struct unwrapped *inner)
{
    struct hp_slot slot = inner->layout.second;
    struct hp_object array;
    uint64_t bits;
    if (slot.type == HPROF_TYPE_LONG && hp_object_read(heap, &inner->object, slot, &bits))
        return (struct hp_tail_data){inner->object.data + slot.offset, 1};
    if (!hp_object_follow_slot(heap, &inner->object, slot, &array) || !array.data ||
        array.cls->public.element_type != HPROF_TYPE_LONG)
        return (struct hp_tail_data){0};
    return (struct hp_tail_data){array.data, array.count};
}

static uint64_t count_bits(struct hp_tail_data words)
{
    if (!words.data || words.count > MAX_BIT_SET_WORDS)
        return HPROF_ABSENT;
    uint64_t count = 0;
    for (size_t i = 0; i < words.count; i++)
        count += (uint64_t)__builtin_popcountll(hp_load(words.data + 8 * i, 8));
    return count;
}

/* The elements lie between two indexes, and may wrap around the end of the array. */
static uint64_t size_of_range(const struct hprof_heap *heap, const struct unwrapped *inner)
{
    uint64_t head = hp_read_or_zero(heap, &inner->object, inner->layout.second);
    uint64_t tail = hp_read_or_zero(heap, &inner->object, inner->layout.tail);
    if (head <= tail)
        return tail - head;
    uint64_t slots = hp_array_in(heap, &inner->object, inner->layout.storage).count;
    return head < slots ? tail + slots - head : HPROF_ABSENT;
}

/* Whether the size follows from numbers that the collection keeps, without a count of entries. */
static bool states_size(const struct hp_collection_layout *layout)
{
    enum hp_collection_shape shape = layout->kind->shape;
    if (shape == HP_SHAPE_TAILS || shape == HP_SHAPE_SEGMENTS || shape == HP_SHAPE_BIT_SET)
        return true;
    return layout->kind->size || layout->tail.type;
}

static uint64_t stated_size(const struct hprof_heap *heap, const struct unwrapped *inner)
{
    const struct hp_collection_kind *kind = inner->layout.kind;
    if (kind->shape == HP_SHAPE_TAILS)
        return size_of_tails(inner->object.extras.tails);
    if (kind->size)
        return size_in_field(heap, inner);
    if (heap->file.redacted)
        return HPROF_ABSENT;
    if (kind->shape == HP_SHAPE_SEGMENTS)
        return hp_size_of_segments(heap, hp_array_in(heap, &inner->object, inner->layout.storage));
    if (kind->shape == HP_SHAPE_BIT_SET)
        return count_bits(words_of(heap, inner));
    return size_of_range(heap, inner);
}

/* ---- The cursor ---- */

/* Finds the ids of a list that keeps them side by side: in a whole array, or in its only field. */
static bool find_elements(const struct hprof_heap *heap, uint64_t list_id, struct hp_tail_data *ids)
{
    struct hp_object object;
    struct unwrapped list;
    if (!hp_object_with_id(heap, list_id, &object) || !unwrap(heap, &object, &list))
        return false;
    const struct hp_collection_layout *layout = &list.layout;
    if (layout->kind->shape == HP_SHAPE_FIELDS && !layout->kind->second) {
        uint64_t id;
        if (!hp_object_read(heap, &list.object, layout->storage, &id))
            return false;
        *ids = (struct hp_tail_data){list.object.data + layout->storage.offset, 1};
        return true;
    }
    *ids = hp_array_in(heap, &list.object, layout->storage);
    return layout->kind->shape == HP_SHAPE_ARRAY && stated_size(heap, &list) == ids->count;
}

/* Returns false where the entries cannot be found, so that the collection does not seem empty. */
static bool find_storage(struct hp_entry_cursor *cursor, const struct unwrapped *inner)
{
    const struct hprof_heap *heap = cursor->heap;
    uint64_t size;
    switch (cursor->kind->shape) {
    case HP_SHAPE_TAILS:
        cursor->array = inner->object.extras.tails[HP_EXTRA_ITEMS];
        cursor->second_array = inner->object.extras.tails[HP_EXTRA_ENTRIES];
        cursor->end = cursor->array.count;
        return true;
    case HP_SHAPE_ARRAY:
        size = stated_size(heap, inner);
        cursor->end = hp_min(cursor->end, size);
        cursor->end_is_unknown = size == HPROF_ABSENT;
        return true;
    case HP_SHAPE_CLOJURE_VECTOR:
    case HP_SHAPE_SCALA_VECTOR:
        cursor->end = stated_size(heap, inner);
        return cursor->end != HPROF_ABSENT;
    case HP_SHAPE_TWO_LISTS:
        return find_elements(heap, cursor->storage_id, &cursor->array) &&
               find_elements(heap, cursor->second_id, &cursor->second_array);
    case HP_SHAPE_BIT_SET:
        cursor->second_array = words_of(heap, inner);
        return !heap->file.redacted;
    case HP_SHAPE_SEGMENTS:
        cursor->segments = cursor->array;
        cursor->array = (struct hp_tail_data){0};
        return true;
    case HP_SHAPE_CONS:
        cursor->storage_id = cursor->id;
        return true;
    default:
        return true;
    }
}

static bool start_cursor(struct hp_entry_cursor *cursor, const struct hprof_heap *heap,
                         const struct unwrapped *inner, uint64_t max_steps)
{
    const struct hp_object *object = &inner->object;
    const struct hp_collection_layout *layout = &inner->layout;
    *cursor = (struct hp_entry_cursor){
        .heap = heap,
        .kind = layout->kind,
        .steps_left = max_steps,
        .view = inner->view,
        .has_entry_objects = inner->has_entry_objects,
        .array = hp_array_in(heap, object, layout->storage),
        .second_array = hp_array_in(heap, object, layout->second),
        .start = hp_read_or_zero(heap, object, layout->second),
        .id = object->id,
        .storage_id = hp_read_or_zero(heap, object, layout->storage),
        .second_id = hp_read_or_zero(heap, object, layout->second),
    };
    cursor->end = cursor->array.count;
    cursor->is_done = !find_storage(cursor, inner);
    return !cursor->is_done;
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
    return start_cursor(cursor, heap, &inner, hp_min(max_steps, max_ids));
}

static bool next_entry(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    switch (cursor->kind->shape) {
    case HP_SHAPE_BUCKETS:
    case HP_SHAPE_SEGMENTS:
    case HP_SHAPE_TREE:
    case HP_SHAPE_LIST:
    case HP_SHAPE_CIRCULAR_LIST:
    case HP_SHAPE_SKIP_LIST:
    case HP_SHAPE_CONS:
        return hp_next_in_nodes(cursor, entry);
    case HP_SHAPE_HASH_TRIE:
        return hp_next_in_hash_trie(cursor, entry);
    case HP_SHAPE_CLOJURE_VECTOR:
        return hp_next_in_clojure_vector(cursor, entry);
    case HP_SHAPE_SCALA_VECTOR:
        return hp_next_in_scala_vector(cursor, entry);
    default:
        return hp_next_in_arrays(cursor, entry);
    }
}

bool hp_entries_next(struct hp_entry_cursor *cursor, struct hp_entry *entry)
{
    do {
        cursor->is_done = cursor->is_done || !next_entry(cursor, entry);
        if (cursor->is_done)
            return false;
    } while (cursor->has_entry_objects && !hp_open_entry(cursor->heap, entry));
    if (entry->has_key && cursor->view != HP_VIEW_ENTRIES)
        *entry =
            (struct hp_entry){.value = cursor->view == HP_VIEW_KEYS ? entry->key : entry->value};
    return true;
}

bool hp_is_collection(const struct hp_class *cls)
{
    struct hp_collection_layout layout;
    return hp_collection_layout(cls, &layout);
}

static uint64_t size_within(const struct hprof_heap *heap, const struct hp_object *object,
                            uint64_t *steps_left)
{
    struct unwrapped inner;
    if (!unwrap(heap, object, &inner))
        return HPROF_ABSENT;
    /* A ring has no null elements, so it can be counted even where its indexes were redacted. */
    bool is_redacted_ring = heap->file.redacted && inner.layout.kind->growth == HP_GROWTH_RING;
    if (states_size(&inner.layout) && !is_redacted_ring)
        return stated_size(heap, &inner);
    struct hp_entry_cursor cursor;
    if (!start_cursor(&cursor, heap, &inner, *steps_left))
        return HPROF_ABSENT;
    if (cursor.kind->shape == HP_SHAPE_TWO_LISTS)
        return cursor.array.count;
    uint64_t count = 0;
    for (struct hp_entry entry; hp_entries_next(&cursor, &entry);)
        count++;
    *steps_left = cursor.steps_left;
    return cursor.steps_left ? count : HPROF_ABSENT;
}

uint64_t hp_collection_size(const struct hprof_heap *heap, const struct hp_object *object)
{
    return size_within(heap, object, &(uint64_t){MAX_COUNTING_STEPS});
}

void hp_open_holders(const struct hprof_heap *heap, struct hp_object *object)
{
    static const struct {
        const char *name, *field;
    } holders[] = {{"clojure.lang.Atom", "state"},
                   {"java.util.concurrent.atomic.AtomicReference", "value"}};
    for (size_t i = 0; i < HP_COUNT(holders); i++) {
        struct hp_slot slot = hp_class_slot(object->cls, holders[i].name, holders[i].field);
        struct hp_object content;
        if (hp_object_follow_slot(heap, object, slot, &content))
            *object = content;
    }
}

uint64_t hp_count_entries(const struct hprof_heap *heap, const struct hp_object *object,
                          uint64_t *steps_left)
{
    struct hp_object content = *object;
    hp_open_holders(heap, &content);
    return size_within(heap, &content, steps_left);
}
