/*
 * Writes each method, signature and file name of the stacks only once.
 *
 * The writer does not allocate, and a caller's text may change after the call. So from the first
 * frame until the heap begins, the upper part of the buffer holds a hash table with copies of the
 * strings. A table that is full starts again, so a small buffer only makes the dump larger.
 */
#ifndef HP_WRITER_FRAME_STRINGS_H
#define HP_WRITER_FRAME_STRINGS_H

#include "writer/writer.h"

/* Returns the id of a string with this text, which it writes unless the table has it. */
uint64_t hp_write_frame_string(struct hprof_writer *writer, const char *text);
/* Returns the table's memory to the buffer. */
void hp_drop_frame_strings(struct hprof_writer *writer);

#endif
