#include "rewrite/redact.h"

#include "base/system.h"
#include "java/vm_values.h"
#include "model/class_table.h"

void hp_redact_constants(struct hprof_raw_member *constants, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (constants[i].type != HPROF_TYPE_OBJECT)
            constants[i].value = 0;
}

void hp_redact_statics(const struct hprof_heap *heap, const struct hp_class *cls,
                       struct hprof_raw_member *statics, size_t count)
{
    for (struct hprof_raw_member *member = statics; member < statics + count; member++)
        if (member->type != HPROF_TYPE_OBJECT &&
            !hp_static_describes_vm(heap, cls, member->name_id))
            member->value = 0;
}

/*
 * The field walker skips the synthetic fields that carry a class's extras. The first may be the
 * object's size, and the others are references. Wrong metadata could pass a program's field off as
 * one of those, so its declared type decides.
 */
static void keep_extras(const struct hprof_heap *heap, const struct hp_class *cls, uint8_t *mask)
{
    struct hprof_record record;
    struct hprof_member field;
    hp_class_record(heap, cls, &record);
    for (unsigned extra = 0; extra < HP_EXTRA_COUNT; extra++) {
        if (!(cls->extras >> extra & 1) ||
            !hprof_members_next(&record.as.class_dump.fields, &field))
            continue;
        unsigned width = hp_type_width(field.type, heap->file.id_size);
        bool is_size = extra == HP_EXTRA_SIZE && field.type == HPROF_TYPE_LONG;
        if (is_size || field.type == HPROF_TYPE_OBJECT)
            memset(mask, UINT8_MAX, width);
        mask += width;
    }
}

/* Returns a mask over an instance's packed bytes in which the bits to keep are set, or null. */
static uint8_t *make_mask(const struct hprof_heap *heap, const struct hp_class *cls)
{
    uint8_t *mask = hp_calloc((size_t)cls->packed + 1, 1);
    if (!mask)
        return NULL;
    struct hp_field_cursor fields = hp_fields_of(cls);
    for (struct hp_slot slot; hp_fields_next(&fields, &slot);)
        if (slot.type == HPROF_TYPE_OBJECT || hp_field_describes_vm(slot.field))
            memset(mask + slot.offset, UINT8_MAX, hp_type_width(slot.type, heap->file.id_size));
    for (const struct hp_class *declarer = cls; declarer; declarer = declarer->super)
        if (declarer->extras)
            keep_extras(heap, declarer, mask + (cls->packed - declarer->packed));
    return mask;
}

bool hp_redact_instance(struct hprof_heap *heap, struct hp_output_class *output, uint8_t *packed)
{
    if (!output->redaction_mask)
        output->redaction_mask = make_mask(heap, output->cls);
    const uint8_t *mask = output->redaction_mask;
    if (!mask)
        return hp_no_memory(heap);
    for (size_t i = 0, length = (size_t)output->cls->packed; i < length; i++)
        packed[i] &= mask[i];
    return true;
}
