/* Parses the text of a ProGuard or R8 mapping. */
#ifndef HP_LOAD_MAPPING_PARSER_H
#define HP_LOAD_MAPPING_PARSER_H

#include "model/mapping.h"

/*
 * Fills heap->mapping from its text, which has `length` bytes and a NUL, and which is cut into
 * names in place. `title` begins each error message.
 */
bool hp_parse_mapping(struct hprof_heap *heap, size_t length, const char *title);

#endif
