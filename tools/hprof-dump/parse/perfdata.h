/* Reads a copy of the hsperfdata file in which HotSpot publishes its counters. */
#ifndef HPROF_DUMP_PARSE_PERFDATA_H
#define HPROF_DUMP_PARSE_PERFDATA_H

#include "hprof-dump/parse/span.h"

enum perf_unit {
    PERF_UNIT_NONE = 1,
    PERF_UNIT_BYTES = 2,
    PERF_UNIT_TICKS = 3,
    PERF_UNIT_EVENTS = 4,
    PERF_UNIT_STRING = 5,
    PERF_UNIT_HERTZ = 6,
};

/* Its spans point into the file. */
struct perf_entry {
    struct span name;
    enum perf_unit unit; /* It comes from the file, so it may be none of the values above. */
    bool is_text;
    int64_t number;
    struct span text;
};

struct perf_cursor {
    struct span file;
    bool little_endian;
    uint32_t offset, remaining;
};

/* A file that is not ready yet, or has another version, yields no entries. */
void perfdata_begin(struct perf_cursor *cursor, struct span file);
/* Reads the next number or text. Returns false at the end, or at an entry that is out of bounds. */
bool perfdata_next(struct perf_cursor *cursor, struct perf_entry *entry);
bool perfdata_find(struct span file, const char *name, struct perf_entry *entry);

#endif
