/* Ends the declarations and begins the heap phase when the first object or root is written. */
#ifndef HP_WRITER_HEAP_H
#define HP_WRITER_HEAP_H

#include "writer/record.h"

/*
 * Begins the heap phase unless it has begun. Returns false, with the writer failed, if no new
 * sub-record may start here.
 */
bool hp_enter_heap(struct hprof_writer *writer);
bool hp_begin_subrecord_slow(struct hprof_writer *writer, uint64_t length);

/* Enters the heap, and makes room for `length` bytes as hp_make_room() does. */
HP_INLINE bool hp_begin_subrecord(struct hprof_writer *writer, uint64_t length)
{
    return hp_has_room(writer, length) || hp_begin_subrecord_slow(writer, length);
}

/* Checks the element type of an array and makes room for its sub-record. */
bool hp_begin_array(struct hprof_writer *writer, enum hprof_type type, uint64_t count);

#endif
