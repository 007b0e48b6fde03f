#include "java/buffers.h"

#include "java/java.h"
#include "model/class_table.h"

#define BUFFER_CLASS "java.nio.DirectByteBuffer"
#define FOREIGN "jdk.internal.foreign."

/* A program gives a pointer of unknown extent the largest size, which no allocation has. */
#define MAX_SEGMENT_BYTES ((uint64_t)1 << 46)
#define UNBOUNDED_INT_SIZE INT32_MAX

#define MAX_NAMES 2

/* A row applies to subclasses too. Where versions name a field differently, it has each name. */
static const struct memory_class {
    const char *name;
    const char *address[MAX_NAMES], *size[MAX_NAMES], *file[MAX_NAMES], *cleaner[MAX_NAMES];
    const char *viewed_buffer[MAX_NAMES], *viewed_segment[MAX_NAMES], *link[MAX_NAMES];
    enum hp_memory_role role;
    bool links_to_itself;
} memory_classes[] = {
    {BUFFER_CLASS, .role = HP_MEMORY_BUFFER, .address = {"address"}, .size = {"capacity"},
     .file = {"fd"}, .cleaner = {"cleaner"}, .viewed_buffer = {"att", "viewedBuffer"},
     .viewed_segment = {"segment"}},
    /* These are the cleaners up to JDK 8, up to JDK 25, and from JDK 26 on. */
    {"sun.misc.Cleaner", .role = HP_MEMORY_CLEANER, .link = {"prev"}, .links_to_itself = true},
    {"jdk.internal.ref.Cleaner", .role = HP_MEMORY_CLEANER, .link = {"prev"},
     .links_to_itself = true},
    {"java.nio.BufferCleaner$PhantomCleaner", .role = HP_MEMORY_CLEANER, .link = {"node"}},
    {FOREIGN "MappedMemorySegmentImpl", .role = HP_MEMORY_SEGMENT, .address = {"min"},
     .size = {"length"}, .cleaner = {"scope", "session"}, .file = {"unmapper"}},
    {FOREIGN "NativeMemorySegmentImpl", .role = HP_MEMORY_SEGMENT, .address = {"min"},
     .size = {"length"}, .cleaner = {"scope", "session"}},
    {FOREIGN "MemorySessionImpl$ResourceList", .role = HP_MEMORY_ARENA_LIST, .link = {"fst"}},
    {FOREIGN "MemorySessionImpl$ResourceList$ResourceCleanup", .role = HP_MEMORY_ARENA_ENTRY,
     .link = {"next"}, .address = {"val$allocationBase", "val$buf"},
     .size = {"val$allocationSize", "val$alignedSize"}},
    {"jdk.internal.jimage.BasicImageReader", .role = HP_MEMORY_IMAGE_READER, .link = {"memoryMap"}},
};

static struct hp_slot find_slot(const struct hp_class *cls, const struct hp_class *ancestor,
                                const char *const names[MAX_NAMES])
{
    struct hp_slot slot = {0};
    for (size_t i = 0; i < MAX_NAMES && !slot.type; i++)
        slot = hp_inherited_slot(cls, ancestor, names[i]);
    return slot;
}

static struct hp_memory_layout layout_of_row(const struct memory_class *row,
                                             const struct hp_class *cls,
                                             const struct hp_class *ancestor)
{
    /* An arena's entries are anonymous subclasses, which capture the range that they free. */
    const struct hp_class *has_range = row->role == HP_MEMORY_ARENA_ENTRY ? cls : ancestor;
    return (struct hp_memory_layout){
        .role = row->role,
        .address = find_slot(cls, has_range, row->address),
        .size = find_slot(cls, has_range, row->size),
        .file = find_slot(cls, ancestor, row->file),
        .cleaner = find_slot(cls, ancestor, row->cleaner),
        .viewed_buffer = find_slot(cls, ancestor, row->viewed_buffer),
        .viewed_segment = find_slot(cls, ancestor, row->viewed_segment),
        .link = find_slot(cls, ancestor, row->link),
        .links_to_itself = row->links_to_itself,
    };
}

