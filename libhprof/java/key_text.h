/* Writes a text by which a key can be recognized in another dump. */
#ifndef HP_JAVA_KEY_TEXT_H
#define HP_JAVA_KEY_TEXT_H

#include "java/value.h"

#define HP_KEY_TEXT_SIZE 200

/* Accepts a value such as a string, a number or a UUID, unless it is one that changes. */
bool hp_lasting_value_text(const struct hprof_heap *heap, const struct hp_object *object,
                           char text[HP_SHORT_TEXT_SIZE]);

/* Also accepts an instance of the program's that has such values, as in Route{url="/a", port=80}.
 */
bool hp_key_text(const struct hprof_heap *heap, const struct hp_object *key,
                 char text[HP_KEY_TEXT_SIZE]);

#endif
