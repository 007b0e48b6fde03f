/*
 * The index saves results as well as the parts that they are computed from. An *answer* is all the
 * rows that one query gave (rows.h). It is found again by a hash of the query's name and arguments,
 * and its rows then go to the caller's callback as if they had just been computed.
 *
 *     struct hp_answer answer = hp_answer_begin(heap, "name", &rows, visit, context);
 *     hp_answer_depends_on(&answer, argument);
 *     if (!hp_answer_replay(&answer))
 *         compute(heap, argument, a callback that calls hp_answer_add(), &answer);
 *     return hp_answer_end(&answer);
 *
 * Only whole answers are kept, so a query that is being recorded runs on after its caller has had
 * enough. A heap without an index records nothing, and neither does a query that fails.
 */
#ifndef HP_INDEX_ANSWERS_H
#define HP_INDEX_ANSWERS_H

#include "index/index.h"
#include "index/rows.h"

/* This stands for any of the public callback types. */
typedef void hp_any_fn(void);

struct hp_answer_rows {
    const struct hp_row_type *type;
    /* Casts the callback back to its type, and calls it. */
    bool (*deliver)(hp_any_fn *visit, void *context, const void *row);
};

struct hp_answer {
    struct hprof_heap *heap;
    const struct hp_answer_rows *rows;
    hp_any_fn *visit;
    void *context;
    uint64_t remaining; /* The caller wants so many more rows. It may lower this at the start. */
    bool is_recording;  /* The caller may clear this at the start, to bypass the index. */
    uint64_t key;
    struct hp_row_writer writer;
};

struct hp_answer hp_answer_begin(struct hprof_heap *heap, const char *name,
                                 const struct hp_answer_rows *rows, hp_any_fn *visit,
                                 void *context);
/* Both add an argument to the key. The text may be null. */
void hp_answer_depends_on(struct hp_answer *answer, uint64_t number);
void hp_answer_depends_on_text(struct hp_answer *answer, const char *text);

/* Delivers the saved rows. It returns false if there are none, and the query has to run. */
bool hp_answer_replay(struct hp_answer *answer);
/* Records and delivers a computed row. It returns whether the query is to go on. */
bool hp_answer_add(struct hp_answer *answer, const void *row);
/* Keeps what was recorded, and returns the query's status. */
enum hprof_status hp_answer_end(struct hp_answer *answer);

bool hp_has_unsaved_answers(const struct hprof_heap *heap);
/* Adds the answers that the file lacks to an update. */
bool hp_answers_list_unsaved(struct hprof_heap *heap, struct hp_index_update *update);
void hp_answers_mark_saved(struct hprof_heap *heap);
void hp_answers_free(struct hprof_heap *heap);

#endif
