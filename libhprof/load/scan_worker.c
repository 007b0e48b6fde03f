#include "load/scan_worker.h"

#include "base/saturated.h"
#include "model/extras.h"
#include "model/metadata.h"
#include "model/names.h"
#include "model/vm_names.h"
#include "reader/resume.h"

/* The fast loop takes only instances whose records are at most so long. */
#define ORDINARY_BYTES 1024
#define MAX_PLACED_CLASSES 4096

HP_INLINE uint64_t hash_id(uint64_t id)
{
    return id * 0x9e3779b97f4a7c15;
}

static int compare_samples(const void *left, const void *right)
{
    const struct hp_sample *a = left, *b = right;
    return a->id != b->id ? hp_order(hash_id(a->id), hash_id(b->id))
                          : hp_order(a->offset, b->offset);
}

void hp_thin_samples(struct hp_class_counter *counter)
{
    HP_SORT(&counter->samples, compare_samples);
    if (counter->samples.count < HP_MAX_SAMPLES)
        return;
    counter->samples.count = HP_MAX_SAMPLES;
    counter->threshold = hash_id(counter->samples.items[HP_MAX_SAMPLES - 1].id);
}

HP_INLINE struct hp_class_counter **cache_entry(struct hp_scan_worker *worker, uint8_t tag,
                                                uint64_t class_id)
{
    return &worker
                ->cache[tag == HP_SUB_INSTANCE][hash_id(class_id) >> (64 - HP_COUNTER_CACHE_BITS)];
}

/* Finds the counter for instances or object arrays. Returns null where there is none yet. */
HP_INLINE struct hp_class_counter *known_counter(struct hp_scan_worker *worker, uint8_t tag,
                                                 uint64_t class_id)
{
    struct hp_class_counter *counter = *cache_entry(worker, tag, class_id);
    return HP_LIKELY(counter && counter->stats.key == class_id)
               ? counter
               : hp_map_pointer(tag == HP_SUB_INSTANCE ? &worker->instances : &worker->arrays,
                                class_id);
}

static struct hp_class_counter *add_counter(struct hp_scan_worker *worker, uint8_t tag,
                                            uint64_t key)
{
    const struct hprof_heap *heap = worker->heap;
    bool is_array = tag != HP_SUB_INSTANCE;
    if (!hp_check_class_limits(worker->counters.count, worker->arrays.count, worker->error))
        return NULL;
    size_t residues = is_array ? HP_MAX_ALIGNMENT * sizeof(uint32_t) : 0;
    struct hp_class_counter *counter = hp_arena_take(&worker->arena, sizeof *counter + residues);
    struct hp_map *map = is_array ? &worker->arrays : &worker->instances;
    if (!counter || !HP_PUSH(&worker->counters, counter) ||
        (tag != HP_SUB_PRIMITIVE_ARRAY && !hp_map_put(map, key, (uintptr_t)counter))) {
        (void)hp_fail_memory(worker->error);
        return NULL;
    }
    *counter = (struct hp_class_counter){
        .usual_length = UINT64_MAX,
        .threshold = UINT64_MAX,
        .residues = is_array ? (uint32_t *)(counter + 1) : NULL,
        .stats = {.key = key, .shortest = UINT32_MAX, .tag = tag},
        .extras = hp_metadata_extras(hp_class_metadata(heap, key)),
        .is_chunk = hp_name_is(heap, hp_class_name_id(heap, key), HP_STACK_CHUNK_INTERNAL_NAME)};
    if (tag == HP_SUB_PRIMITIVE_ARRAY)
        worker->primitives[key] = counter;
    return counter;
}

static bool add_offset(struct hp_scan_worker *worker, struct hp_offset_list *list,
                       const uint8_t *at)
{
    return HP_PUSH(list, (uint64_t)(at - worker->heap->file.bytes)) ||
           hp_fail_memory(worker->error);
}

