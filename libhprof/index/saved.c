#include "heap/index/saved.h"

#include "base/system.h"

#include <limits.h>
#include <xxhash.h>

/* Raise it with any change to a column, to the edges or to how sizes are found. */
#define INDEX_VERSION 3
#define SUFFIX ".hprof-index"
#define SAMPLED_BLOCKS 64
#define SAMPLED_BYTES 4096
#define MOST_NAME 200 /* leaves room for our suffixes in a file name */

_Static_assert(HP_COLUMN_COUNT <= HP_INDEX_SECTIONS, "each column needs a section");

static uint64_t make_key(const struct hprof_heap *heap)
{
    const struct hprof_reader *reader = heap->reader;
    const struct hprof_vm_layout *vm = &heap->overrides;
    uint64_t length = reader->source.length;
    const uint64_t facts[] = {INDEX_VERSION,
                              HP_COLUMN_COUNT,
                              sizeof(void *),
                              length,
                              (uint64_t)reader->file.st_size,
                              (uint64_t)reader->file.st_mtim.tv_sec,
                              (uint64_t)reader->file.st_mtim.tv_nsec,
                              heap->summary.dump,
                              heap->options.edges,
                              vm->header,
                              vm->reference,
                              vm->alignment,
                              vm->contended_padding,
                              vm->field_rules};
    uint64_t key = XXH3_64bits(HPROF_VERSION, sizeof HPROF_VERSION);
    key = XXH3_64bits_withSeed(facts, sizeof facts, key);
    key = XXH3_64bits_withSeed(vm->array_base, sizeof vm->array_base, key);
    uint64_t bytes = hp_min(SAMPLED_BYTES, length);
    for (uint64_t i = 0; i < SAMPLED_BLOCKS; i++) {
        uint64_t at = (length - bytes) * i / (SAMPLED_BLOCKS - 1);
        key = XXH3_64bits_withSeed(heap->bytes + at, bytes, key);
        hp_source_release(&reader->source, at, at + bytes);
    }
    return key;
}

/* In a folder that serves many dumps, a hash of the whole path tells their indexes apart. */
static bool name_in_folder(char out[PATH_MAX], const char *dir, const char *below, const char *dump)
{
    const char *name = strrchr(dump, '/') + 1;
    return dir && snprintf(out, PATH_MAX, "%s%s/%s-%016llx" SUFFIX, dir, below,
                           strlen(name) > MOST_NAME ? "dump" : name,
                           (unsigned long long)XXH3_64bits(dump, strlen(dump))) < PATH_MAX;
}

static bool name_beside(char out[PATH_MAX], const char *dump)
{
    return strlen(strrchr(dump, '/')) <= MOST_NAME &&
           snprintf(out, PATH_MAX, "%s" SUFFIX, dump) < PATH_MAX;
}

static bool name_in_cache(char out[PATH_MAX], const char *dump)
{
    const char *cache = secure_getenv("XDG_CACHE_HOME");
    return cache && *cache == '/'
               ? name_in_folder(out, cache, "/libhprof", dump)
               : name_in_folder(out, secure_getenv("HOME"), "/.cache/libhprof", dump);
}

bool hp_find_index(struct hprof_heap *heap, const char *path)
{
    const struct hprof_heap_options *options = &heap->options;
    char dump[PATH_MAX], names[2][PATH_MAX];
    if (options->no_index || !S_ISREG(heap->reader->file.st_mode) ||
        heap->reader->source.length < options->index_threshold || !realpath(path, dump))
        return true;
    size_t count = 0;
    if (options->index_dir) {
        count += name_in_folder(names[0], options->index_dir, "", dump);
    } else {
        count += name_beside(names[0], dump);
        count += name_in_cache(names[count], dump);
    }
    heap->index_key = make_key(heap);
    for (size_t i = 0; i < count; i++) {
        if (!(heap->index_paths[i] = hp_keep_text(heap, names[i])))
            return false;
        errno = 0;
        /* One that only cannot be opened just now may hold more than this run will build. */
        if (!heap->index.bytes && !hp_index_open(&heap->index, names[i], heap->index_key) &&
            (errno == EMFILE || errno == ENFILE || errno == ENOMEM)) {
            heap->index_paths[0] = NULL;
            break;
        }
    }
    return true;
}

static bool is_refusal(int cause)
{
    return cause == EACCES || cause == EPERM || cause == EROFS || cause == EXDEV ||
           cause == ENOENT || cause == EEXIST;
}

enum hprof_status hprof_heap_save_index(struct hprof_heap *heap)
{
    heap->error = (struct hprof_error){0};
    for (size_t i = 0; heap->unsaved && i < HP_COUNT(heap->index_paths); i++) {
        if (!heap->index_paths[i] || (i && !is_refusal(heap->error.system_error)))
            break;
        heap->error = (struct hprof_error){0};
        heap->unsaved = !hp_index_save(heap->index_paths[i], heap->index_key, &heap->index,
                                       &heap->store, heap->columns, HP_COLUMN_COUNT, &heap->work);
    }
    return heap->error.status;
}
