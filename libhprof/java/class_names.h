/* What the name of a class or of a static field tells about it. No part of the index is needed. */
#ifndef HP_JAVA_CLASS_NAMES_H
#define HP_JAVA_CLASS_NAMES_H

#include <stdbool.h>

/*
 * Whether a library class of this name only stores data on behalf of whoever holds it, as a
 * collection, a string or a buffer does.
 */
bool hp_is_library_container(const char *class_name);

/* Whether a static of this name is the VM's own bookkeeping, which no program declares. */
bool hp_is_synthetic_static(const char *field_name);

/*
 * Writes a class's name without the numbers and addresses that a generator put into it, which
 * differ from run to run. The result is never longer than the name.
 */
void hp_stable_class_name(const char *class_name, char *out);

#endif
