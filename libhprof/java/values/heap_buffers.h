/* Reads the buffers of java.nio that keep their elements in an array on the heap. */
#ifndef HP_JAVA_VALUES_HEAP_BUFFERS_H
#define HP_JAVA_VALUES_HEAP_BUFFERS_H

#include "java/values/fields.h"

/* A CharBuffer prints its remaining characters, and any other buffer prints its position. */
hp_print_fn hp_print_buffer, hp_print_char_buffer;

/* Finds the bytes of a heap ByteBuffer, from its start up to its limit. */
bool hp_buffer_bytes(const struct hp_object *object, const uint8_t **bytes, size_t *count);

#endif
