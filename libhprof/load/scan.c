#include "heap/scan/census.h"

#include "base/system.h"
#include "graph/graph.h"
#include "heap/scan/names.h"
#include "heap/scan/notes.h"

#define ORDINARY_BYTES 1024

bool hp_check_class_limits(uint64_t classes, uint64_t array_classes, struct hprof_error *error)
{
    return (classes <= HP_MAX_CLASSES && array_classes <= HP_MAX_ARRAY_CLASSES) ||
           hp_fail(error, HPROF_ERROR_LIMIT,
                   "the dump names more than the limit of %u classes, or of %u array classes; it "
                   "is likely corrupt, so copy or take it again",
                   HP_MAX_CLASSES, HP_MAX_ARRAY_CLASSES);
}

HP_INLINE struct hp_counter **shortcut(struct hp_teller *teller, uint8_t tag, uint64_t class_id)
{
    return &teller->shortcuts[tag == HP_SUB_INSTANCE]
                             [hp_sample_hash(class_id) >> (64 - HP_SHORTCUT_BITS)];
}

/* For instances or object arrays. Null where there is none yet. */
HP_INLINE struct hp_counter *known_counter(struct hp_teller *teller, uint8_t tag, uint64_t class_id)
{
    struct hp_counter *counter = *shortcut(teller, tag, class_id);
    return HP_LIKELY(counter && counter->tally.key == class_id)
               ? counter
               : hp_map_pointer(tag == HP_SUB_INSTANCE ? &teller->instances : &teller->arrays,
                                class_id);
}

static struct hp_counter *add_counter(struct hp_teller *teller, uint8_t tag, uint64_t key)
{
    const struct hprof_heap *heap = teller->heap;
    bool is_array = tag != HP_SUB_INSTANCE;
    if (!hp_check_class_limits(teller->counters.count, teller->arrays.count, teller->error))
        return NULL;
    size_t residues = is_array ? HP_RESIDUES_EACH * sizeof(uint32_t) : 0;
    struct hp_counter *counter = hp_arena_take(&teller->arena, sizeof *counter + residues);
    struct hp_map *map = is_array ? &teller->arrays : &teller->instances;
    if (!counter || !HP_PUSH(&teller->counters, counter) ||
        (tag != HP_SUB_PRIMITIVE_ARRAY && !hp_map_put(map, key, (uintptr_t)counter))) {
        (void)hp_fail_memory(teller->error);
        return NULL;
    }
    *counter = (struct hp_counter){
        .usual = UINT64_MAX,
        .threshold = UINT64_MAX,
        .residues = is_array ? (uint32_t *)(counter + 1) : NULL,
        .tally = {.key = key, .shortest = UINT32_MAX, .tag = tag},
        .extras = hp_note_extras(hp_class_note(heap, key)),
        .is_chunk = hp_text_is(heap, hp_class_name_id(heap, key), "jdk/internal/vm/StackChunk")};
    if (tag == HP_SUB_PRIMITIVE_ARRAY)
        teller->primitives[key] = counter;
    return counter;
}

static bool note_record(struct hp_teller *teller, enum hp_column column, const uint8_t *at)
{
    return HP_PUSH(&teller->records[column - HP_CLASS_RECORDS],
                   (uint64_t)(at - teller->heap->bytes)) ||
           hp_fail_memory(teller->error);
}

static bool add_sample(struct hp_teller *teller, struct hp_counter *counter, const uint8_t *at,
                       uint32_t length)
{
    const struct hprof_heap *heap = teller->heap;
    struct hp_sample sample = {hp_load_id(at + 1, heap->id_size), (uint64_t)(at - heap->bytes),
                               .length = length};
    if (counter->samples.count == 2 * HP_MAX_SAMPLES)
        hp_thin_samples(counter);
    return HP_PUSH(&counter->samples, sample) || hp_fail_memory(teller->error);
}

