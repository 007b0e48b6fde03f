#include "index/index.h"

#include "base/system.h"
#include "store/packed.h"

bool hp_index_create(struct hprof_heap *heap)
{
    heap->index = hp_heap_alloc(heap, sizeof *heap->index);
    if (heap->index)
        heap->index->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return heap->index;
}

static void free_columns(struct hprof_heap *heap, const struct hp_part *part, void *columns)
{
    for (unsigned i = 0; i < part->columns; i++)
        hp_array_free(&heap->store, (struct hp_array *)columns + i);
}

static void free_packed(struct hprof_heap *heap, struct hp_part_state *state)
{
    for (unsigned i = 0; i < HP_MAX_PACKED; i++)
        hp_array_free(&heap->store, &state->packed[i]);
}

static void discard(struct hprof_heap *heap, struct hp_part_state *state)
{
    if (!state->self)
        return;
    if (state->part->close)
        state->part->close(state->self);
    free_columns(heap, state->part, state->self);
    free_packed(heap, state);
    free(state->self);
    *state = (struct hp_part_state){0};
}

void hp_index_free(struct hprof_heap *heap)
{
    if (!heap->index)
        return;
    for (size_t id = 0; id < HP_PART_COUNT; id++)
        discard(heap, &heap->index->parts[id]);
    hp_index_file_close(&heap->index->file);
}

static struct hp_section_name section_name(const struct hprof_heap *heap,
                                           const struct hp_part *part, unsigned column)
{
    uint64_t edges = part->ignores_edges ? 0 : heap->options.edges;
    return (struct hp_section_name){(edges + 1) << 32 | part->id << 16 | column, part->version};
}

/* Whether the saved index has all of the part's columns, which are then borrowed from it. */
static bool map_saved(struct hprof_heap *heap, const struct hp_part *part, struct hp_array *columns)
{
    if (part->saving == HP_SAVE_NEVER)
        return false;
    for (unsigned i = 0; i < part->columns; i++) {
        if (!hp_index_file_borrow(&heap->index->file, section_name(heap, part, i), &heap->work,
                                  &columns[i])) {
            free_columns(heap, part, columns);
            return false;
        }
    }
    return true;
}

static bool unpack_columns(struct hprof_heap *heap, const struct hp_part *part,
                           struct hp_array *columns)
{
    for (unsigned i = 0; i < part->packed_columns; i++) {
        struct hp_array borrowed = columns[i];
        columns[i] = (struct hp_array){0};
        if (!hp_unpack(&heap->store, &heap->work, &borrowed, &columns[i]))
            return false;
    }
    return true;
}

static bool is_ready(const struct hprof_heap *heap, const struct hp_part *part)
{
    return __atomic_load_n(&heap->index->views[part->id], __ATOMIC_ACQUIRE);
}

static bool fill(struct hprof_heap *heap, struct hp_part_state *state, void *offered)
{
    const struct hp_part *part = state->part;
    if (map_saved(heap, part, state->self))
        return unpack_columns(heap, part, state->self);
    state->is_unsaved = part->saving != HP_SAVE_NEVER;
    if (!offered)
        return part->build(heap, state->self);
    memcpy(state->self, offered, part->columns * sizeof(struct hp_array));
    memset(offered, 0, part->columns * sizeof(struct hp_array));
    return true;
}

static bool make_ready(struct hprof_heap *heap, const struct hp_part *part, void *offered)
{
    if (is_ready(heap, part))
        return true;
    struct hp_index *index = heap->index;
    struct hp_part_state *state = &index->parts[part->id];
    *state = (struct hp_part_state){part, .self = hp_calloc(1, part->size)};
    if (!state->self)
        return hp_no_memory(heap);
    const void *view = NULL;
    if (fill(heap, state, offered))
        view = part->open ? part->open(heap, state->self) : state->self;
    if (!view) {
        discard(heap, state);
        return false;
    }
    if (state->is_unsaved)
        index->has_unsaved_parts |= part->saving == HP_SAVE_ALWAYS || index->file.bytes;
    __atomic_store_n(&index->views[part->id], view, __ATOMIC_RELEASE);
    return true;
}

bool hp_index_require_list(struct hprof_heap *heap, const struct hp_part *const *parts)
{
    for (enum hp_part_id id = 0; id < HP_PART_COUNT; id++)
        for (const struct hp_part *const *part = parts; *part; part++)
            if ((*part)->id == id && !make_ready(heap, *part, NULL))
                return false;
    return true;
}

enum hprof_status hp_index_require_shared_list(struct hprof_heap *heap, struct hprof_error *error,
                                               const struct hp_part *const *parts)
{
    while (*parts && is_ready(heap, *parts))
        parts++;
    if (!*parts)
        return HPROF_OK;
    pthread_mutex_lock(&heap->index->lock);
    struct hprof_error of_last_query = heap->error;
    heap->error = (struct hprof_error){0};
    hp_index_require_list(heap, parts);
    enum hprof_status status = heap->error.status;
    if (status && error)
        *error = heap->error;
    heap->error = of_last_query;
    pthread_mutex_unlock(&heap->index->lock);
    return status;
}

bool hp_index_offer(struct hprof_heap *heap, const struct hp_part *part, void *columns)
{
    bool ok = make_ready(heap, part, columns);
    free_columns(heap, part, columns);
    return ok;
}

static bool list_columns(struct hprof_heap *heap, struct hp_part_state *state,
                         struct hp_index_update *update)
{
    free_packed(heap, state);
    for (unsigned i = 0; i < state->part->columns; i++) {
        struct hp_new_section column = {section_name(heap, state->part, i),
                                        .array = (struct hp_array *)state->self + i};
        if (i < state->part->packed_columns) {
            if (!hp_pack(&heap->store, &heap->work, column.array, &state->packed[i]))
                return false;
            column.array = &state->packed[i];
        }
        if (!HP_PUSH(&update->added, column))
            return hp_no_memory(heap);
    }
    return true;
}

bool hp_index_list_unsaved(struct hprof_heap *heap, struct hp_index_update *update)
{
    for (size_t id = 0; id < HP_PART_COUNT; id++)
        if (heap->index->parts[id].is_unsaved &&
            !list_columns(heap, &heap->index->parts[id], update))
            return false;
    return true;
}

void hp_index_mark_saved(struct hprof_heap *heap)
{
    for (size_t id = 0; id < HP_PART_COUNT; id++) {
        heap->index->parts[id].is_unsaved = false;
        free_packed(heap, &heap->index->parts[id]);
    }
    heap->index->has_unsaved_parts = false;
}
