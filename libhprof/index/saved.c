#include "index/saved.h"

#include "base/system.h"
#include "index/largest.h"
#include "model/mapping.h"

#include <limits.h>
#include <xxhash.h>

/*
 * Raise this with any change that reaches several parts: to their ids, the numbering of the nodes
 * or the tree, the edges, or how sizes are found. A change within one part raises that part's
 * version.
 */
#define INDEX_VERSION 6
#define SUFFIX ".hprof-index"
#define SAMPLED_BLOCKS 64
#define SAMPLED_BYTES 4096
#define MAX_NAME 200 /* This leaves room for our suffixes in a file name. */

static uint64_t make_key(const struct hprof_heap *heap)
{
    const struct hprof_reader *reader = heap->file.reader;
    const struct hprof_vm_layout *vm = heap->options.layout;
    uint64_t length = reader->source.length;
    const uint64_t facts[] = {INDEX_VERSION,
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
    /* Parts such as the owners depend on what classes and fields are called. */
    if (heap->mapping)
        key = XXH3_64bits_withSeed(&heap->mapping->hash, sizeof heap->mapping->hash, key);
    uint64_t bytes = hp_min(SAMPLED_BYTES, length);
    for (uint64_t i = 0; i < SAMPLED_BLOCKS; i++) {
        uint64_t at = (length - bytes) * i / (SAMPLED_BLOCKS - 1);
        key = XXH3_64bits_withSeed(heap->file.bytes + at, bytes, key);
        hp_source_release(&reader->source, at, at + bytes);
    }
    return key;
}

/* In a folder that serves many dumps, a hash of the whole path keeps their indexes apart. */
static bool name_in_folder(char out[PATH_MAX], const char *dir, const char *below, const char *dump)
{
    const char *name = strrchr(dump, '/') + 1;
    return dir && snprintf(out, PATH_MAX, "%s%s/%s-%016llx" SUFFIX, dir, below,
                           strlen(name) > MAX_NAME ? "dump" : name,
                           (unsigned long long)XXH3_64bits(dump, strlen(dump))) < PATH_MAX;
}

static bool name_beside(char out[PATH_MAX], const char *dump)
{
    return strlen(strrchr(dump, '/')) <= MAX_NAME &&
           snprintf(out, PATH_MAX, "%s" SUFFIX, dump) < PATH_MAX;
}

static bool name_in_cache(char out[PATH_MAX], const char *dump)
{
    const char *cache = secure_getenv("XDG_CACHE_HOME");
    return cache && *cache == '/'
               ? name_in_folder(out, cache, "/libhprof", dump)
               : name_in_folder(out, secure_getenv("HOME"), "/.cache/libhprof", dump);
}

/* An index that cannot be opened just now may hold more than this run builds, so it must stay. */
static bool is_temporary_failure(int cause)
{
    return cause == EMFILE || cause == ENFILE || cause == ENOMEM;
}

static bool wants_index(const struct hprof_heap *heap)
{
    return !heap->options.no_index && S_ISREG(heap->file.reader->file.st_mode) &&
           heap->file.reader->source.length >= heap->options.index_threshold;
}

bool hp_find_saved_index(struct hprof_heap *heap, const char *path)
{
    struct hp_index *index = heap->index;
    char dump[PATH_MAX], names[HP_COUNT(index->paths)][PATH_MAX];
    if (!wants_index(heap) || !realpath(path, dump))
        return true;
    size_t count = 0;
    if (heap->options.index_dir) {
        count += name_in_folder(names[0], heap->options.index_dir, "", dump);
    } else {
        count += name_beside(names[0], dump);
        count += name_in_cache(names[count], dump);
    }
    index->key = make_key(heap);
    for (size_t i = 0; i < count; i++) {
        index->paths[i] = hp_heap_strdup(heap, names[i]);
        if (!index->paths[i])
            return false;
        errno = 0;
        if (index->file.bytes || hp_index_file_open(&index->file, names[i], index->key))
            continue;
        if (is_temporary_failure(errno)) {
            index->paths[0] = NULL;
            break;
        }
    }
    return true;
}

/* Whether the folder does not take the file, so that the next one is worth trying. */
static bool is_refusal(int cause)
{
    return cause == EACCES || cause == EPERM || cause == EROFS || cause == EXDEV ||
           cause == ENOENT || cause == EEXIST;
}

enum hprof_status hprof_heap_save_index(struct hprof_heap *heap)
{
    struct hp_index *index = heap->index;
    heap->error = (struct hprof_error){0};
    if (!index->has_unsaved_parts || !index->paths[0])
        return HPROF_OK;
    /* The largest objects cost little to add, and spare a later run from reading the tree. */
    if (hp_part_view(heap, HP_PART_DOMINATORS) && !hp_index_require(heap, &hp_largest_part))
        return heap->error.status;
    if (hp_index_write(heap, index->paths[0]))
        return HPROF_OK;
    if (index->paths[1] && is_refusal(heap->error.system_error)) {
        heap->error = (struct hprof_error){0};
        hp_index_write(heap, index->paths[1]);
    }
    return heap->error.status;
}
