#include "index/answers.h"

#include "base/system.h"

#include <xxhash.h>

/* Raise this with any change to the stored form, or to the rows that a recorded query gives. */
#define ANSWERS_VERSION 1

/* A heap records no more than this, and no more than this part of its memory budget. */
#define MAX_RECORDED_BYTES (32 << 20)
#define BUDGET_DIVISOR 16
#define MAX_RECORDED_ANSWERS 128

/* The rows stay in memory until the heap is closed, because a caller may keep their strings. */
struct hp_answers {
    struct recorded_answer {
        uint64_t tag;
        struct hp_array bytes;
    } items[MAX_RECORDED_ANSWERS];
    size_t count, saved_count;
    uint64_t bytes;
};

/* This follows the rows. It has what the query did to the heap besides giving them. */
struct effects {
    uint64_t roots_inferred;
};

struct hp_answer hp_answer_begin(struct hprof_heap *heap, const char *name,
                                 const struct hp_answer_rows *rows, hp_any_fn *visit, void *context)
{
    struct hp_answer answer = {
        heap, rows, visit, context, .remaining = UINT64_MAX, .is_recording = heap->index->paths[0]};
    hp_answer_depends_on_text(&answer, name);
    hp_answer_depends_on(&answer, rows->type->size);
    hp_answer_depends_on(&answer, heap->options.edges);
    /* This is the only thing in the model that an earlier query can have changed. */
    hp_answer_depends_on(&answer, heap->summary.roots_inferred);
    return answer;
}

void hp_answer_depends_on(struct hp_answer *answer, uint64_t number)
{
    answer->key = XXH3_64bits((const uint64_t[]){answer->key, number}, 2 * sizeof number);
}

void hp_answer_depends_on_text(struct hp_answer *answer, const char *text)
{
    hp_answer_depends_on(answer, text ? XXH3_64bits(text, strlen(text)) : 0);
}

static uint64_t tag_of(const struct hp_answer *answer)
{
    return HP_FIRST_TAG_OF_ANSWERS | answer->key;
}

static bool find_answer(struct hprof_heap *heap, uint64_t tag, struct hp_array *bytes)
{
    const struct hp_answers *answers = heap->index->answers;
    for (size_t i = 0; answers && i < answers->count; i++) {
        *bytes = answers->items[i].bytes;
        if (answers->items[i].tag == tag)
            return true;
    }
    struct hp_section_name name = {tag, ANSWERS_VERSION};
    return hp_index_file_borrow(&heap->index->file, name, &heap->work, bytes);
}

static void deliver(struct hp_answer *answer, const void *row)
{
    if (answer->remaining)
        answer->remaining =
            answer->rows->deliver(answer->visit, answer->context, row) ? answer->remaining - 1 : 0;
}

bool hp_answer_replay(struct hp_answer *answer)
{
    struct hprof_heap *heap = answer->heap;
    struct hp_row_reader reader = {.heap = heap};
    heap->error = (struct hprof_error){0};
    if (!answer->is_recording || !find_answer(heap, tag_of(answer), &reader.rows))
        return false;
    answer->is_recording = false;
    struct effects effects;
    reader.rows.bytes -= sizeof effects;
    memcpy(&effects, (const char *)reader.rows.data + reader.rows.bytes, sizeof effects);
    if (effects.roots_inferred && !heap->summary.roots_inferred)
        heap->summary.roots_inferred = true;
    for (const void *row; answer->remaining && (row = hp_row_read(&reader));)
        deliver(answer, row);
    free(reader.copy.items);
    return true;
}

static size_t room_for_rows(const struct hprof_heap *heap)
{
    const struct hp_answers *answers = heap->index->answers;
    uint64_t limit = hp_min(MAX_RECORDED_BYTES, heap->store.budget / BUDGET_DIVISOR);
    return (size_t)(limit - hp_min(limit, answers ? answers->bytes : 0));
}

bool hp_answer_add(struct hp_answer *answer, const void *row)
{
    if (answer->is_recording &&
        !hp_row_write(&answer->writer, answer->rows->type, row, room_for_rows(answer->heap))) {
        answer->is_recording = false;
        hp_row_writer_free(&answer->writer);
    }
    deliver(answer, row);
    return answer->is_recording || answer->remaining;
}

/* An answer that cannot be kept is no error, because the caller has had its rows. */
static void keep(struct hp_answer *answer)
{
    struct hp_index *index = answer->heap->index;
    if (!index->answers)
        index->answers = hp_calloc(1, sizeof *index->answers);
    struct hp_answers *answers = index->answers;
    if (!answers || answers->count == MAX_RECORDED_ANSWERS)
        return;
    struct effects effects = {answer->heap->summary.roots_inferred};
    size_t length = answer->writer.bytes.count;
    if (!HP_RESERVE(&answer->writer.bytes, length + sizeof effects))
        return;
    memcpy(answer->writer.bytes.items + length, &effects, sizeof effects);
    answer->writer.bytes.count += sizeof effects;
    answers->items[answers->count++] =
        (struct recorded_answer){tag_of(answer), HP_ARRAY_FROM_LIST(answer->writer.bytes)};
    answers->bytes += answer->writer.bytes.count;
    answer->writer.bytes.items = NULL;
}

/* Without this, a series of queries would keep resident all the pages that any of them has read. */
static void release_pages(const struct hprof_heap *heap)
{
    const struct hp_index_file *file = &heap->index->file;
    if (file->bytes)
        madvise((void *)file->bytes, (size_t)file->length, MADV_DONTNEED);
    hp_source_release(&heap->file.reader->source, 0, heap->file.reader->source.length);
}

enum hprof_status hp_answer_end(struct hp_answer *answer)
{
    enum hprof_status status = answer->heap->error.status;
    if (answer->is_recording && status == HPROF_OK) {
        keep(answer);
        release_pages(answer->heap);
    }
    hp_row_writer_free(&answer->writer);
    return status;
}

bool hp_has_unsaved_answers(const struct hprof_heap *heap)
{
    const struct hp_answers *answers = heap->index->answers;
    return answers && answers->saved_count < answers->count;
}

bool hp_answers_list_unsaved(struct hprof_heap *heap, struct hp_index_update *update)
{
    struct hp_answers *answers = heap->index->answers;
    if (!answers)
        return true;
    for (size_t i = answers->saved_count; i < answers->count; i++) {
        struct hp_new_section section = {{answers->items[i].tag, ANSWERS_VERSION},
                                         &answers->items[i].bytes,
                                         .is_expendable = true};
        if (!HP_PUSH(&update->added, section))
            return hp_no_memory(heap);
    }
    return true;
}

void hp_answers_mark_saved(struct hprof_heap *heap)
{
    struct hp_answers *answers = heap->index->answers;
    if (answers)
        answers->saved_count = answers->count;
}

void hp_answers_free(struct hprof_heap *heap)
{
    struct hp_answers *answers = heap->index ? heap->index->answers : NULL;
    for (size_t i = 0; answers && i < answers->count; i++)
        hp_array_free(&heap->store, &answers->items[i].bytes);
    free(answers);
}
