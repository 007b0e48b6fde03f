/*
 * Stores the rows of a query as bytes that do not depend on where anything lies in memory.
 *
 * A row is one of the public structs, with everything that it points to. Its type lists only the
 * members that are pointers. The stored form is a copy of all those structs and strings, in which
 * each pointer has become an offset or a class's index, followed by a list of where they are.
 * Reading a row back therefore needs no type.
 */
#ifndef HP_INDEX_ROWS_H
#define HP_INDEX_ROWS_H

#include "model/heap.h"

enum hp_pointer_kind {
    HP_POINTS_TO_TEXT,
    HP_POINTS_TO_CLASS,
    HP_POINTS_TO_STRUCT,
    HP_POINTS_TO_ARRAY, /* The array holds pointers to structs. */
    HP_POINTS_WITHIN,   /* Another member of the row leads to the same struct. */
};

/* Any pointer may be null. */
struct hp_row_pointer {
    enum hp_pointer_kind kind;
    size_t offset;
    const struct hp_row_type *target;
    size_t count_offset; /* For an array, a size_t at this offset has its length. */
};

struct hp_row_type {
    size_t size;
    const struct hp_row_pointer *pointers;
    size_t pointer_count;
};

/* It starts as all zeros. */
struct hp_row_writer {
    HP_LIST(uint8_t) bytes;
    /* These are about the current row. */
    size_t start;
    HP_LIST(struct hp_row_copy) copies;
    HP_LIST(struct hp_row_slot) slots;
};

/* Returns false if memory runs out or the rows exceed `max_bytes`. It sets no error. */
bool hp_row_write(struct hp_row_writer *writer, const struct hp_row_type *type, const void *row,
                  size_t max_bytes);
void hp_row_writer_free(struct hp_row_writer *writer);

/* The caller sets the first two members, and frees `copy.items`. */
struct hp_row_reader {
    struct hprof_heap *heap;
    struct hp_array rows;
    uint64_t position;
    HP_LIST(uint8_t) copy;
};

/*
 * Returns the next row, or null at the end and on failure. The row lasts until the next call, and
 * its strings as long as the stored bytes.
 */
const void *hp_row_read(struct hp_row_reader *reader);

#endif
