#include "index/saved.h"

#include "base/system.h"
#include "index/answers.h"
#include "index/largest.h"
#include "index/side_edges.h"
#include "model/mapping.h"
#include "reader/magic.h"

#include <limits.h>
#include <xxhash.h>

/*
 * Raise this with any change that reaches several parts: to their ids, the numbering of the nodes
 * or the tree, the edges, or how sizes are found. A change within one part raises that part's
 * version.
 */
#define INDEX_VERSION 9
#define SUFFIX ".hprof-index"
#define SAMPLED_BLOCKS 64
#define SAMPLED_BYTES 4096
#define MAX_NAME 200 /* This leaves room for our suffixes in a file name. */

static struct hp_section_name name_of_copy(bool is_of_archive)
{
    return (struct hp_section_name){is_of_archive ? HP_TAG_OF_UNPACKED : HP_TAG_OF_INFLATED, 1};
}

/*
 * A program can restore a file's size and modification time, but not its change time, and a file
 * that takes another's place has its own inode. The samples are for file systems that keep neither.
 */
static uint64_t make_key(const struct hprof_heap *heap)
{
    const struct hprof_reader *reader = heap->file.reader;
    const struct hprof_vm_layout *vm = heap->options.layout;
    uint64_t length = reader->source.length;
    const uint64_t facts[] = {INDEX_VERSION,
                              sizeof(void *),
                              length,
                              (uint64_t)reader->file.st_mtim.tv_sec,
                              (uint64_t)reader->file.st_mtim.tv_nsec,
                              (uint64_t)reader->file.st_ctim.tv_sec,
                              (uint64_t)reader->file.st_ctim.tv_nsec,
                              reader->file.st_ino,
                              heap->options.dump,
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
        key = XXH3_64bits_withSeed(reader->source.bytes + at, bytes, key);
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

/* The threshold applies to the uncompressed length, which a compressed file does not tell. */
static bool may_want_index(const struct hprof_heap *heap)
{
    const struct hprof_reader *reader = heap->file.reader;
    if (heap->options.no_index || !S_ISREG(reader->file.st_mode))
        return false;
    const struct hp_source *stored = &reader->source;
    bool is_plain =
        stored->length < strlen(HP_MAGIC) || !memcmp(stored->bytes, HP_MAGIC, strlen(HP_MAGIC));
    return !is_plain || stored->length >= heap->options.index_threshold;
}

static bool borrow_copy(struct hprof_heap *heap, bool is_of_archive)
{
    struct hp_index *index = heap->index;
    struct hp_array copy;
    if (!hp_index_file_borrow(&index->file, name_of_copy(is_of_archive), &heap->work, &copy))
        return false;
    hp_reader_borrow_copy(heap->file.reader, copy.data, copy.bytes, is_of_archive);
    index->info.holds_dump = true;
    return true;
}

bool hp_find_saved_index(struct hprof_heap *heap, const char *path)
{
    struct hp_index *index = heap->index;
    char dump[PATH_MAX], names[HP_COUNT(index->paths)][PATH_MAX];
    if (!may_want_index(heap) || !realpath(path, dump))
        return true;
    size_t count = 0;
    if (heap->options.index_dir) {
        count += name_in_folder(names[0], heap->options.index_dir, "", dump);
    } else {
        count += name_beside(names[0], dump);
        count += name_in_cache(names[count], dump);
    }
    index->key = make_key(heap);
    /* The cache comes first, because an index there has taken over from one beside the dump. */
    for (size_t i = count; i--;) {
        index->paths[i] = hp_heap_strdup(heap, names[i]);
        if (!index->paths[i])
            return false;
        if (index->file.bytes)
            continue;
        errno = 0;
        if (hp_index_file_open(&index->file, names[i], index->key)) {
            index->info.path = index->paths[i];
            index->info.bytes = (uint64_t)index->file.status.st_size;
        } else if (hp_is_temporary_failure(errno)) {
            index->paths[0] = NULL;
            break;
        }
    }
    if (!borrow_copy(heap, false))
        borrow_copy(heap, true);
    return true;
}

void hp_confirm_saved_index(struct hprof_heap *heap)
{
    if (heap->file.reader->source.length < heap->options.index_threshold)
        heap->index->paths[0] = NULL;
}

/*
 * The copy of a damaged stream is not kept, because only inflating reports the damage. Nor is one
 * that was unpacked and then inflated, because it does not tell the length in between.
 */
static bool lacks_copy(const struct hprof_heap *heap)
{
    const struct hprof_reader *reader = heap->file.reader;
    return reader->info.gzipped != reader->is_unpacked && !reader->gzip_damage.message &&
           !heap->index->info.holds_dump;
}

/* Whether the folder does not take the file, so that the next one is worth trying. */
static bool is_refusal(int cause)
{
    return cause == EACCES || cause == EPERM || cause == EROFS || cause == EXDEV ||
           cause == ENOENT || cause == EEXIST;
}

/* An index stays in the folder where it was found, if that still takes it. */
static bool write_somewhere(struct hprof_heap *heap, struct hp_index_update *update)
{
    const struct hp_index *index = heap->index;
    bool is_in_second = index->info.path && index->info.path == index->paths[1];
    update->path = index->paths[is_in_second];
    if (hp_index_file_save(update))
        return true;
    update->path = index->paths[!is_in_second];
    if (!update->path || !is_refusal(heap->error.system_error))
        return false;
    heap->error = (struct hprof_error){0};
    return hp_index_file_save(update);
}

static bool save(struct hprof_heap *heap, struct hp_index_update *update, struct hp_array *copy)
{
    struct hp_index *index = heap->index;
    bool adds_copy = lacks_copy(heap);
    if (adds_copy && !HP_PUSH(&update->added,
                              (struct hp_new_section){name_of_copy(heap->file.reader->is_unpacked),
                                                      copy, .is_mapped = true}))
        return hp_no_memory(heap);
    if (!hp_index_list_unsaved(heap, update) || !hp_answers_list_unsaved(heap, update))
        return false;
    if (!write_somewhere(heap, update))
        return false;
    hp_index_mark_saved(heap);
    hp_answers_mark_saved(heap);
    index->file.has_new_checks = false;
    index->info.path = update->path;
    index->info.bytes = update->length;
    index->info.created |= update->is_new;
    index->info.holds_dump |= adds_copy;
    return true;
}

/*
 * The largest objects spare a later run from reading the tree. The side edges spare it from linking
 * again, and whoever has asked for a path tends to look at the objects on it next.
 */
static bool add_cheap_parts(struct hprof_heap *heap)
{
    if (!hp_part_view(heap, HP_PART_DOMINATORS))
        return true;
    bool has_new_paths = heap->index->parts[HP_PART_PATHS].is_unsaved;
    return hp_index_require(heap, &hp_largest_part) &&
           (!has_new_paths || hp_index_require(heap, &hp_side_edges_part));
}

enum hprof_status hprof_heap_save_index(struct hprof_heap *heap)
{
    struct hp_index *index = heap->index;
    heap->error = (struct hprof_error){0};
    bool has_news = index->has_unsaved_parts || lacks_copy(heap);
    /* An answer that needed no part is not worth a file of its own. */
    has_news |= index->info.path && hp_has_unsaved_answers(heap);
    if (!index->paths[0] || (!has_news && !index->file.has_new_checks))
        return HPROF_OK;
    if (has_news && !add_cheap_parts(heap))
        return heap->error.status;
    const struct hp_source *source = &heap->file.reader->source;
    struct hp_array copy = {(void *)source->bytes, source->length, HP_ARRAY_BORROWED};
    struct hp_index_update update = {
        .key = index->key, .old = &index->file, .store = &heap->store, .work = &heap->work};
    /* If only the seal was to be renewed, a failure loses nothing. */
    if (!save(heap, &update, &copy) && !has_news)
        heap->error = (struct hprof_error){0};
    free(update.added.items);
    return heap->error.status;
}

const struct hprof_index_info *hprof_heap_index_info(const struct hprof_heap *heap)
{
    return heap->index->info.path ? &heap->index->info : NULL;
}
