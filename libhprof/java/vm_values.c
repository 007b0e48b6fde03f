#include "java/vm_values.h"

#include "model/names.h"
#include "model/vm_names.h"

#define OLD_UNSAFE_CLASS "sun.misc.Unsafe"

struct vm_value {
    const char *class_name, *name;
    bool is_prefix; /* Every name that begins with `name` matches. */
};

static const struct vm_value statics[] = {
    {OLD_UNSAFE_CLASS, "ARRAY_", true},
    {OLD_UNSAFE_CLASS, "ADDRESS_SIZE", false},
    {HP_UNSAFE_CLASS, "ARRAY_", true},
    {HP_UNSAFE_CLASS, "ADDRESS_SIZE", false},
    {HP_BYTE_ORDER_CLASS, "ADDRESS_SIZE0", false},
    {HP_BYTE_ORDER_CLASS, HP_BYTE_ORDER_STATIC, false},
    {HP_UTF16_CLASS, HP_UTF16_STATIC, false},
};

bool hp_static_describes_vm(const struct hprof_heap *heap, const struct hp_class *cls,
                            uint64_t name_id)
{
    for (const struct vm_value *row = statics; row < statics + HP_COUNT(statics); row++) {
        if (strcmp(cls->public.name, row->class_name) != 0)
            continue;
        if (row->is_prefix ? hp_name_begins(heap, name_id, row->name)
                           : hp_name_is(heap, name_id, row->name))
            return true;
    }
    return false;
}

/* The only such field is the length of a virtual thread's stack, which sets its chunk's size. */
bool hp_field_describes_vm(const struct hp_field *field)
{
    return !strcmp(field->public.name, "size") &&
           !strcmp(field->public.declared_by->name, "jdk.internal.vm.StackChunk");
}
