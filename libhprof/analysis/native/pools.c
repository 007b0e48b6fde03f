#include "analysis/native/pools.h"

#include "analysis/selection.h"
#include "base/system.h"
#include "java/java.h"

struct buffer_search {
    struct hprof_heap *heap;
    struct hp_buffer_pools *pools;
    /* Both arrays are indexed by class. */
    bool *chosen;
    struct hp_memory_layout *layouts;
    struct hp_selection selection;
    bool has_segments;
    /* These are sets: two of ids, and one of addresses. */
    struct hp_map used_cleaners, image_buffers, image_addresses;
    uint64_t found, capacity;
    uint64_t entries_left; /* This bounds the walks of the arenas' lists, which may be corrupt. */
};

static void choose_classes(struct buffer_search *search)
{
    HP_FOR_EACH_CLASS (cls, search->heap) {
        if (!cls->objects)
            continue;
        search->layouts[cls->index] = hp_memory_layout(cls);
        enum hp_memory_role role = search->layouts[cls->index].role;
        search->chosen[cls->index] = role != HP_MEMORY_NONE && role != HP_MEMORY_ARENA_ENTRY;
        search->has_segments |= role == HP_MEMORY_SEGMENT || role == HP_MEMORY_ARENA_LIST;
        if (role == HP_MEMORY_ARENA_ENTRY)
            search->entries_left += cls->objects;
        if (role == HP_MEMORY_BUFFER || role == HP_MEMORY_SEGMENT || role == HP_MEMORY_ARENA_ENTRY)
            search->capacity += cls->objects;
    }
}

static const struct hp_memory_layout *layout_of(const struct buffer_search *search,
                                                const struct hp_object *object)
{
    return &search->layouts[object->cls->index];
}

static bool add_to_set(struct buffer_search *search, struct hp_map *set, uint64_t key)
{
    return !key || hp_map_put(set, key, 1) || hp_no_memory(search->heap);
}

/* Notes what a cleaner or an image reader says about its buffer. */
static bool note_object(struct buffer_search *search, const struct hp_object *object)
{
    const struct hprof_heap *heap = search->heap;
    const struct hp_memory_layout *layout = layout_of(search, object);
    if (layout->role == HP_MEMORY_CLEANER && hp_cleaner_has_run(heap, object, layout))
        return add_to_set(search, &search->used_cleaners, object->id);
    if (layout->role != HP_MEMORY_IMAGE_READER)
        return true;
    return add_to_set(search, &search->image_buffers, hp_read_or_zero(heap, object, layout->link));
}

static void add_range(struct buffer_search *search, const struct hp_buffer *buffer)
{
    if (search->found < search->capacity)
        search->pools->buffers[search->found++].buffer = *buffer;
}

static bool collect_buffer(struct buffer_search *search, const struct hp_object *object)
{
    struct hp_buffer buffer;
    bool is_original = hp_read_buffer(search->heap, object, layout_of(search, object), &buffer);
    if (is_original && !hp_map_get(&search->used_cleaners, buffer.cleaner_id))
        add_range(search, &buffer);
    if (!hp_map_get(&search->image_buffers, object->id))
        return true;
    return add_to_set(search, &search->image_addresses, buffer.address);
}

/* Closing an arena drops its list, so whatever is on one has not been freed. */
static void collect_arena(struct buffer_search *search, struct hp_object object)
{
    const struct hprof_heap *heap = search->heap;
    while (search->entries_left &&
           hp_object_follow_slot(heap, &object, layout_of(search, &object)->link, &object)) {
        const struct hp_memory_layout *layout = layout_of(search, &object);
        struct hp_buffer buffer;
        if (layout->role != HP_MEMORY_ARENA_ENTRY)
            return;
        bool has_range = hp_read_arena_entry(heap, &object, layout, &buffer);
        if (has_range)
            add_range(search, &buffer);
        /* All closed arenas share one entry that has neither, and it must not count for each. */
        if (has_range || hp_read_or_zero(heap, &object, layout->link))
            search->entries_left--;
    }
}

static bool collect_object(struct buffer_search *search, const struct hp_object *object)
{
    const struct hp_memory_layout *layout = layout_of(search, object);
    struct hp_buffer buffer;
    if (layout->role == HP_MEMORY_BUFFER)
        return collect_buffer(search, object);
    if (layout->role == HP_MEMORY_ARENA_LIST)
        collect_arena(search, *object);
    if (layout->role == HP_MEMORY_SEGMENT && hp_read_segment(search->heap, object, layout, &buffer))
        add_range(search, &buffer);
    return true;
}

