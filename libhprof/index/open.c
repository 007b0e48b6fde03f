/* The life of a heap. */
#include "base/options.h"
#include "base/system.h"
#include "heap/index/need.h"
#include "heap/index/saved.h"
#include "heap/value.h"

#define INDEX_THRESHOLD (32 << 20)

void *hp_keep(struct hprof_heap *heap, size_t size)
{
    void *memory = hp_arena_take(&heap->arena, size);
    if (!memory)
        (void)hp_no_memory(heap);
    return memory;
}

const char *hp_keep_text(struct hprof_heap *heap, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = hp_keep(heap, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

static bool take_options(struct hprof_heap *heap, const struct hprof_heap_options *given)
{
    struct hprof_heap_options *options = &heap->options;
    if (!hp_options_copy(options, sizeof *options, given) ||
        !hp_options_copy(&heap->overrides, sizeof heap->overrides, options->layout) ||
        (unsigned)options->edges > HPROF_EDGES_MAT)
        return hp_fail(&heap->error, HPROF_ERROR_MISUSE, HP_BAD_OPTIONS);
    options->layout = &heap->overrides;
    if (options->index_dir && !(options->index_dir = hp_keep_text(heap, options->index_dir)))
        return false;
    if (!options->index_threshold)
        options->index_threshold = INDEX_THRESHOLD;
    heap->store.budget = options->memory ? options->memory : hp_memory_available();
    heap->store.dir = options->index_dir;
    hp_work_init(&heap->work, options->threads, options->progress, options->progress_context,
                 &heap->error);
    return true;
}

static bool load(struct hprof_heap *heap, const char *path, struct hp_source memory)
{
    heap->reader = hp_reader_open(path, memory, heap->options.index_dir, &heap->work);
    if (!heap->reader)
        return false;
    heap->bytes = heap->reader->source.bytes;
    heap->id_size = heap->reader->info.id_size;
    if (!hp_read_outline(heap) || !hp_find_index(heap, path) || !hp_need(heap, HP_PART_CENSUS) ||
        !hp_build_classes(heap) || !hp_tell_dialect(heap))
        return false;
    hp_prepare_values(heap);
    return hp_find_sizes(heap) && hp_size_flat_values(heap) && hp_add_up(heap) &&
           hp_close_defects(heap);
}

static struct hprof_heap *open_heap(const char *path, struct hp_source memory,
                                    const struct hprof_heap_options *options,
                                    struct hprof_error *error)
{
    struct hprof_heap *heap = hp_calloc(1, sizeof *heap);
    if (heap && take_options(heap, options) && load(heap, path, memory))
        return heap;
    if (error && !heap)
        (void)hp_fail_memory(error);
    else if (error && error->status == HPROF_OK)
        *error = heap->error;
    hprof_heap_close(heap);
    return NULL;
}

struct hprof_heap *hprof_heap_open(const char *path, const struct hprof_heap_options *options,
                                   struct hprof_error *error)
{
    return open_heap(path, (struct hp_source){.fd = -1}, options, error);
}

struct hprof_heap *hprof_heap_open_memory(const void *bytes, size_t length,
                                          const struct hprof_heap_options *options,
                                          struct hprof_error *error)
{
    return open_heap(NULL, (struct hp_source){bytes, length, -1}, options, error);
}

void hprof_heap_close(struct hprof_heap *heap)
{
    if (!heap)
        return;
    struct hp_outline *outline = &heap->outline;
    struct hp_map *maps[] = {&outline->strings,  &outline->load_of,         &outline->note_of,
                             &heap->texts,       &heap->class_names,        &heap->threads,
                             &heap->class_by_id, &heap->class_of_instances, &heap->class_of_arrays,
                             &heap->single_sizes};
    void *blocks[] = {outline->listed_strings.items,
                      outline->loads.items,
                      outline->stacks.items,
                      outline->notes.items,
                      outline->spans.items,
                      heap->defects.items,
                      heap->ids.window};
    for (size_t i = 0; i < HP_COUNT(maps); i++)
        hp_map_free(maps[i]);
    for (size_t i = 0; i < HP_COUNT(blocks); i++)
        free(blocks[i]);
    for (size_t i = 0; i < HP_COLUMN_COUNT; i++)
        hp_array_free(&heap->store, &heap->columns[i]);
    hp_index_close(&heap->index);
    hprof_reader_close(heap->reader);
    hp_arena_free(&heap->arena);
    free(heap);
}

const struct hprof_error *hprof_heap_error(const struct hprof_heap *heap)
{
    return &heap->error;
}

const struct hprof_reader *hprof_heap_reader(const struct hprof_heap *heap)
{
    return heap->reader;
}

const struct hprof_summary *hprof_heap_summary(const struct hprof_heap *heap)
{
    return &heap->summary;
}
