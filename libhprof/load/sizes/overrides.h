/* Changes the layout of the VM, either because the caller overrides it or for a forecast. */
#ifndef HP_LOAD_SIZES_OVERRIDES_H
#define HP_LOAD_SIZES_OVERRIDES_H

#include "load/sizes/sizes.h"

/* Applies the members of `change` that are not 0 to `vm`. Fails if no VM has such a layout. */
bool hp_change_layout(struct hprof_vm_layout *vm, const struct hprof_vm_layout *change,
                      struct hprof_error *error);
/* Returns the layout that archived classes would have if that of the VM were changed to `vm`. */
struct hprof_vm_layout hp_archive_layout_for(const struct hp_sizes *sizes,
                                             const struct hprof_vm_layout *vm);

/* Applies the overrides of the heap's options to the detected layout and to its evidence. */
bool hp_apply_overrides(struct hp_sizes *sizes);
bool hp_layouts_equal(const struct hprof_vm_layout *a, const struct hprof_vm_layout *b);

#endif