/* Returns the length of the instance with its helper arrays, or 0 on failure. */
static uint64_t look_closer(struct hp_teller *teller, struct hp_counter *counter, const uint8_t *at,
                            uint64_t room)
{
    unsigned id_size = teller->heap->id_size;
    uint32_t packed = hp_load32(at + HP_INSTANCE_LENGTH(id_size));
    struct hp_tally *tally = &counter->tally;
    tally->shortest = (uint32_t)hp_min(tally->shortest, packed);
    tally->longest = (uint32_t)hp_max(tally->longest, packed);
    if (!counter->extras && !counter->is_chunk &&
        packed <= ORDINARY_BYTES - HP_INSTANCE_DATA(id_size))
        counter->usual = HP_INSTANCE_DATA(id_size) + (uint64_t)packed;
    if (counter->is_chunk && !note_record(teller, HP_CHUNK_RECORDS, at))
        return 0;
    struct hp_extras extras;
    uint64_t length = hp_read_extras(at, room, id_size, counter->extras, &extras);
    tally->own_bytes = hp_saturated_sum(tally->own_bytes, extras.size);
    teller->census.tail_references += hp_tail_references(&extras);
    return length;
}

static bool count_other(struct hp_teller *teller, const uint8_t *at)
{
    unsigned id_size = teller->heap->id_size;
    if (*at == HP_SUB_CLASS) {
        if (hp_note_is_stand_in(hp_class_note(teller->heap, hp_load_id(at + 1, id_size))))
            return true;
        uint64_t slot = hp_id_slot(hp_load_id(at + 1, id_size));
        hp_id_adder_flush(&(struct hp_id_adder){.builder = teller->adder.builder},
                          (struct hp_id_word){slot >> 6, 1ull << (slot & 63)});
        return note_record(teller, HP_CLASS_RECORDS, at) &&
               hp_check_class_limits(teller->records[0].count, 0, teller->error);
    }
    if (!hp_root_body_size(*at, id_size))
        return true;
    hp_bit_set(teller->census.root_kinds, *at);
    return note_record(teller, HP_ROOT_RECORDS, at);
}

static struct hp_counter *counter_for(struct hp_teller *teller, const uint8_t *at)
{
    unsigned id_size = teller->heap->id_size;
    const uint8_t *key =
        at + (*at == HP_SUB_INSTANCE ? HP_INSTANCE_CLASS(id_size) : HP_ARRAY_CLASS(id_size));
    if (*at != HP_SUB_INSTANCE && *at != HP_SUB_OBJECT_ARRAY)
        return teller->primitives[*key] ? teller->primitives[*key]
                                        : add_counter(teller, HP_SUB_PRIMITIVE_ARRAY, *key);
    uint64_t id = hp_load_id(key, id_size);
    struct hp_counter *counter = known_counter(teller, *at, id), **way = shortcut(teller, *at, id);
    if (counter && (!*way || (*way)->tally.count < counter->tally.count))
        *way = counter;
    return counter ? counter : add_counter(teller, *at, id);
}

HP_INLINE void count_array(struct hp_counter *counter, uint32_t length)
{
    counter->tally.elements += length;
    counter->residues[length % HP_RESIDUES_EACH]++;
}

/* Counts any whole sub-record. Returns its length with its helper arrays, or 0 on failure. */
static uint64_t count_slowly(struct hp_teller *teller, const uint8_t *at, uint64_t length,
                             uint64_t room)
{
    unsigned id_size = teller->heap->id_size;
    bool is_array = hp_tag_is_array(*at);
    if (!is_array && *at != HP_SUB_INSTANCE)
        return count_other(teller, at) ? length : 0;
    struct hp_counter *counter = counter_for(teller, at);
    uint64_t id = hp_load_id(at + 1, id_size);
    uint32_t count =
        hp_load32(at + (is_array ? HP_ARRAY_LENGTH(id_size) : HP_INSTANCE_LENGTH(id_size)));
    if (!counter ||
        (hp_sample_hash(id) <= counter->threshold && !add_sample(teller, counter, at, count)))
        return 0;
    counter->tally.count++;
    hp_id_add(&teller->adder, &teller->gathered, id);
    if (!is_array)
        return look_closer(teller, counter, at, room);
    count_array(counter, count);
    return length;
}

/*
 * Counts ordinary objects of classes that it has met, up to the first other sub-record. It calls
 * nothing but at the end of a word of ids, so that all its state fits the registers.
 */
