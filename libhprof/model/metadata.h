/* Parses the metadata records that our writer leaves in a dump. hprof(5) lists their kinds. */
#ifndef HP_MODEL_METADATA_H
#define HP_MODEL_METADATA_H

#include "model/heap.h"

struct hp_metadata_record {
    const char *kind; /* Keys and values follow it in turn, and each ends with a NUL. */
    size_t pairs;
    const char *raw; /* This is the text as it lies in the dump, with its prefix and no NUL. */
    size_t raw_length;
};

bool hp_metadata_create(struct hprof_heap *heap);
/* Keeps the text of a UTF8 record if it is metadata that can be trusted, and else ignores it. */
bool hp_metadata_add(struct hprof_heap *heap, const struct hprof_record *utf8);
void hp_metadata_free(struct hp_metadata *metadata);

/* Whether our writer made the file. */
bool hp_has_metadata(const struct hprof_heap *heap);
/* Whether a UTF8 record is metadata that can be trusted. */
bool hp_is_metadata(const struct hprof_heap *heap, const struct hprof_record *utf8);

/*
 * Returns the next record of a kind, or of any kind where `kind` is null. It returns the first
 * where `after` is null, and null at the end.
 */
const struct hp_metadata_record *hp_metadata_next(const struct hprof_heap *heap,
                                                  const struct hp_metadata_record *after,
                                                  const char *kind);
const struct hp_metadata_record *hp_class_metadata(const struct hprof_heap *heap,
                                                   uint64_t class_id);

/* Copies the raw text without the pairs of one key. Returns its length, at most `raw_length`. */
size_t hp_metadata_copy_without(const struct hp_metadata_record *record, const char *key,
                                char *out);

/* In all functions below, `record` may be null, which is like a record without keys. */

/* Returns valid UTF-8, or null where the key is missing. */
const char *hp_metadata_text(const struct hp_metadata_record *record, const char *key);
/* Returns HPROF_ABSENT where the key is missing or its value is not an unsigned number. */
uint64_t hp_metadata_number(const struct hp_metadata_record *record, const char *key);
/* Returns a bit for each enum hp_extra that a class's record lists. */
unsigned hp_metadata_extras(const struct hp_metadata_record *record);

/* Whether a repair made up the class's CLASS_DUMP for the sake of other tools. We ignore those. */
static inline bool hp_metadata_is_stand_in(const struct hp_metadata_record *record)
{
    return hp_metadata_text(record, "standin");
}

/* Removes the first number from a list such as "12,16". Returns false if there is none. */
bool hp_take_number(const char **list, uint32_t *number);

#endif
