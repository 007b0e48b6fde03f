/*
 * Declared threads. A thread's stack is written at once, but its root is a sub-record and must wait
 * for the heap phase. The caller's handles are kept in a linked list until then.
 */
#ifndef HP_WRITER_THREAD_H
#define HP_WRITER_THREAD_H

#include "writer/writer.h"

/* The contents of a struct hprof_writer_thread. */
struct __attribute__((may_alias)) hp_declared_thread {
    uint64_t cookie, id;
    uint32_t serial, frame_count;
    struct hp_declared_thread *next;
};

/* Writes the root of each declared thread, at the start of the heap. */
void hp_write_thread_roots(struct hprof_writer *writer);

#endif
