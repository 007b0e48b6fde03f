/*
 * The classes and fields to which the VM itself gives a meaning. The model and the loader need
 * these to find the edges and to recognize the producer. What any other class means is in java/,
 * and what affects the size of objects is in load/sizes/known.c.
 */
#ifndef HP_MODEL_VM_NAMES_H
#define HP_MODEL_VM_NAMES_H

#include <stdbool.h>
#include <string.h>

#define HP_OBJECT_CLASS "java.lang.Object"
#define HP_MIRROR_CLASS "java.lang.Class"
#define HP_THREAD_CLASS "java.lang.Thread"
#define HP_VIRTUAL_THREAD_CLASS "java.lang.VirtualThread"
#define HP_CLASS_VALUE_CLASS "java.lang.ClassValue"
#define HP_UNSAFE_CLASS "jdk.internal.misc.Unsafe"

/* The collector does not trace this field, so it makes a weak edge. */
#define HP_REFERENCE_CLASS "java.lang.ref.Reference"
#define HP_REFERENT_FIELD "referent"

/* The scan meets this class before any name is decoded, so it is spelled as in the file. */
#define HP_STACK_CHUNK_INTERNAL_NAME "jdk/internal/vm/StackChunk"

/* Each of these statics is not 0 on a big-endian machine. The first exists from JDK 17 on. */
#define HP_BYTE_ORDER_CLASS "jdk.internal.misc.UnsafeConstants"
#define HP_BYTE_ORDER_STATIC "BIG_ENDIAN"
#define HP_UTF16_CLASS "java.lang.StringUTF16"
#define HP_UTF16_STATIC "HI_BYTE_SHIFT"

/* Whether a class of this name is in one of the JDK's own packages. */
static inline bool hp_is_of_jdk(const char *name)
{
    static const char *const packages[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    for (size_t i = 0; i < sizeof packages / sizeof *packages; i++)
        if (!strncmp(name, packages[i], strlen(packages[i])))
            return true;
    return false;
}

#endif
