/* Puts records into words, with the names that the dump gives its ids. */
#ifndef HPROF_DUMP_PRINT_DESCRIBE_H
#define HPROF_DUMP_PRINT_DESCRIBE_H

#include <hprof/reader.h>

#include "hprof-dump/id_table.h"

struct names {
    const struct hprof_reader *reader;
    struct id_table strings, classes;
};

/* One line of text. What does not fit is cut, with an ellipsis. */
struct line {
    char text[2048];
    size_t length;
};

/* Takes one value that lies at `at` in the dump. Returns false to stop. */
typedef bool value_fn(void *context, const char *role, const uint8_t *at, const char *text);

/* Reads the strings and class names of the whole file. Complains before it returns false. */
bool names_load(struct names *names, const struct hprof_reader *reader);
/* Remembers a CLASS_DUMP, so that later instances can be taken apart. Complains likewise. */
bool names_add_class(struct names *names, const struct hprof_record *record);
void names_free(struct names *names);

/* The id that the record defines or roots, or HPROF_ABSENT. */
uint64_t record_id(const struct hprof_record *record);
void describe_record(const struct names *names, const struct hprof_record *record,
                     struct line *line);
/* The members of a class, the fields of an instance, the elements of an array, a trace's frames. */
bool describe_values(const struct names *names, const struct hprof_record *record, value_fn *visit,
                     void *context);

#endif
