/* Passes a class to the layout model, together with what is assumed about its hidden parts. */
#ifndef HP_LOAD_SIZES_PLACEMENT_H
#define HP_LOAD_SIZES_PLACEMENT_H

#include "load/sizes/sizes.h"

/* Unexplained bytes are reported like a field that has neither a name nor a type. */
struct hp_placed_field {
    const char *name;
    enum hprof_type type;
    uint64_t offset, size;
    enum hprof_part_kind kind;
};

struct hp_field_visitor {
    void (*visit)(void *context, const struct hp_placed_field *field);
    void *context;
};

static inline enum hprof_part_kind hp_field_kind(enum hprof_type type)
{
    return type == HPROF_TYPE_OBJECT ? HPROF_PART_REFERENCE : HPROF_PART_PRIMITIVE;
}

/*
 * Turns `state` from the layout of the superclass into that of the class, in the given VM.
 * `visitor` may be null.
 */
void hp_place_fields(const struct hp_sizes *sizes, const struct hprof_vm_layout *vm,
                     const struct hp_sized_class *sized, const struct hp_assumptions *assumptions,
                     struct hp_layout_state *state, const struct hp_field_visitor *visitor);

/*
 * Lays out the class in the dump's own VM, after the current layout of its superclass. Returns the
 * size and fills `state`, but does not change the class. `visitor` may be null.
 */
uint64_t hp_try_assumptions(const struct hp_sizes *sizes, const struct hp_sized_class *sized,
                            const struct hp_assumptions *assumptions, struct hp_layout_state *state,
                            const struct hp_field_visitor *visitor);

/* Does the same, and stores the assumptions and the layout in the class. */
uint64_t hp_apply_assumptions(const struct hp_sizes *sizes, struct hp_sized_class *sized,
                              const struct hp_assumptions *assumptions);

/*
 * Applies the row of known.c for the dump's release, or another row if that one gives exactly the
 * bound. Returns the size. The superclass must have been laid out before.
 */
uint64_t hp_predict_size(const struct hp_sizes *sizes, struct hp_sized_class *sized);
void hp_predict_all_sizes(const struct hp_sizes *sizes);

#endif
