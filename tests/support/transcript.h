/* Records the rows that a query visits as lines of text, to compare them with the expected rows. */
#ifndef TESTS_SUPPORT_TRANSCRIPT_H
#define TESTS_SUPPORT_TRANSCRIPT_H

#include <check.h>
#include <hprof/heap.h>

struct transcript {
    char text[2048];
    unsigned rows;
    unsigned stop_after; /* the number of rows after which the callback stops the query, or 0 */
};

/*
 * Appends text. In `format`, %s takes a string and %u, %x and %d take a 64-bit number. A null
 * string and HPROF_ABSENT are written as "-".
 */
void transcript_add(struct transcript *transcript, const char *format, ...);
/* Ends a row, and returns what the query's callback should return. */
bool transcript_end_row(struct transcript *transcript);
#define TRANSCRIPT_ROW(transcript, ...) \
    (transcript_add(transcript, __VA_ARGS__), transcript_end_row(transcript))

/* Checks that the transcript holds the rows of `expected`, up to the one at which it stopped. */
void transcript_check(const struct transcript *transcript, const char *expected, int line);

/*
 * Checks the rows of a query, whose arguments are given without the callback's context. It runs
 * the query to its end, and then once for each row with a callback that stops there.
 */
#define ASSERT_ROWS(expected, query, ...)                       \
    for (unsigned stop = 0, total = 0; stop <= total; stop++) { \
        struct transcript seen = {.stop_after = stop};          \
        ck_assert_int_eq(query(__VA_ARGS__, &seen), HPROF_OK);  \
        transcript_check(&seen, expected, __LINE__);            \
        total = stop ? total : seen.rows;                       \
    }

/* Checks that a query visits nothing and fails, and that `heap` has an error with these words. */
#define ASSERT_FAILS(heap, expected, words, query, ...)                  \
    do {                                                                 \
        struct transcript seen = {0};                                    \
        ck_assert_int_eq(query(__VA_ARGS__, &seen), expected);           \
        ck_assert_uint_eq(seen.rows, 0);                                 \
        transcript_check_error(hprof_heap_error(heap), expected, words); \
    } while (0)
void transcript_check_error(const struct hprof_error *error, enum hprof_status expected,
                            const char *words);

#endif