struct hp_memory_layout hp_memory_layout(const struct hp_class *cls)
{
    for (size_t i = 0; i < HP_COUNT(memory_classes); i++) {
        const struct hp_class *ancestor = hp_class_ancestor(cls, memory_classes[i].name);
        if (ancestor)
            return layout_of_row(&memory_classes[i], cls, ancestor);
    }
    return (struct hp_memory_layout){.role = HP_MEMORY_NONE};
}

/* A JVM that has not loaded the class has no buffers, which is an answer too. */
bool hp_has_native_buffers(const struct hprof_heap *heap)
{
    if (heap->dialect == HP_DIALECT_ANDROID)
        return false;
    const struct hp_class *cls = hp_class_named(heap, BUFFER_CLASS);
    if (!cls)
        return heap->dialect != HP_DIALECT_RUNTIME;
    return hp_memory_layout(cls).cleaner.type == HPROF_TYPE_OBJECT;
}

static struct hp_buffer read_range(const struct hprof_heap *heap, const struct hp_object *object,
                                   const struct hp_memory_layout *layout,
                                   enum hprof_native_kind kind)
{
    return (struct hp_buffer){.id = object->id,
                              .address = hp_read_or_zero(heap, object, layout->address),
                              .bytes = hp_read_or_zero(heap, object, layout->size),
                              .kind = kind,
                              .may_overlap = true};
}

bool hp_read_buffer(const struct hprof_heap *heap, const struct hp_object *object,
                    const struct hp_memory_layout *layout, struct hp_buffer *buffer)
{
    *buffer = read_range(heap, object, layout, HPROF_NATIVE_WRAPPED);
    buffer->bytes &= INT32_MAX;
    buffer->cleaner_id = hp_read_or_zero(heap, object, layout->cleaner);
    if (!buffer->cleaner_id)
        return !hp_read_or_zero(heap, object, layout->viewed_buffer) &&
               !hp_read_or_zero(heap, object, layout->viewed_segment);
    bool has_file = hp_read_or_zero(heap, object, layout->file);
    buffer->kind = has_file ? HPROF_NATIVE_MAPPED : HPROF_NATIVE_DIRECT;
    buffer->may_overlap = false;
    return true;
}

/* A closed scope has a negative state. In JDK 17, a confined one has a flag instead. */
static bool is_closed(const struct hprof_heap *heap, const struct hp_object *scope)
{
    uint64_t value;
    if (hp_object_field(heap, scope, "state", &value))
        return hp_integer_value(HPROF_TYPE_INT, value) < 0;
    return hp_object_field(heap, scope, "closed", &value) && value;
}

static bool has_real_size(const struct hp_buffer *buffer)
{
    return buffer->bytes && buffer->bytes < MAX_SEGMENT_BYTES;
}

bool hp_read_segment(const struct hprof_heap *heap, const struct hp_object *object,
                     const struct hp_memory_layout *layout, struct hp_buffer *buffer)
{
    bool has_file = hp_read_or_zero(heap, object, layout->file);
    *buffer =
        read_range(heap, object, layout, has_file ? HPROF_NATIVE_MAPPED : HPROF_NATIVE_SEGMENT);
    if (!has_real_size(buffer) || (!has_file && buffer->bytes == UNBOUNDED_INT_SIZE))
        return false;
    struct hp_object scope;
    return hp_object_follow_slot(heap, object, layout->cleaner, &scope) && !is_closed(heap, &scope);
}

bool hp_read_arena_entry(const struct hprof_heap *heap, const struct hp_object *object,
                         const struct hp_memory_layout *layout, struct hp_buffer *buffer)
{
    *buffer = read_range(heap, object, layout, HPROF_NATIVE_SEGMENT);
    return buffer->address && has_real_size(buffer);
}

bool hp_cleaner_has_run(const struct hprof_heap *heap, const struct hp_object *object,
                        const struct hp_memory_layout *layout)
{
    uint64_t link;
    if (!hp_object_read(heap, object, layout->link, &link))
        return false;
    return link == (layout->links_to_itself ? object->id : 0);
}
