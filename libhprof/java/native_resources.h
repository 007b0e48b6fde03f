/*
 * Reads the objects that hold something outside the heap until they are closed: zlib streams, zip
 * files and file descriptors. A redacted dump has lost the fields that tell whether they are open.
 */
#ifndef HP_JAVA_NATIVE_RESOURCES_H
#define HP_JAVA_NATIVE_RESOURCES_H

#include "model/object.h"

enum hp_resource_kind {
    HP_RESOURCE_ZIP_FILE,
    HP_RESOURCE_DEFLATER,
    HP_RESOURCE_INFLATER,
    HP_RESOURCE_DESCRIPTOR,
    HP_RESOURCE_KINDS,
};

/*
 * A class is a resource, or a *user* that may exempt the resource in one of its fields. A channel
 * that is closed leaves the old number in its descriptor, and the class path keeps its jar files
 * open on purpose.
 */
struct hp_resource_layout {
    const struct hp_resource_class *row;
    enum hp_resource_kind kind;
    bool is_user;
    /* An open instance accounts for one resource of each of these kinds, as a zip file does. */
    bool uses[HP_RESOURCE_KINDS];
    struct hp_slot state, resource;
};

/* Returns false where the class is neither. */
bool hp_resource_layout(const struct hp_class *cls, struct hp_resource_layout *layout);

/* Returns 0 for a closed resource. Objects that stand for the same open one give the same key. */
uint64_t hp_open_resource_key(const struct hprof_heap *heap, const struct hp_object *object,
                              const struct hp_resource_layout *layout);
/* Returns the id of the resource that a user exempts, or 0. */
uint64_t hp_exempt_resource(const struct hprof_heap *heap, const struct hp_object *user,
                            const struct hp_resource_layout *layout);

#endif
