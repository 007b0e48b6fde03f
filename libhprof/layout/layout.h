/*
 * Computes where HotSpot puts the fields of a class, and how large its objects are.
 *
 * A struct hprof_vm_layout describes the VM: its header, reference width, alignment and field
 * rules. A class is laid out in steps, from java.lang.Object down. hp_layout_begin() gives the
 * state of an empty object, and each hp_layout_extend() adds the fields of one class. The state
 * records where the fields end and which gaps between them are still free, which is all that a
 * subclass needs.
 *
 * The writer uses this in a dying process, so nothing here allocates, locks or formats text.
 */
#ifndef HP_LAYOUT_LAYOUT_H
#define HP_LAYOUT_LAYOUT_H

#include "base/bytes.h"
#include "base/format.h"

/* The group of a contended field that has no group name, and so is padded on its own. */
#define HP_GROUP_ALONE UINT16_MAX

struct hp_layout_field {
    enum hprof_type type;
    uint16_t group; /* 0 if not contended; fields with the same number share their padding */
};

/* Callbacks let callers keep fields in their own structs. `index` is in declaration order. */
struct hp_layout_class {
    uint32_t field_count;
    bool contended; /* the class itself is annotated */
    struct hp_layout_field (*field)(void *context, uint32_t index);
    void (*place)(void *context, uint32_t index, uint32_t offset); /* may be null */
    void *context;
    bool fixed_order; /* under the JDK 8 rules, references go first and no gap is filled */
};

/* A gap opens only when a field fits in no existing gap, so few are ever open at once. */
#define HP_LAYOUT_GAPS 6

/* Everything that the layout of a subclass depends on. Copy it to lay out several subclasses. */
struct hp_layout_state {
    uint64_t end;           /* the end of the last field or padding */
    uint64_t fields_end;    /* the end of the last field, or of the header */
    uint64_t padding;       /* the bytes of contended padding below `end` */
    uint64_t inner_padding; /* the bytes of contended padding below `fields_end` */
    bool contended;         /* the class or an ancestor has any contended annotation */
    bool ends_in_reference;
    uint8_t gap_count;
    struct hp_layout_gap {
        uint32_t offset, size;
    } gaps[HP_LAYOUT_GAPS];
};

/* Gives each zero member the default of a 64-bit HotSpot. Returns false if a value is invalid. */
bool hp_layout_complete(struct hprof_vm_layout *vm);
/* Sets the state to that of a class with no superclass and no fields. */
void hp_layout_begin(const struct hprof_vm_layout *vm, struct hp_layout_state *state);
/*
 * Turns the state of the superclass into that of `cls`, placing each of its own fields. The time is
 * proportional to the number of fields times the number of named contended groups. Offsets are
 * meaningless once `end` exceeds 32 bits.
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
