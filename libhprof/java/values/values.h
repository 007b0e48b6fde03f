/*
 * This folder prints an object that stands for a value, such as a date or a BigDecimal, as Java's
 * toString() does.
 *
 * values.c has the table of classes. Each row names a function that reads the object's fields with
 * fields.h and adds to a text of text.h. The other files have those functions, by subject. Whatever
 * the fields hold, a value costs time in proportion to its text at most.
 */
#ifndef HP_JAVA_VALUES_VALUES_H
#define HP_JAVA_VALUES_VALUES_H

#include "java/values/text.h"

/*
 * Writes the plain text of a string, a box, an enum constant, a byte[], a char[] or an instance of
 * a class in the table. `text` must be empty, and stays so where the object is not a value.
 */
bool hp_value_text(const struct hprof_heap *heap, const struct hp_object *object,
                   struct hp_text *text);

#endif