static bool each_selected(struct buffer_search *search,
                          bool (*visit)(struct buffer_search *, const struct hp_object *))
{
    struct hp_object object;
    for (uint64_t at = 0; hp_selection_next(search->heap, &search->selection, &at, &object);)
        if (!visit(search, &object))
            return false;
    return true;
}

/* At one address, a buffer that owns memory precedes the others, and a longer one a shorter. */
static int compare_addresses(const void *left, const void *right)
{
    const struct hp_buffer *a = &((const struct hp_pooled_buffer *)left)->buffer;
    const struct hp_buffer *b = &((const struct hp_pooled_buffer *)right)->buffer;
    int order = hp_order(a->address, b->address);
    order = order ? order : hp_order(a->may_overlap, b->may_overlap);
    order = order ? order : hp_order(b->bytes, a->bytes);
    order = order ? order : hp_order(a->kind, b->kind);
    return order ? order : hp_order(a->id, b->id);
}

/* Drops those bytes of a wrapper or a segment that another one covers. */
static void fill_pools(const struct buffer_search *search)
{
    struct hp_buffer_pools *pools = search->pools;
    hp_sort(pools->buffers, search->found, sizeof *pools->buffers, compare_addresses);
    uint64_t covered_end = 0;
    for (uint64_t i = 0; i < search->found; i++) {
        struct hp_buffer buffer = pools->buffers[i].buffer;
        uint64_t end = buffer.address + hp_min(buffer.bytes, UINT64_MAX - buffer.address);
        if (buffer.may_overlap && pools->has_sizes) {
            uint64_t begin = hp_max(buffer.address, covered_end);
            if (end <= begin)
                continue;
            buffer.bytes = end - begin;
        }
        covered_end = hp_max(covered_end, end);
        bool is_jdk_image = hp_map_get(&search->image_addresses, buffer.address);
        pools->buffers[pools->count++] =
            (struct hp_pooled_buffer){buffer, .is_jdk_image = is_jdk_image};
        pools->rows[buffer.kind].buffers++;
        pools->rows[buffer.kind].committed += buffer.bytes;
    }
}

static bool run_search(struct buffer_search *search)
{
    struct hprof_heap *heap = search->heap;
    struct hp_buffer_pools *pools = search->pools;
    search->layouts =
        hp_backing_calloc(hp_heap_backing(heap), heap->classes.count, sizeof *search->layouts);
    if (!search->chosen || !search->layouts)
        return hp_no_memory(heap);
    choose_classes(search);
    if (!search->capacity)
        return true;
    if (search->has_segments && !hp_index_require(heap, &hp_offsets_part))
        return false;
    if (!hp_heap_array(heap, &pools->array, search->capacity, sizeof *pools->buffers))
        return false;
    pools->buffers = pools->array.data;
    if (!hp_select(heap, search->chosen, &search->selection))
        return false;
    if (!each_selected(search, note_object))
        return false;
    if (!each_selected(search, collect_object))
        return false;
    fill_pools(search);
    return true;
}

static void complete_rows(struct hp_buffer_pools *pools)
{
    static const char *const names[HP_NATIVE_KINDS] = {
        [HPROF_NATIVE_DIRECT] = "Direct buffers",
        [HPROF_NATIVE_MAPPED] = "Mapped buffers",
        [HPROF_NATIVE_WRAPPED] = "Wrapped buffers",
        [HPROF_NATIVE_SEGMENT] = "Memory segments",
    };
    for (unsigned kind = HPROF_NATIVE_DIRECT; kind < HP_NATIVE_KINDS; kind++) {
        struct hprof_native_row *row = &pools->rows[kind];
        row->kind = kind;
        row->name = names[kind];
        row->reserved = row->peak = HPROF_ABSENT;
        if (!pools->has_sizes)
            row->committed = HPROF_ABSENT;
    }
}

bool hp_find_buffers(struct hprof_heap *heap, struct hp_buffer_pools *pools)
{
    *pools = (struct hp_buffer_pools){.are_known = hp_has_native_buffers(heap),
                                      .has_sizes = !heap->file.redacted};
    if (!pools->are_known)
        return true;
    bool *chosen = hp_calloc(heap->classes.count, sizeof *chosen);
    struct buffer_search search = {.heap = heap, .chosen = chosen, .pools = pools};
    bool ok = run_search(&search);
    hp_selection_free(heap, &search.selection);
    hp_map_free(&search.used_cleaners);
    hp_map_free(&search.image_buffers);
    hp_map_free(&search.image_addresses);
    free(chosen);
    hp_backing_free(search.layouts);
    complete_rows(pools);
    return ok;
}

void hp_buffer_pools_free(struct hprof_heap *heap, struct hp_buffer_pools *pools)
{
    hp_array_free(&heap->store, &pools->array);
}
