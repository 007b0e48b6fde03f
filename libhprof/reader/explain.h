/* Puts a broken sub-record into words, for the scan and the cursor alike. */
#ifndef HP_READER_EXPLAIN_H
#define HP_READER_EXPLAIN_H

#include <stddef.h>
#include <stdint.h>

/* Writes a message that says why hp_subrecord_length() rejected a sub-record, and what is lost. */
void hp_subrecord_explain(const uint8_t *at, uint64_t room, unsigned id_size, char *out,
                          size_t capacity);

#endif
