#include "load/sizes/mirrors.h"

#include "load/sizes/bounds.h"
#include "model/class_table.h"

#define WIDEST_FIELD 8

struct hp_statics hp_lay_out_statics(const struct hp_sizes *sizes, const struct hprof_vm_layout *vm,
                                     const struct hp_class *cls)
{
    struct hp_statics statics = {0};
    /* Before JDK 7, static fields are stored in the VM's own structure for the class. */
    if (sizes->is_hotspot && sizes->release <= 6)
        return statics;
    struct hprof_record record;
    struct hprof_member member;
    bool has_wide_field = false;
    hp_class_record(sizes->heap, cls, &record);
    while (hprof_members_next(&record.as.class_dump.statics, &member)) {
        if (hp_known_is_synthetic_static(sizes->heap, &member))
            continue;
        unsigned width = hp_type_width(member.type, vm->reference);
        if (member.type == HPROF_TYPE_OBJECT)
            statics.references += width;
        else
            statics.primitives += width;
        has_wide_field |= width == WIDEST_FIELD;
    }
    /*
     * References come first, and then primitives from large to small. Only JDK 17 and 21 fill the
     * gap that can open between the two.
     */
    bool fills_gap = vm->field_rules != HPROF_FIELD_RULES_JDK8 && sizes->release < 25;
    uint64_t primitives_start = statics.references;
    if (has_wide_field && !fills_gap)
        primitives_start = hp_align(primitives_start, WIDEST_FIELD);
    statics.size = hp_align(primitives_start + statics.primitives, vm->alignment);
    return statics;
}

void hp_size_mirrors(const struct hp_sizes *sizes)
{
    struct hp_class *mirror = sizes->heap->classes.mirror;
    uint64_t base = mirror->public.instance_size;
    /* The class objects of primitive types are dumped as ordinary instances. */
    bool instances_measured = !mirror->objects || mirror->public.size_source == HPROF_SIZE_MEASURED;
    bool all_measured = sizes->ids_are_addresses && instances_measured;
    HP_FOR_EACH_CLASS (cls, sizes->heap) {
        if (!cls->record)
            continue;
        uint64_t modelled = base + hp_lay_out_statics(sizes, &sizes->vm, cls).size;
        struct hp_checked_size checked =
            hp_check_object_size(sizes, cls->public.id, modelled, base);
        cls->mirror_size = checked.size;
        all_measured &= checked.measured;
    }
    mirror->public.size_source = all_measured ? HPROF_SIZE_MEASURED : HPROF_SIZE_MODELLED;
}