/* Most classes have few objects, so the list starts with room for one. */
static bool grow_samples(struct hp_scan_worker *worker, struct hp_class_counter *counter)
{
    size_t capacity = hp_max(2 * counter->samples.capacity, 1);
    struct hp_sample *larger = hp_arena_take(&worker->arena, capacity * sizeof *larger);
    if (!larger)
        return hp_fail_memory(worker->error);
    if (counter->samples.count)
        memcpy(larger, counter->samples.items, counter->samples.count * sizeof *larger);
    counter->samples.items = larger;
    counter->samples.capacity = capacity;
    return true;
}

static bool add_sample(struct hp_scan_worker *worker, struct hp_class_counter *counter,
                       const uint8_t *at, uint32_t length)
{
    const struct hprof_heap *heap = worker->heap;
    struct hp_sample sample = {hp_load_id(at + 1, heap->file.id_size),
                               (uint64_t)(at - heap->file.bytes), .length = length};
    if (counter->samples.count == 2 * HP_MAX_SAMPLES)
        hp_thin_samples(counter);
    if (counter->samples.count == counter->samples.capacity && !grow_samples(worker, counter))
        return false;
    counter->samples.items[counter->samples.count++] = sample;
    return true;
}

/* Returns the length of the instance with its helper arrays, or 0 on failure. */
static uint64_t inspect_instance(struct hp_scan_worker *worker, struct hp_class_counter *counter,
                                 const uint8_t *at, uint64_t room)
{
    unsigned id_size = worker->heap->file.id_size;
    uint32_t packed = hp_load32(at + HP_INSTANCE_LENGTH(id_size));
    struct hp_class_stats *stats = &counter->stats;
    stats->shortest = (uint32_t)hp_min(stats->shortest, packed);
    stats->longest = (uint32_t)hp_max(stats->longest, packed);
    if (!counter->extras && !counter->is_chunk &&
        packed <= ORDINARY_BYTES - HP_INSTANCE_DATA(id_size))
        counter->usual_length = HP_INSTANCE_DATA(id_size) + (uint64_t)packed;
    if (counter->is_chunk && !add_offset(worker, &worker->lists.chunk_records, at))
        return 0;
    struct hp_extras extras;
    uint64_t length = hp_read_extras(at, room, id_size, counter->extras, &extras);
    stats->own_bytes = hp_saturated_sum(stats->own_bytes, extras.size);
    worker->lists.totals.tail_references += hp_tail_references(&extras);
    return length;
}

static bool count_other(struct hp_scan_worker *worker, const uint8_t *at)
{
    unsigned id_size = worker->heap->file.id_size;
    if (*at == HP_SUB_CLASS) {
        if (hp_metadata_is_stand_in(hp_class_metadata(worker->heap, hp_load_id(at + 1, id_size))))
            return true;
        uint64_t slot = hp_id_slot(hp_load_id(at + 1, id_size));
        hp_id_adder_flush(&(struct hp_id_adder){.builder = worker->adder.builder},
                          (struct hp_id_word){slot >> 6, 1ull << (slot & 63)});
        return add_offset(worker, &worker->lists.class_records, at) &&
               hp_check_class_limits(worker->lists.class_records.count, 0, worker->error);
    }
    if (!hp_root_body_size(*at, id_size))
        return true;
    hp_bit_set(worker->lists.totals.root_kinds, *at);
    return add_offset(worker, &worker->lists.root_records, at);
}

static struct hp_class_counter *counter_for(struct hp_scan_worker *worker, const uint8_t *at)
{
    unsigned id_size = worker->heap->file.id_size;
    const uint8_t *key =
        at + (*at == HP_SUB_INSTANCE ? HP_INSTANCE_CLASS(id_size) : HP_ARRAY_CLASS(id_size));
    if (*at != HP_SUB_INSTANCE && *at != HP_SUB_OBJECT_ARRAY)
        return worker->primitives[*key] ? worker->primitives[*key]
                                        : add_counter(worker, HP_SUB_PRIMITIVE_ARRAY, *key);
    uint64_t id = hp_load_id(key, id_size);
    struct hp_class_counter *counter = known_counter(worker, *at, id),
                            **cached = cache_entry(worker, *at, id);
    if (counter && (!*cached || (*cached)->stats.count < counter->stats.count))
        *cached = counter;
    return counter ? counter : add_counter(worker, *at, id);
}

