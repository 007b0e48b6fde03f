/* Strings, and the metadata that travels in them. hprof(5) describes each kind. */
#ifndef HP_WRITER_METADATA_H
#define HP_WRITER_METADATA_H

#include "writer/stream.h"

/* Writes a UTF8 record and returns its id. Successive calls give successive ids. */
uint64_t hp_write_string(struct hprof_writer *writer, const char *text);
void hp_write_producer(struct hprof_writer *writer);
void hp_write_layout(struct hprof_writer *writer);

/* Yields element `index` of a list. It is read twice over, each time in order. */
typedef uint32_t hp_list_fn(void *context, size_t index);

/* As hprof_raw_class_note(), with `offset_count` offsets from `offset` instead of the note. */
void hp_write_class_note(struct hprof_writer *writer, const struct hprof_class_note *note,
                         hp_list_fn *offset, void *context);

#endif
