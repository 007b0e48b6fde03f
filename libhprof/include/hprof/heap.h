/*
 * Answers questions about one heap dump.
 *
 * Opening scans the dump once. Each query then builds what more it needs, or maps it from the
 * saved index. A heap is for one thread at a time; it starts its own workers.
 *
 * A query hands its rows to a callback. A row and its strings are borrowed for the call; a
 * struct hprof_class lives as long as the heap. A callback returns false to stop, which is no
 * error. After any status but HPROF_OK, hprof_heap_error() has the cause.
 */
#ifndef HPROF_HEAP_H
#define HPROF_HEAP_H

#include <hprof/heap/core.h>
#include <hprof/heap/diff.h>
#include <hprof/heap/leaks.h>
#include <hprof/heap/path.h>
#include <hprof/heap/references.h>
#include <hprof/heap/runtime.h>
#include <hprof/heap/sizes.h>
#include <hprof/heap/threads.h>
#include <hprof/heap/tree.h>
#include <hprof/heap/values.h>
#include <hprof/heap/verify.h>
#include <hprof/heap/waste.h>

#endif
