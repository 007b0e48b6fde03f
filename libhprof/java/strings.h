/* Reads the strings and string builders of any JDK or of Android, and objects with a text tail. */
#ifndef HP_JAVA_STRINGS_H
#define HP_JAVA_STRINGS_H

#include "model/object.h"

/* Characters as they lie in the dump, for hprof_text_decode(). */
struct hp_string {
    const uint8_t *data;
    size_t bytes;
    enum hprof_encoding encoding;
};

/* Returns false where the object is no string, or where the dump lacks its characters. */
bool hp_string_of(const struct hprof_heap *heap, const struct hp_object *object,
                  struct hp_string *string);
/* Whether hp_string_of() may accept the instances of a class. */
bool hp_class_has_text(const struct hp_class *cls);
/* Finds the array in which a string or a builder keeps its characters. */
bool hp_string_array(const struct hprof_heap *heap, const struct hp_object *object,
                     struct hp_object *array);
/* Writes valid UTF-8, which ends in "..." where it is cut. `capacity` must be at least 8. */
void hp_string_text(const struct hp_string *string, char *out, size_t capacity);
/* Does both of the above. It also reads a char[], which was a thread's name up to JDK 8. */
bool hp_object_text(const struct hprof_heap *heap, const struct hp_object *object, char *out,
                    size_t capacity);
/* Both read the text that a reference field leads to. */
bool hp_slot_text(const struct hprof_heap *heap, const struct hp_object *object,
                  struct hp_slot slot, char *out, size_t capacity);
bool hp_field_text(const struct hprof_heap *heap, const struct hp_object *object, const char *name,
                   char *out, size_t capacity);

/* The fields of a string. Only `value` exists in every version. */
struct hp_string_layout {
    struct hp_slot value;
    struct hp_slot coder;         /* From JDK 9 on, it is 0 for Latin-1 and 1 for UTF-16. */
    struct hp_slot offset, count; /* Up to JDK 6, a string may be a part of its array. */
};

/* Returns java.lang.String and fills its layout, or returns null where it cannot be read. */
const struct hp_class *hp_string_class(const struct hprof_heap *heap,
                                       struct hp_string_layout *layout);

/* Finds the array in which HotSpot keeps the string literals that a class has resolved. */
bool hp_class_literals(const struct hprof_heap *heap, const struct hp_class *cls,
                       struct hp_object *array);

#endif
