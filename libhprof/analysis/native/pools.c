#include "analysis/native/pools.h"

#include "base/system.h"
#include "model/pass.h"

struct class_layout {
    bool is_cleaner;
    struct hp_buffer_layout buffer;
    struct hp_cleaner_layout cleaner;
};

struct buffer_search {
    struct hprof_heap *heap;
    struct hp_buffer_pools *pools;
    /* Both arrays are indexed by class. */
    bool *chosen;
    struct class_layout *layouts;
    struct hp_array used_cleaners; /* It has the ids of the cleaners that have run. */
    uint64_t buffer_capacity, cleaner_capacity;
    _Atomic uint64_t buffer_count, cleaner_count;
};

static void choose_classes(struct buffer_search *search)
{
    HP_FOR_EACH_CLASS (cls, search->heap) {
        struct class_layout *layout = &search->layouts[cls->index];
        if (!cls->objects)
            continue;
        if (hp_cleaner_layout(cls, &layout->cleaner)) {
            layout->is_cleaner = true;
            search->chosen[cls->index] = true;
            search->cleaner_capacity += cls->objects;
        } else if (hp_buffer_layout(cls, &layout->buffer)) {
            search->chosen[cls->index] = true;
            search->buffer_capacity += cls->objects;
        }
    }
}

static void collect_cleaner(struct buffer_search *search, const struct hp_object *object)
{
    if (!hp_cleaner_has_run(search->heap, object, &search->layouts[object->cls->index].cleaner))
        return;
    uint64_t *ids = search->used_cleaners.data;
    uint64_t index = search->cleaner_count++;
    if (index < search->cleaner_capacity)
        ids[index] = object->id;
}

static void collect_buffer(struct buffer_search *search, const struct hp_object *object)
{
    struct hp_buffer buffer;
    if (!hp_read_buffer(search->heap, object, &search->layouts[object->cls->index].buffer, &buffer))
        return;
    uint64_t index = search->buffer_count++;
    if (index < search->buffer_capacity)
        search->pools->buffers[index].buffer = buffer;
}

static bool collect_object(void *context, const struct hp_object *object, unsigned worker,
                           struct hprof_error *error)
{
    (void)worker, (void)error;
    struct buffer_search *search = context;
    if (search->layouts[object->cls->index].is_cleaner)
        collect_cleaner(search, object);
    else
        collect_buffer(search, object);
    return true;
}

/* Most dumps have so few buffers that the scan sampled them all, which saves a pass. */
static bool collect_objects(struct buffer_search *search)
{
    struct hprof_heap *heap = search->heap;
    HP_FOR_EACH_CLASS (cls, heap)
        if (search->chosen[cls->index] && cls->sample_count != cls->objects)
            return hp_each_object(heap, "finding buffers", search->chosen, collect_object, search);
    HP_FOR_EACH_CLASS (cls, heap) {
        if (!search->chosen[cls->index])
            continue;
        struct hp_object object;
        for (uint32_t i = 0; i < cls->sample_count; i++)
            if (hp_object_at(heap, cls->samples[i].offset, &object))
                collect_object(search, &object, 0, NULL);
    }
    return true;
}

/* At one address, a buffer that owns memory precedes a wrapper, and a longer one a shorter. */
static int compare_addresses(const void *left, const void *right)
{
    const struct hp_buffer *a = &((const struct hp_pooled_buffer *)left)->buffer;
    const struct hp_buffer *b = &((const struct hp_pooled_buffer *)right)->buffer;
    int order = hp_order(a->address, b->address);
    order = order ? order : hp_order(a->kind, b->kind);
    order = order ? order : hp_order(b->bytes, a->bytes);
    return order ? order : hp_order(a->id, b->id);
}

static bool contains(const uint64_t *sorted, uint64_t count, uint64_t id)
{
    size_t index = hp_count_below(sorted, count, sizeof *sorted, id);
    return index < count && sorted[index] == id;
}

/* Drops the buffers that were freed, and those bytes of a wrapper that another buffer covers. */
static void fill_pools(const struct buffer_search *search)
{
    struct hp_buffer_pools *pools = search->pools;
    uint64_t buffer_count = hp_min(search->buffer_count, search->buffer_capacity);
    uint64_t cleaner_count = hp_min(search->cleaner_count, search->cleaner_capacity);
    hp_sort(search->used_cleaners.data, cleaner_count, sizeof(uint64_t), hp_compare_u64);
    hp_sort(pools->buffers, buffer_count, sizeof *pools->buffers, compare_addresses);
    uint64_t covered_end = 0;
    for (uint64_t i = 0; i < buffer_count; i++) {
        struct hp_buffer buffer = pools->buffers[i].buffer;
        if (contains(search->used_cleaners.data, cleaner_count, buffer.cleaner_id))
            continue;
        uint64_t end = buffer.address + hp_min(buffer.bytes, UINT64_MAX - buffer.address);
        if (buffer.kind == HPROF_NATIVE_WRAPPED && pools->has_sizes) {
            uint64_t begin = hp_max(buffer.address, covered_end);
            if (end <= begin)
                continue;
            buffer.bytes = end - begin;
        }
        covered_end = hp_max(covered_end, end);
        pools->buffers[pools->count++].buffer = buffer;
        pools->rows[buffer.kind].buffers++;
        pools->rows[buffer.kind].committed += buffer.bytes;
    }
}

static bool run_search(struct buffer_search *search)
{
    struct hprof_heap *heap = search->heap;
    struct hp_buffer_pools *pools = search->pools;
    search->chosen = hp_calloc(heap->classes.count, sizeof *search->chosen);
    search->layouts = hp_calloc(heap->classes.count, sizeof *search->layouts);
    if (!search->chosen || !search->layouts)
        return hp_no_memory(heap);
    choose_classes(search);
    if (!search->buffer_capacity)
        return true;
    if (!hp_heap_array(heap, &pools->array, search->buffer_capacity, sizeof *pools->buffers))
        return false;
    pools->buffers = pools->array.data;
    if (!hp_heap_array(heap, &search->used_cleaners, search->cleaner_capacity, sizeof(uint64_t)))
        return false;
    if (!collect_objects(search))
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
    struct buffer_search search = {.heap = heap, .pools = pools};
    bool ok = run_search(&search);
    hp_array_free(&heap->store, &search.used_cleaners);
    free(search.chosen);
    free(search.layouts);
    complete_rows(pools);
    return ok;
}

void hp_buffer_pools_free(struct hprof_heap *heap, struct hp_buffer_pools *pools)
{
    hp_array_free(&heap->store, &pools->array);
}
