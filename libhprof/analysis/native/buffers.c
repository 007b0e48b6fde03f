/*
 * A DirectByteBuffer that owns its memory has a cleaner, and a file descriptor too if it is mapped.
 * A slice or duplicate has none, and keeps what it views in `att`. One with neither was wrapped
 * around an address.
 */
#include "analysis/native/buffers.h"

#include "base/system.h"
#include "model/class_table.h"
#include "model/metadata.h"
#include "model/pass.h"

#define BUFFER_CLASS "java.nio.DirectByteBuffer"

struct search {
    struct hprof_heap *heap;
    bool *chosen;
    struct hp_buffer *buffers;
    uint64_t *spent; /* the ids of cleaners that have run */
    uint64_t buffer_room, spent_room;
    _Atomic uint64_t buffer_count, spent_count;
};

static bool is_cleaner(const struct hp_class *cls)
{
    return !strcmp(cls->public.name, "jdk.internal.ref.Cleaner") ||
           !strcmp(cls->public.name, "sun.misc.Cleaner");
}

static uint64_t field(const struct hprof_heap *heap, const struct hp_object *object,
                      const char *name)
{
    uint64_t value;
    return hp_object_field(heap, object, name, &value) ? value : 0;
}

/* A cleaner leaves its list by linking to itself. */
static void take_cleaner(struct search *search, const struct hp_object *object)
{
    if (field(search->heap, object, "prev") != object->id)
        return;
    uint64_t at = search->spent_count++;
    if (at < search->spent_room)
        search->spent[at] = object->id;
}

static void take_buffer(struct search *search, const struct hp_object *object)
{
    const struct hprof_heap *heap = search->heap;
    uint64_t cleaner = field(heap, object, "cleaner");
    if (!cleaner && (field(heap, object, "att") || field(heap, object, "viewedBuffer")))
        return;
    uint64_t at = search->buffer_count++;
    if (at < search->buffer_room)
        search->buffers[at] = (struct hp_buffer){
            .id = object->id,
            .cleaner_id = cleaner,
            .address = field(heap, object, "address"),
            .bytes = field(heap, object, "capacity") & INT32_MAX,
            .kind = !cleaner                    ? HPROF_NATIVE_WRAPPED
                    : field(heap, object, "fd") ? HPROF_NATIVE_MAPPED
                                                : HPROF_NATIVE_DIRECT,
        };
}

static bool take_object(void *search, const struct hp_object *object, unsigned worker,
                        struct hprof_error *error)
{
    (void)worker, (void)error;
    (is_cleaner(object->cls) ? take_cleaner : take_buffer)(search, object);
    return true;
}

/* Most dumps have so few buffers that the census sampled them all, which saves a pass. */
static bool take_objects(struct search *search)
{
    struct hprof_heap *heap = search->heap;
    for (uint32_t i = 0; i < heap->classes.count; i++)
        if (search->chosen[i] &&
            heap->classes.items[i].sample_count != heap->classes.items[i].objects)
            return hp_each_object(heap, "finding buffers", search->chosen, take_object, search);
    struct hp_object object;
    for (uint32_t i = 0; i < heap->classes.count; i++)
        for (uint32_t k = 0; search->chosen[i] && k < heap->classes.items[i].sample_count; k++)
            if (hp_object_at(heap, heap->classes.items[i].samples[k].offset, &object))
                take_object(search, &object, 0, NULL);
    return true;
}

static void choose_classes(struct search *search)
{
    const struct hprof_heap *heap = search->heap;
    for (uint32_t i = 0; i < heap->classes.count; i++) {
        const struct hp_class *cls = &heap->classes.items[i];
        if (is_cleaner(cls))
            search->spent_room += cls->objects;
        else if (cls->objects && hp_class_ancestor(cls, BUFFER_CLASS))
            search->buffer_room += cls->objects;
        else
            continue;
        search->chosen[i] = true;
    }
}

/* At one address, what owns memory comes before what wraps it, and the longer before the shorter.
 */
