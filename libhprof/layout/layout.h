/*
 * Where HotSpot puts the fields of a class, and how large its objects are.
 *
 * The writer uses this in a dying process: nothing here allocates, locks or formats text.
 */
#ifndef HP_LAYOUT_LAYOUT_H
#define HP_LAYOUT_LAYOUT_H

#include "base/bytes.h"
#include "base/format.h"

/* A contended field with no group name: it is padded on its own. */
#define HP_GROUP_ALONE UINT16_MAX

struct hp_layout_field {
    enum hprof_type type;
    uint16_t group; /* 0: not contended; fields with one number share their padding */
};

/* Lets callers keep fields in their own structs. `index` counts in declaration order. */
struct hp_layout_class {
    uint32_t field_count;
    bool contended; /* the class as a whole */
    struct hp_layout_field (*field)(void *context, uint32_t index);
    void (*place)(void *context, uint32_t index, uint32_t offset); /* may be null */
    void *context;
    bool fixed_order; /* JDK8 rules: references first and no gap filled, as in String */
};

/* A gap opens only where a field fitted no other, so few are ever open at once. */
#define HP_LAYOUT_GAPS 6

/* All that the layout of a subclass depends on. It is a plain value: copy it to branch. */
struct hp_layout_state {
    uint64_t end;           /* behind the last field or padding */
    uint64_t fields_end;    /* behind the last field, or the header */
    uint64_t padding;       /* the bytes of contended padding below `end` */
    uint64_t inner_padding; /* those below `fields_end` */
    bool contended;         /* the class or an ancestor has any contended annotation */
    bool ends_in_reference;
    uint8_t gap_count;
    struct hp_layout_gap {
        uint32_t offset, size;
    } gaps[HP_LAYOUT_GAPS];
};

/* Fills each zero member with the default of a 64-bit HotSpot. False if the result is not sane. */
bool hp_layout_complete(struct hprof_vm_layout *vm);
/* The state of a class with no superclass and no fields. */
void hp_layout_begin(const struct hprof_vm_layout *vm, struct hp_layout_state *state);
/*
 * Turns the state of the superclass into that of `cls`, placing each of its own fields. Takes time
 * in proportion to fields times numbered groups. Offsets mean nothing once `end` passes 32 bits.
 */
void hp_layout_extend(const struct hprof_vm_layout *vm, struct hp_layout_state *state,
                      const struct hp_layout_class *cls);
uint64_t hp_layout_instance_size(const struct hprof_vm_layout *vm,
                                 const struct hp_layout_state *state);

static inline uint64_t hp_layout_array_size(const struct hprof_vm_layout *vm, enum hprof_type type,
                                            uint64_t length)
{
    return hp_align(vm->array_base[type] + length * hp_type_width(type, vm->reference),
                    vm->alignment);
}

#endif
