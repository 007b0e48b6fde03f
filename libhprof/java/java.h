/*
 * This folder knows what the classes of the JDK, of Android and of common libraries mean.
 *
 * The model sees only objects with fields. Here a String becomes text, a HashMap becomes entries,
 * and a DirectByteBuffer becomes a range of native memory. Each kind of knowledge is one module
 * with one table of class and field names, so an analysis never spells such a name, and supporting
 * another class means adding a row.
 *
 * strings.h, value.h and collection.h read an object as the value that it stands for, and label.h,
 * key_text.h and edge_name.h turn objects and edges into short text. collection_kinds.h is the
 * table of collections, and capacity.h tells how full one is. references.h, buffers.h, threads.h
 * and loaders.h each read the objects that they are named after, native_resources.h reads those
 * that must be closed, and frames.h ranks stack frames. class_names.h has what can be told from a
 * name alone, counters.h has the names of the JVM's counters, and vm_values.h has the fields that
 * describe the VM itself. runtime_objects.h has the conventions of runtimes other than Java.
 *
 * values/ prints dates, big numbers and other values, collections/ has the ways in which entries
 * are stored, and properties.h reads the system properties.
 *
 * Fields differ between versions, and a dump may be damaged or redacted. An object that lacks an
 * expected field therefore has no value, which is not an error. A field is looked up in the class
 * that declares it, so a subclass cannot hide it. Where many objects are read, a *layout* holds the
 * slots of one class, and no name is compared for each object.
 *
 * Unless a header says otherwise, its functions need hp_offsets_part and change nothing, so any
 * thread may call them.
 */
#ifndef HP_JAVA_JAVA_H
#define HP_JAVA_JAVA_H

#include "index/offsets.h"

/* Reads the bits in a slot. A field that the object lacks reads as 0. */
static inline uint64_t hp_read_or_zero(const struct hprof_heap *heap,
                                       const struct hp_object *object, struct hp_slot slot)
{
    uint64_t value;
    return hp_object_read(heap, object, slot, &value) ? value : 0;
}

/*
 * Finds a field that `ancestor` declares or inherits, in the instances of its subclass `cls`. A
 * null name finds nothing.
 */
static inline struct hp_slot hp_inherited_slot(const struct hp_class *cls,
                                               const struct hp_class *ancestor, const char *name)
{
    const struct hp_field *field = name ? hp_class_slot(ancestor, NULL, name).field : NULL;
    return field ? hp_field_slot(cls, field) : (struct hp_slot){0};
}

static inline bool hp_is_object_array(const struct hp_object *object)
{
    return object->cls->public.element_type == HPROF_TYPE_OBJECT;
}

#endif