static int compare_addresses(const void *left, const void *right)
{
    const struct hp_buffer *a = left, *b = right;
    return a->address != b->address ? hp_order(a->address, b->address)
           : a->kind != b->kind     ? hp_order(a->kind, b->kind)
           : a->bytes != b->bytes   ? hp_order(b->bytes, a->bytes)
                                    : hp_order(a->id, b->id);
}

static void add_to_pool(struct hp_buffers *buffers, struct hp_buffer buffer)
{
    buffers->items[buffers->count++] = buffer;
    buffers->pools[buffer.kind].buffers++;
    buffers->pools[buffer.kind].committed += buffer.bytes;
}

/* Drops the buffers that were freed, and of wrapped ones the bytes that another covers. */
static void count_once(const struct search *search, struct hp_buffers *buffers)
{
    uint64_t found = hp_min(search->buffer_count, search->buffer_room);
    uint64_t spent = hp_min(search->spent_count, search->spent_room), covered = 0;
    hp_sort(search->spent, spent, sizeof *search->spent, hp_compare_u64);
    hp_sort(search->buffers, found, sizeof *search->buffers, compare_addresses);
    for (uint64_t i = 0; i < found; i++) {
        struct hp_buffer buffer = search->buffers[i];
        size_t at = hp_count_below(search->spent, spent, sizeof *search->spent, buffer.cleaner_id);
        if (at < spent && search->spent[at] == buffer.cleaner_id)
            continue;
        uint64_t end = buffer.address + hp_min(buffer.bytes, UINT64_MAX - buffer.address);
        if (buffer.kind == HPROF_NATIVE_WRAPPED && buffers->sized) {
            uint64_t begin = hp_max(buffer.address, covered);
            if (end <= begin)
                continue;
            buffer.bytes = end - begin;
        }
        covered = hp_max(covered, end);
        add_to_pool(buffers, buffer);
    }
}

static bool search_heap(struct hprof_heap *heap, struct hp_buffers *buffers)
{
    struct search search = {.heap = heap, .chosen = hp_calloc(heap->classes.count, sizeof(bool))};
    struct hp_array spent = {0};
    if (!search.chosen)
        return hp_no_memory(heap);
    choose_classes(&search);
    bool ok = !search.buffer_room ||
              (hp_heap_array(heap, &buffers->array, search.buffer_room, sizeof *search.buffers) &&
               hp_heap_array(heap, &spent, search.spent_room, sizeof *search.spent));
    search.buffers = buffers->items = buffers->array.data;
    search.spent = spent.data;
    if (ok && search.buffer_room && (ok = take_objects(&search)))
        count_once(&search, buffers);
    hp_array_free(&heap->store, &spent);
    free(search.chosen);
    return ok;
}

/* Android keeps its direct buffers in arrays on the heap. */
static bool can_tell(const struct hprof_heap *heap)
{
    const struct hp_class *cls = hp_class_named(heap, BUFFER_CLASS);
    if (heap->dialect == HP_DIALECT_ANDROID)
        return false;
    return cls ? hp_class_slot(cls, NULL, "cleaner").type == HPROF_TYPE_OBJECT
               : heap->dialect != HP_DIALECT_RUNTIME;
}

bool hp_find_buffers(struct hprof_heap *heap, struct hp_buffers *buffers)
{
    static const char *const names[HP_NATIVE_KINDS] = {
        [HPROF_NATIVE_DIRECT] = "Direct buffers",
        [HPROF_NATIVE_MAPPED] = "Mapped buffers",
        [HPROF_NATIVE_WRAPPED] = "Wrapped buffers",
    };
    *buffers = (struct hp_buffers){.known = can_tell(heap), .sized = !heap->file.redacted};
    bool ok = !buffers->known || search_heap(heap, buffers);
    for (unsigned kind = HPROF_NATIVE_DIRECT; kind < HP_NATIVE_KINDS; kind++) {
        struct hprof_native_row *pool = &buffers->pools[kind];
        pool->kind = kind;
        pool->name = names[kind];
        pool->reserved = pool->peak = HPROF_ABSENT;
        if (!buffers->sized)
            pool->committed = HPROF_ABSENT;
    }
    return ok;
}