HP_INLINE void count_array(struct hp_class_counter *counter, uint32_t length)
{
    counter->stats.elements += length;
    counter->residues[length % HP_MAX_ALIGNMENT]++;
}

/* Counts any whole sub-record. Returns its length with its helper arrays, or 0 on failure. */
static uint64_t count_slowly(struct hp_scan_worker *worker, const uint8_t *at, uint64_t length,
                             uint64_t room)
{
    unsigned id_size = worker->heap->file.id_size;
    bool is_array = hp_tag_is_array(*at);
    if (!is_array && *at != HP_SUB_INSTANCE)
        return count_other(worker, at) ? length : 0;
    struct hp_class_counter *counter = counter_for(worker, at);
    uint64_t id = hp_load_id(at + 1, id_size);
    uint32_t count =
        hp_load32(at + (is_array ? HP_ARRAY_LENGTH(id_size) : HP_INSTANCE_LENGTH(id_size)));
    if (!counter || (hash_id(id) <= counter->threshold && !add_sample(worker, counter, at, count)))
        return 0;
    counter->stats.count++;
    hp_id_add(&worker->adder, &worker->gathered, id);
    if (!is_array)
        return inspect_instance(worker, counter, at, room);
    count_array(counter, count);
    return length;
}

/*
 * Counts ordinary objects of classes that it has met, up to the first other sub-record. It makes
 * a call only when a word of ids is full, so that all of its state fits in the registers.
 */
HP_INLINE const uint8_t *count_ordinary(struct hp_scan_worker *worker, const uint8_t *at,
                                        const uint8_t *stop, const uint8_t *end, unsigned id_size)
{
    struct hp_id_word gathered = worker->gathered;
    /* An ordinary instance is short, so it needs no check of its own against the end. */
    if (end - stop < ORDINARY_BYTES)
        stop = end - at > ORDINARY_BYTES ? end - ORDINARY_BYTES : at;
    for (uint64_t length; at < stop; at += length) {
        HP_PREFETCH_SCAN(at);
        struct hp_class_counter *counter;
        uint64_t id = hp_load_id(at + 1, id_size);
        if (HP_LIKELY(*at == HP_SUB_INSTANCE)) {
            uint64_t key = hp_load_id(at + HP_INSTANCE_CLASS(id_size), id_size);
            length = hp_subrecord_length(at, ORDINARY_BYTES, id_size);
            counter = known_counter(worker, HP_SUB_INSTANCE, key);
            if (HP_UNLIKELY(!counter || length != counter->usual_length ||
                            hash_id(id) <= counter->threshold))
                break;
        } else {
            const uint8_t *key = at + HP_ARRAY_CLASS(id_size);
            if (*at == HP_SUB_PRIMITIVE_ARRAY && *key < HPROF_TYPE_LIMIT)
                counter = worker->primitives[*key];
            else if (*at == HP_SUB_OBJECT_ARRAY)
                counter = known_counter(worker, HP_SUB_OBJECT_ARRAY, hp_load_id(key, id_size));
            else
                break;
            length = hp_subrecord_length(at, ORDINARY_BYTES, id_size);
            if (HP_UNLIKELY(!counter || length > (uint64_t)(end - at) ||
                            hash_id(id) <= counter->threshold))
                break;
            count_array(counter, hp_load32(at + HP_ARRAY_LENGTH(id_size)));
        }
        counter->stats.count++;
        hp_id_add(&worker->adder, &gathered, id);
    }
    worker->gathered = gathered;
    return at;
}

HP_TUNED static const uint8_t *count_ordinary_tuned(struct hp_scan_worker *worker,
                                                    const uint8_t *at, const uint8_t *stop,
                                                    const uint8_t *end)
{
    return count_ordinary(worker, at, stop, end, 8);
}

/*
 * Counts the sub-records that begin before `stop`. Returns where the next one begins, or null on
 * failure. A result before `stop` means that the sub-record there is broken.
 */
