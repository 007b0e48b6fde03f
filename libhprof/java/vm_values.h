/*
 * The primitive values in the JDK's classes that describe the VM and not the program. Object sizes
 * and the byte order are read from them, and no program sets them, so redaction keeps them.
 */
#ifndef HP_JAVA_VM_VALUES_H
#define HP_JAVA_VM_VALUES_H

#include "model/heap.h"

bool hp_static_describes_vm(const struct hprof_heap *heap, const struct hp_class *cls,
                            uint64_t name_id);
bool hp_field_describes_vm(const struct hp_field *field);

#endif