HP_INLINE const uint8_t *count_ordinary(struct hp_teller *teller, const uint8_t *at,
                                        const uint8_t *stop, const uint8_t *end, unsigned id_size)
{
    struct hp_id_word gathered = teller->gathered;
    /* An ordinary instance is short, so it needs no check of its own against the end. */
    if (end - stop < ORDINARY_BYTES)
        stop = end - at > ORDINARY_BYTES ? end - ORDINARY_BYTES : at;
    for (uint64_t length; at < stop; at += length) {
        HP_PREFETCH_SCAN(at);
        struct hp_counter *counter;
        uint64_t id = hp_load_id(at + 1, id_size);
        if (HP_LIKELY(*at == HP_SUB_INSTANCE)) {
            uint64_t key = hp_load_id(at + HP_INSTANCE_CLASS(id_size), id_size);
            length = hp_subrecord_length(at, ORDINARY_BYTES, id_size);
            counter = known_counter(teller, HP_SUB_INSTANCE, key);
            if (HP_UNLIKELY(!counter || length != counter->usual ||
                            hp_sample_hash(id) <= counter->threshold))
                break;
        } else {
            const uint8_t *key = at + HP_ARRAY_CLASS(id_size);
            if (*at == HP_SUB_PRIMITIVE_ARRAY && *key < HPROF_TYPE_LIMIT)
                counter = teller->primitives[*key];
            else if (*at == HP_SUB_OBJECT_ARRAY)
                counter = known_counter(teller, HP_SUB_OBJECT_ARRAY, hp_load_id(key, id_size));
            else
                break;
            length = hp_subrecord_length(at, ORDINARY_BYTES, id_size);
            if (HP_UNLIKELY(!counter || length > (uint64_t)(end - at) ||
                            hp_sample_hash(id) <= counter->threshold))
                break;
            count_array(counter, hp_load32(at + HP_ARRAY_LENGTH(id_size)));
        }
        counter->tally.count++;
        hp_id_add(&teller->adder, &gathered, id);
    }
    teller->gathered = gathered;
    return at;
}

HP_TUNED static const uint8_t *count_ordinary_tuned(struct hp_teller *teller, const uint8_t *at,
                                                    const uint8_t *stop, const uint8_t *end)
{
    return count_ordinary(teller, at, stop, end, 8);
}

/*
 * Counts the sub-records that begin before `stop`. Returns where the next begins, which is before
 * `stop` if that one is broken, or null on failure.
 */
static const uint8_t *count_run(struct hp_teller *teller, const uint8_t *at, const uint8_t *stop,
                                const uint8_t *end)
{
    unsigned id_size = teller->heap->id_size;
    for (;;) {
        at = id_size == 8 && HP_CAN_RUN_TUNED ? count_ordinary_tuned(teller, at, stop, end)
                                              : count_ordinary(teller, at, stop, end, id_size);
        uint64_t room = (uint64_t)(end - at);
        uint64_t length = at < stop ? hp_subrecord_length(at, room, id_size) : UINT64_MAX;
        if (length > room)
            break;
        if (!(length = count_slowly(teller, at, length, room)))
            return NULL;
        at += length;
    }
    hp_id_adder_flush(&teller->adder, teller->gathered);
    return at;
}

/* Counts a task's worth from the first segment of `span`, and moves its beginning on. */
static bool count_stride(struct hp_teller *teller, struct hp_span *span)
{
    const uint8_t *bytes = teller->heap->bytes, *at = bytes + span->begin;
    const uint8_t *stop =
        bytes +
        hp_min(span->segment_end, span->begin + hp_span_bytes(teller->heap->reader->source.length));
    at = count_run(teller, at, stop, bytes + span->segment_end);
    if (!at)
        return false;
    span->begin = at < stop ? span->segment_end : (uint64_t)(at - bytes);
    return at >= stop ||
           HP_PUSH(&teller->breaks, (struct hp_break){(uint64_t)(at - bytes), span->segment_end}) ||
           hp_fail_memory(teller->error);
}

/* A span of several segments is short, and stays one piece. A long segment is cut into many. */
static bool count_span(void *context, uint64_t task, unsigned worker, struct hprof_error *error)
{
    struct hp_teller *teller = (struct hp_teller *)context + worker;
    struct hprof_heap *heap = teller->heap;
    teller->error = error;
    for (struct hp_span span = heap->outline.spans.items[task]; span.begin < span.end;) {
        struct hp_span piece = span;
        do {
            if (!count_stride(teller, &span))
                return false;
        } while (span.begin == span.segment_end && hp_span_advance(&span, heap->bytes));
        if (span.begin < span.segment_end)
            piece.end = span.begin;
        else
            span.begin = span.end;
        piece.segment_end = hp_min(piece.segment_end, piece.end);
        hp_source_release(&heap->reader->source, piece.begin, piece.end);
        if (!(HP_PUSH(&teller->pieces, piece) || hp_fail_memory(error)) ||
            !hp_work_advance(&heap->work, piece.end - piece.begin, error))
            return false;
    }
    return true;
}

