/* Reads the fields of a value by name. Each function fails for a field of another type. */
#ifndef HP_JAVA_VALUES_FIELDS_H
#define HP_JAVA_VALUES_FIELDS_H

#include "java/values/text.h"

/* An object, seen as an instance of one of its classes, so that a subclass cannot hide a field. */
struct hp_instance {
    struct hp_object object;
    const struct hp_class *seen_as;
};

/* Adds the text of a value. Where it returns false, the caller discards what was added. */
typedef bool hp_print_fn(struct hp_text *text, const struct hp_instance *value);

/* Both read a boolean or an integer of up to that width. */
bool hp_instance_long(const struct hp_instance *instance, const char *name, int64_t *out);
bool hp_instance_int(const struct hp_instance *instance, const char *name, int32_t *out);
/* Whether the field is a reference, and is null. */
bool hp_instance_is_null(const struct hp_instance *instance, const char *name);
/* Follows a reference. `target` may be `instance`. */
bool hp_instance_follow(const struct hp_instance *instance, const char *name,
                        struct hp_instance *target);
/* Follows a reference to an array of this type whose elements are in the dump. */
bool hp_instance_array(const struct hp_instance *instance, const char *name, enum hprof_type type,
                       struct hp_object *array);

/* Adds the string in a field between two pieces of text. It adds nothing where there is none. */
bool hp_print_string_field(struct hp_text *text, const struct hp_instance *instance,
                           const char *before, const char *name, const char *after);
/* Prints the object in a field with the given function. */
bool hp_print_field(struct hp_text *text, const struct hp_instance *instance, const char *name,
                    hp_print_fn *print);

#endif
