/*
 * Describes records in words for `hprof-dump print`.
 *
 * The command works on the raw records and never builds a heap, so it can list a dump that is too
 * damaged to analyze. A first pass collects the strings and class names (names.h). The second pass
 * turns each record into one line, in which those names stand beside their ids.
 */
#ifndef HPROF_DUMP_PRINT_DESCRIBE_H
#define HPROF_DUMP_PRINT_DESCRIBE_H

#include "hprof-dump/print/names.h"

/* One line of text. Text that does not fit is truncated with an ellipsis. */
struct line {
    char text[2048];
    size_t length;
};

/* Receives one value, which lies at `at` in the dump. Returns false to stop. */
typedef bool value_fn(void *context, const char *role, const uint8_t *at, const char *text);

/* Returns the id that the record defines or makes a root, or HPROF_ABSENT. */
uint64_t record_id(const struct hprof_record *record);
void describe_record(const struct names *names, const struct hprof_record *record,
                     struct line *line);
/* Visits a class's members, an instance's fields, an array's elements or a trace's frames. */
bool describe_values(const struct names *names, const struct hprof_record *record, value_fn *visit,
                     void *context);

#endif
