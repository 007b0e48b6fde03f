/*
 * Answers questions about one heap dump.
 *
 * Opening a heap scans the dump once. Each query then builds any further structures that it needs,
 * or maps them from the saved index. Only one thread at a time may run a query on a heap. The
 * library starts its own worker threads.
 *
 * A query passes its rows to a callback. A row and its strings are valid only during that call, but
 * a struct hprof_class lives as long as the heap. A callback returns false to stop the query, which
 * is not an error. After any status other than HPROF_OK, hprof_heap_error() gives the cause.
 */
#ifndef HPROF_HEAP_H
#define HPROF_HEAP_H

#include <hprof/heap/core.h>
#include <hprof/heap/diff.h>
#include <hprof/heap/find.h>
#include <hprof/heap/findings.h>
#include <hprof/heap/holders.h>
#include <hprof/heap/index.h>
#include <hprof/heap/leaks.h>
#include <hprof/heap/loaders.h>
#include <hprof/heap/object.h>
#include <hprof/heap/owners.h>
#include <hprof/heap/path.h>
#include <hprof/heap/references.h>
#include <hprof/heap/resolve.h>
#include <hprof/heap/runtime.h>
#include <hprof/heap/series.h>
#include <hprof/heap/sizes.h>
#include <hprof/heap/threads.h>
#include <hprof/heap/tree.h>
#include <hprof/heap/values.h>
#include <hprof/heap/verify.h>
#include <hprof/heap/waste.h>

#endif
