/* Writes the short text that tells an object from others of its class. */
#ifndef HP_JAVA_LABEL_H
#define HP_JAVA_LABEL_H

#include "base/append.h"
#include "java/strings.h"
#include "java/value.h"

#define HP_LABEL_SIZE 256

/*
 * Writes a string in quotes, a box's number, an enum's constant or a class's name. Returns false
 * for any other object.
 */
bool hp_scalar_text(const struct hprof_heap *heap, const struct hp_object *object,
                    char out[HP_SHORT_TEXT_SIZE]);

/*
 * Writes a scalar as above, any other value, the name of a thread or class loader, the length of an
 * array with the start of a byte[], or the size and first entries of a collection. Returns false
 * where there is nothing to say.
 */
bool hp_label(const struct hprof_heap *heap, const struct hp_object *object,
              char out[HP_LABEL_SIZE]);

#endif
