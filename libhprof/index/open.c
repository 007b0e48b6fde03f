/* Opens and closes a heap. This runs the loader's stages, with the saved index in between. */
#include "base/options.h"
#include "base/system.h"
#include "index/answers.h"
#include "index/saved.h"
#include "load/load.h"
#include "load/scan.h"

#define DEFAULT_INDEX_THRESHOLD (32 << 20)

static bool build_scan(struct hprof_heap *heap, void *self)
{
    return hp_scan(heap, self);
}

static const void *open_scan(struct hprof_heap *heap, void *self)
{
    return hp_load_model(heap, self) ? self : NULL;
}

static const struct hp_part scan_part = {.id = HP_PART_SCAN,
                                         .version = 2,
                                         .saving = HP_SAVE_WITH_OTHERS,
                                         .ignores_edges = true,
                                         .size = sizeof(struct hp_scan_result),
                                         .columns = HP_COLUMNS(struct hp_scan_result),
                                         .build = build_scan,
                                         .open = open_scan};

static bool copy_options(struct hprof_heap *heap, const struct hprof_heap_options *given)
{
    struct hprof_heap_options *options = &heap->options;
    struct hprof_vm_layout *layout = hp_heap_alloc(heap, sizeof *layout);
    if (!layout)
        return false;
    if (!hp_options_copy(options, sizeof *options, given) ||
        !hp_options_copy(layout, sizeof *layout, options->layout) ||
        (unsigned)options->edges > HPROF_EDGES_MAT)
        return hp_fail(&heap->error, HPROF_ERROR_MISUSE, HP_BAD_OPTIONS);
    options->layout = layout;
    if (!options->index_threshold)
        options->index_threshold = DEFAULT_INDEX_THRESHOLD;
    if (!options->index_dir)
        return true;
    options->index_dir = hp_heap_strdup(heap, options->index_dir);
    return options->index_dir;
}

struct input {
    const char *path; /* It is null for a dump in memory. */
    struct hp_source memory;
    const int *unpacked; /* Unless this is null, the path is an archive and this is its dump. */
};

static bool load(struct hprof_heap *heap, struct input input,
                 const struct hprof_heap_options *given)
{
    if (!copy_options(heap, given) || !hp_index_create(heap))
        return false;
    const struct hprof_heap_options *options = &heap->options;
    heap->store.budget = options->memory ? options->memory : hp_memory_available();
    heap->store.dir = options->index_dir;
    hp_work_init(&heap->work, options->threads, options->progress, options->progress_context,
                 &heap->error);
    if (!hp_load_file(heap, input.path, input.memory) || !hp_find_saved_index(heap, input.path))
        return false;
    if (input.unpacked && !hp_reader_map_unpacked(heap->file.reader, *input.unpacked, &heap->error))
        return false;
    if (!hp_load_top_level(heap))
        return false;
    hp_confirm_saved_index(heap);
    return hp_index_require(heap, &scan_part);
}

static struct hprof_heap *open_heap(struct input input, const struct hprof_heap_options *options,
                                    struct hprof_error *error)
{
    struct hprof_heap *heap = hp_calloc(1, sizeof *heap);
    if (!heap) {
        (void)hp_fail_memory(error);
        return NULL;
    }
    if (load(heap, input, options))
        return heap;
    if (error && error->status == HPROF_OK)
        *error = heap->error;
    hprof_heap_close(heap);
    return NULL;
}

struct hprof_heap *hprof_heap_open(const char *path, const struct hprof_heap_options *options,
                                   struct hprof_error *error)
{
    return open_heap((struct input){path, .memory = {.fd = -1}}, options, error);
}

struct hprof_heap *hprof_heap_open_memory(const void *bytes, size_t length,
                                          const struct hprof_heap_options *options,
                                          struct hprof_error *error)
{
    return open_heap((struct input){.memory = {bytes, length, .fd = -1}}, options, error);
}

struct hprof_heap *hprof_heap_open_unpacked(int fd, const char *archive,
                                            const struct hprof_heap_options *options,
                                            struct hprof_error *error)
{
    return open_heap((struct input){archive, {.fd = -1}, &fd}, options, error);
}

void hprof_heap_close(struct hprof_heap *heap)
{
    if (!heap)
        return;
    hp_answers_free(heap);
    hp_index_free(heap);
    hp_unload(heap);
    hp_arena_free(&heap->arena);
    free(heap);
}