static void free_teller(struct hp_teller *teller)
{
    for (size_t i = 0; i < teller->counters.count; i++)
        free(teller->counters.items[i]->samples.items);
    for (size_t i = 0; i < HP_COUNT(teller->records); i++)
        free(teller->records[i].items);
    free(teller->counters.items);
    free(teller->pieces.items);
    free(teller->breaks.items);
    hp_map_free(&teller->instances);
    hp_map_free(&teller->arrays);
    hp_arena_free(&teller->arena);
}

static uint64_t object_records(const struct hprof_heap *heap)
{
    const struct hp_census *census = hp_census_of(heap);
    return census->instances + census->object_arrays + census->primitive_arrays +
           HP_LENGTH(heap, HP_CLASS_RECORDS, uint64_t);
}

static bool finish_ids(struct hprof_heap *heap, struct hp_id_builder *builder)
{
    struct hp_census *census = HP_COLUMN(heap, HP_CENSUS, struct hp_census);
    if (object_records(heap) >= HP_MAX_NODES)
        return hp_fail(&heap->error, HPROF_ERROR_LIMIT,
                       "the dump holds %llu objects, and the limit is below %u",
                       (unsigned long long)object_records(heap), HP_MAX_NODES);
    if (!hp_id_builder_finish(builder, &heap->columns[HP_ID_PAGES], &census->id_shift,
                              &census->ids))
        return false;
    struct hp_ids ids;
    struct hp_sample *samples = HP_COLUMN(heap, HP_SAMPLES, struct hp_sample);
    if (!hp_ids_open(&ids, &heap->columns[HP_ID_PAGES], census->id_shift))
        return hp_no_memory(heap);
    for (uint64_t i = 0; i < HP_LENGTH(heap, HP_SAMPLES, struct hp_sample); i++)
        samples[i].distance = hp_ids_distance(&ids, samples[i].id);
    free(ids.window);
    return true;
}

bool hp_take_census(struct hprof_heap *heap)
{
    unsigned threads = heap->work.threads;
    struct hp_id_builder builder;
    struct hp_teller *tellers = hp_calloc(threads, sizeof *tellers);
    if (!tellers)
        return hp_no_memory(heap);
    for (unsigned i = 0; i < threads; i++) {
        tellers[i].heap = heap;
        tellers[i].adder.builder = &builder;
    }
    bool ok = hp_id_builder_begin(&builder, heap->outline.heap_bytes, &heap->store, &heap->work) &&
              hp_work_phase(&heap->work, "counting objects", heap->outline.heap_bytes) &&
              hp_work_run(&heap->work, heap->outline.spans.count, count_span, tellers) &&
              hp_merge_tellers(heap, tellers) && finish_ids(heap, &builder);
    hp_id_builder_free(&builder);
    for (unsigned i = 0; i < threads; i++)
        free_teller(&tellers[i]);
    free(tellers);
    return ok;
}

static bool report_breaks(struct hprof_heap *heap)
{
    const struct hp_break *breaks = HP_COLUMN(heap, HP_BREAKS, struct hp_break);
    for (uint64_t i = 0; i < HP_LENGTH(heap, HP_BREAKS, struct hp_break); i++) {
        char message[256];
        hp_subrecord_explain(heap->bytes + breaks[i].offset, breaks[i].end - breaks[i].offset,
                             heap->id_size, message, sizeof message);
        if (!hp_add_defect(heap, breaks[i].offset, HPROF_SEVERITY_DAMAGE, "%s", message))
            return false;
    }
    return true;
}

bool hp_open_census(struct hprof_heap *heap)
{
    const struct hp_census *census = hp_census_of(heap);
    unsigned long long repeated = object_records(heap) - census->ids;
    heap->nodes = (uint32_t)census->ids + 1;
    heap->has_duplicates = repeated;
    return (hp_ids_open(&heap->ids, &heap->columns[HP_ID_PAGES], census->id_shift) ||
            hp_no_memory(heap)) &&
           report_breaks(heap) &&
           (!repeated ||
            hp_add_defect(heap, HPROF_ABSENT, HPROF_SEVERITY_WARNING,
                          "%llu records repeat the id of an earlier object or class; references "
                          "lead to the first",
                          repeated));
}
