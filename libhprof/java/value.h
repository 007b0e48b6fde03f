/*
 * Reads objects as the values that they stand for. All of it needs hp_offsets_part and changes
 * nothing, so any thread may call it. An object that lacks an expected field simply has no value.
 */
#ifndef HP_JAVA_VALUE_H
#define HP_JAVA_VALUE_H

#include "model/object.h"

#define HP_LABEL_SIZE 256
#define HP_SHORT_TEXT_SIZE 80

/* Characters as they lie in the dump, for hprof_text_decode(). */
struct hp_string {
    const uint8_t *data;
    size_t bytes;
    enum hprof_encoding encoding;
};

/* Of a String or string builder of any JDK or Android, or of an object with a text tail. */
bool hp_string_of(const struct hprof_heap *heap, const struct hp_object *object,
                  struct hp_string *string);
/* As valid UTF-8, which ends in "..." where it is cut. `capacity` is at least 8. */
void hp_string_text(const struct hp_string *string, char *out, size_t capacity);
/* Both of the above; also reads a char[], as the name of a thread was up to JDK 8. */
bool hp_object_text(const struct hprof_heap *heap, const struct hp_object *object, char *out,
                    size_t capacity);
/* The text that a reference field leads to. */
bool hp_field_text(const struct hprof_heap *heap, const struct hp_object *object, const char *name,
                   char *out, size_t capacity);

/* As Java prints it; a reference is its id or "null". */
void hp_primitive_text(enum hprof_type type, uint64_t bits, char out[HP_SHORT_TEXT_SIZE]);
/* The primitive in an Integer, an AtomicLong and the like. */
bool hp_unbox(const struct hprof_heap *heap, const struct hp_object *object, enum hprof_type *type,
              uint64_t *bits);

/* A string in quotes, a box's number, an enum's constant or a class's name. */
bool hp_scalar_text(const struct hprof_heap *heap, const struct hp_object *object,
                    char out[HP_SHORT_TEXT_SIZE]);
/*
 * What tells an object from others of its class: one of the above, the name of a thread or class
 * loader, or the length and first entries of an array or collection. False where there is nothing.
 */
bool hp_label(const struct hprof_heap *heap, const struct hp_object *object,
              char out[HP_LABEL_SIZE]);

/* Appends to the text in `out`. What does not fit ends in "...", and is still valid UTF-8. */
HP_PRINTF(3, 4) void hp_append(char *out, size_t capacity, const char *format, ...);

#endif
