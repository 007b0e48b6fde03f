/* Recognizes the files that people mistake for a dump, and says what to do with each. */
#ifndef HP_READER_MAGIC_H
#define HP_READER_MAGIC_H

#include "base/error.h"

#define HP_MAGIC "JAVA PROFILE "

bool hp_is_gzip(const uint8_t *bytes, uint64_t length);
/* Fails, naming the kind of file, unless the bytes begin like a dump or a gzip file. */
bool hp_check_magic(const uint8_t *bytes, uint64_t length, struct hprof_error *error);

#endif
