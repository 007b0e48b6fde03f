/* Strings, and the metadata records that are stored as strings. hprof(5) describes each kind. */
#ifndef HP_WRITER_METADATA_H
#define HP_WRITER_METADATA_H

#include "writer/stream.h"

/* Writes a UTF8 record and returns its id. Successive calls give successive ids. */
uint64_t hp_write_string(struct hprof_writer *writer, const char *text);
/* Writes a class's name and its LOAD_CLASS, and returns its serial. */
uint32_t hp_load_class(struct hprof_writer *writer, uint64_t id, const char *name);
void hp_write_producer(struct hprof_writer *writer);
void hp_write_layout(struct hprof_writer *writer);

/* Returns element `index` of a list. The list is read twice, each time in order. */
typedef uint32_t hp_list_fn(void *context, size_t index);

/* Works like hprof_raw_class_note(), but takes the `offset_count` offsets from `offset`. */
void hp_write_class_metadata(struct hprof_writer *writer, const struct hprof_class_note *metadata,
                             hp_list_fn *offset, void *context);

#endif
