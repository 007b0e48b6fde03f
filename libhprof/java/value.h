/* Reads boxes and enum constants, and prints primitives as Java does. */
#ifndef HP_JAVA_VALUE_H
#define HP_JAVA_VALUE_H

#include "model/object.h"

#define HP_SHORT_TEXT_SIZE 80

/* Prints a primitive. A reference is printed as its id or as "null". */
void hp_primitive_text(enum hprof_type type, uint64_t bits, char out[HP_SHORT_TEXT_SIZE]);

/* Reads the primitive in an Integer, an AtomicLong and the like. */
bool hp_unbox(const struct hprof_heap *heap, const struct hp_object *object, enum hprof_type *type,
              uint64_t *bits);
/* Reads an atomic number or a counter cell, which may have padding fields. Anything else is 0. */
uint64_t hp_counter_value(const struct hprof_heap *heap, const struct hp_object *object);
/* Adds up the counter cells in an array of references. */
uint64_t hp_sum_of_counters(const struct hprof_heap *heap, const struct hp_object *cells);

/* Writes the name of an enum constant. Returns false for any other object. */
bool hp_enum_name(const struct hprof_heap *heap, const struct hp_object *object, char *out,
                  size_t capacity);

/* One of the classes that box a number or a character. */
struct hp_box_class {
    const struct hp_class *cls; /* It is null where the dump does not have the class. */
    unsigned width;             /* The primitive takes so many bytes. */
    uint64_t cache_id;          /* This is the array of boxes that valueOf() shares, or 0. */
};

/* Describes the box class with this number, counted from 0. Returns false after the last. */
bool hp_box_class_at(const struct hprof_heap *heap, size_t number, struct hp_box_class *box);

#endif
