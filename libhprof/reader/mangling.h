/* Detects a dump that was damaged by a transfer in text mode. */
#ifndef HP_READER_MANGLING_H
#define HP_READER_MANGLING_H

#include "reader/reader.h"

/* Fails if an early record is broken and the bytes show the marks of a text conversion. */
bool hp_check_not_mangled(const struct hprof_reader *reader, struct hprof_error *error);

#endif
