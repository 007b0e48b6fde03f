#include "java/native_resources.h"

#include "java/java.h"

#define LAST_STANDARD_DESCRIPTOR 2
#define CLOSED_SOCKET_STATE 5
#define NATIVE_ZIP_FIELD "jzfile" /* Up to JDK 8, native code opens a zip file. */
#define CHANNEL_CLASS "java.nio.channels.spi.AbstractInterruptibleChannel"

/* How the field `state` is read. */
enum state_test {
    STREAM_HAS_ADDRESS, /* It leads to an object whose `address` is 0 once the stream has ended. */
    IS_DESCRIPTOR,
    EQUALS_VALUE,
    ALWAYS,
};

/*
 * A resource is open if it passes its test, and a user exempts its resource if it does. The first
 * row whose class and fields exist applies, to subclasses too.
 */
static const struct hp_resource_class {
    const char *name;
    enum hp_resource_kind kind;
    enum state_test test;
    const char *state;
    uint64_t value;
    const char *resource; /* Only a user has this field. */
} resource_classes[] = {
    {"java.util.zip.Deflater", HP_RESOURCE_DEFLATER, STREAM_HAS_ADDRESS, .state = "zsRef"},
    {"java.util.zip.Inflater", HP_RESOURCE_INFLATER, STREAM_HAS_ADDRESS, .state = "zsRef"},
    {"java.util.zip.ZipFile", HP_RESOURCE_ZIP_FILE, EQUALS_VALUE, "closeRequested", .value = 0},
    {"jdk.nio.zipfs.ZipFileSystem", HP_RESOURCE_ZIP_FILE, EQUALS_VALUE, "isOpen", .value = 1},
    {"com.sun.nio.zipfs.ZipFileSystem", HP_RESOURCE_ZIP_FILE, EQUALS_VALUE, "isOpen", .value = 1},
    {"java.io.FileDescriptor", HP_RESOURCE_DESCRIPTOR, IS_DESCRIPTOR, .state = "fd"},

    {"sun.misc.URLClassPath$JarLoader", HP_RESOURCE_ZIP_FILE, ALWAYS, .resource = "jar"},
    {"jdk.internal.loader.URLClassPath$JarLoader", HP_RESOURCE_ZIP_FILE, ALWAYS, .resource = "jar"},
    {CHANNEL_CLASS, HP_RESOURCE_DESCRIPTOR, EQUALS_VALUE, "closed", 1, "fd"},
    {CHANNEL_CLASS, HP_RESOURCE_DESCRIPTOR, EQUALS_VALUE, "open", 0, "fd"}, /* This is JDK 8's. */
    {"sun.nio.ch.NioSocketImpl", HP_RESOURCE_DESCRIPTOR, EQUALS_VALUE, "state", CLOSED_SOCKET_STATE,
     "fd"},
};

static bool layout_of_row(const struct hp_resource_class *row, const struct hp_class *cls,
                          struct hp_resource_layout *layout)
{
    const struct hp_class *ancestor = hp_class_ancestor(cls, row->name);
    if (!ancestor)
        return false;
    *layout = (struct hp_resource_layout){
        .row = row,
        .kind = row->kind,
        .is_user = row->resource,
        .state = hp_inherited_slot(cls, ancestor, row->state),
        .resource = hp_inherited_slot(cls, cls, row->resource),
    };
    if (row->kind == HP_RESOURCE_ZIP_FILE) {
        layout->uses[HP_RESOURCE_INFLATER] = true;
        layout->uses[HP_RESOURCE_DESCRIPTOR] =
            !hp_class_slot(ancestor, NULL, NATIVE_ZIP_FIELD).type;
    }
    if (row->state && !layout->state.type)
        return false;
    return !row->resource || layout->resource.type == HPROF_TYPE_OBJECT;
}

bool hp_resource_layout(const struct hp_class *cls, struct hp_resource_layout *layout)
{
    for (size_t i = 0; i < HP_COUNT(resource_classes); i++)
        if (layout_of_row(&resource_classes[i], cls, layout))
            return true;
    return false;
}

static bool stream_has_address(const struct hprof_heap *heap, const struct hp_object *object,
                               struct hp_slot slot)
{
    struct hp_object stream;
    uint64_t address;
    if (!hp_object_follow_slot(heap, object, slot, &stream))
        return false;
    return hp_object_field(heap, &stream, "address", &address) && address;
}

/* A descriptor is -1 once it is closed. Windows has a handle in its place, unless it is a socket.
 */
static uint64_t descriptor_number(const struct hprof_heap *heap, const struct hp_object *object,
                                  struct hp_slot slot)
{
    int64_t number = hp_integer_value(HPROF_TYPE_INT, hp_read_or_zero(heap, object, slot));
    uint64_t handle;
    if (number < 0 && hp_object_field(heap, object, "handle", &handle))
        number = hp_integer_value(HPROF_TYPE_LONG, handle);
    return number > LAST_STANDARD_DESCRIPTOR ? (uint64_t)number : 0;
}

static bool has_value(const struct hprof_heap *heap, const struct hp_object *object,
                      const struct hp_resource_layout *layout)
{
    uint64_t value;
    return hp_object_read(heap, object, layout->state, &value) && value == layout->row->value;
}

uint64_t hp_open_resource_key(const struct hprof_heap *heap, const struct hp_object *object,
                              const struct hp_resource_layout *layout)
{
    if (layout->row->test == IS_DESCRIPTOR)
        return descriptor_number(heap, object, layout->state);
    if (layout->row->test == STREAM_HAS_ADDRESS)
        return stream_has_address(heap, object, layout->state) ? object->id : 0;
    return has_value(heap, object, layout) ? object->id : 0;
}

uint64_t hp_exempt_resource(const struct hprof_heap *heap, const struct hp_object *user,
                            const struct hp_resource_layout *layout)
{
    if (layout->row->test != ALWAYS && !has_value(heap, user, layout))
        return 0;
    return hp_read_or_zero(heap, user, layout->resource);
}
