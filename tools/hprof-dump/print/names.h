/* The strings and classes that a dump defines, looked up by id. */
#ifndef HPROF_DUMP_PRINT_NAMES_H
#define HPROF_DUMP_PRINT_NAMES_H

#include <hprof/reader.h>

#include "common/buffer.h"

struct named_string {
    uint64_t id;
    const uint8_t *text;
    uint32_t length;
};

struct named_class {
    uint64_t id, name_id, super_id;
    bool has_name, has_fields;
    struct hprof_members fields;
};

/* Neither container hashes, so no choice of ids in a dump can make lookups slow. */
struct names {
    const struct hprof_reader *reader;
    struct buffer strings; /* An array of struct named_string, sorted by id. */
    void *classes;         /* A tsearch() tree of struct named_class. */
};

/* Reads the strings and class names of the whole file. Prints an error before it returns false. */
bool names_load(struct names *names, const struct hprof_reader *reader);
/* Remembers a CLASS_DUMP, so that the fields of later instances can be decoded. */
void names_add_class(struct names *names, const struct hprof_record *record);
void names_free(struct names *names);

/* These return NULL for an unknown id. If an id is defined twice, the later record wins. */
const struct named_string *names_find_string(const struct names *names, uint64_t id);
const struct named_class *names_find_class(const struct names *names, uint64_t id);

#endif