static const uint8_t *count_run(struct hp_scan_worker *worker, const uint8_t *at,
                                const uint8_t *stop, const uint8_t *end)
{
    unsigned id_size = worker->heap->file.id_size;
    for (;;) {
        at = id_size == 8 && HP_CAN_RUN_TUNED ? count_ordinary_tuned(worker, at, stop, end)
                                              : count_ordinary(worker, at, stop, end, id_size);
        uint64_t room = (uint64_t)(end - at);
        uint64_t length = at < stop ? hp_subrecord_length(at, room, id_size) : UINT64_MAX;
        if (length > room)
            break;
        if (!(length = count_slowly(worker, at, length, room)))
            return NULL;
        at += length;
    }
    hp_id_adder_flush(&worker->adder, worker->gathered);
    return at;
}

/* Counts a task's worth from the first segment of `span`, and moves its beginning on. */
static bool count_stride(struct hp_scan_worker *worker, struct hp_span *span, uint64_t limit)
{
    const uint8_t *bytes = worker->heap->file.bytes, *at = bytes + span->begin;
    const uint8_t *stop = bytes + hp_min(hp_min(span->segment_end, limit),
                                         span->begin + hp_span_bytes(&worker->heap->file));
    at = count_run(worker, at, stop, bytes + span->segment_end);
    if (!at)
        return false;
    span->begin = (uint64_t)(at - bytes);
    if (at >= stop)
        return true;
    /* Later passes stop at the broken sub-record too, and the next task begins where we resume. */
    struct hp_bad_record bad = {span->begin, span->segment_end};
    span->begin += hp_bytes_to_resume(at, bad.end - bad.offset, worker->heap->file.id_size);
    return HP_PUSH(&worker->lists.bad_records, bad) || hp_fail_memory(worker->error);
}

/* This runs after each task, so that the fast loop need not. With too many classes it gives up. */
static void note_regions(const struct hp_scan_worker *worker, const struct hp_span *task)
{
    uint64_t regions = hp_span_regions(&worker->heap->file, task);
    if (worker->counters.count > MAX_PLACED_CLASSES)
        return;
    for (size_t i = 0; i < worker->counters.count; i++) {
        struct hp_class_counter *counter = worker->counters.items[i];
        if (counter->placed != counter->stats.count)
            counter->stats.regions |= regions;
        counter->placed = counter->stats.count;
    }
}

/* A span of several segments is short and becomes one task. A long piece is cut into many. */
bool hp_scan_piece(void *workers, uint64_t task, unsigned number, struct hprof_error *error)
{
    struct hp_scan_worker *worker = (struct hp_scan_worker *)workers + number;
    struct hprof_heap *heap = worker->heap;
    worker->error = error;
    worker->arena.backing = (struct hp_backing){&heap->store, error};
    worker->instances.backing = worker->arrays.backing = worker->arena.backing;
    struct hp_span span = worker->pieces[task].span;
    uint64_t stop = worker->pieces[task].stop;
    while (span.begin < stop && !*worker->has_wrong_guess) {
        struct hp_span done = span;
        do {
            if (!count_stride(worker, &span, stop))
                return false;
        } while (span.begin == span.segment_end && hp_span_advance(&span, heap->file.bytes));
        if (span.begin < span.segment_end)
            done.end = span.begin;
        else
            span.begin = span.end;
        done.segment_end = hp_min(done.segment_end, done.end);
        hp_source_release(&heap->file.reader->source, done.begin, done.end);
        note_regions(worker, &done);
        if (!HP_PUSH(&worker->lists.tasks, done))
            return hp_fail_memory(error);
        if (!hp_work_advance(&heap->work, done.end - done.begin, error))
            return false;
    }
    if (span.begin > stop)
        *worker->has_wrong_guess = true;
    return true;
}

void hp_scan_worker_free(struct hp_scan_worker *worker)
{
    free(worker->counters.items);
    free(worker->lists.class_records.items);
    free(worker->lists.root_records.items);
    free(worker->lists.chunk_records.items);
    free(worker->lists.tasks.items);
    free(worker->lists.bad_records.items);
    hp_map_free(&worker->instances);
    hp_map_free(&worker->arrays);
    hp_arena_free(&worker->arena);
}
