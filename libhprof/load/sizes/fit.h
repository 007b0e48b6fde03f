/* Measures how well a candidate layout of the VM fits the distances between objects. */
#ifndef HP_LOAD_SIZES_FIT_H
#define HP_LOAD_SIZES_FIT_H

#include "load/sizes/sizes.h"

/* These count classes by how their modelled size compares with their bound. */
struct hp_fit {
    uint64_t compared, exact, too_large;
};

/* Chooses the classes that candidates are tried on. Their bounds must have been set. */
void hp_choose_fit_sample(struct hp_sizes *sizes);
/* Adds a class, which may be null, and its ancestors to that sample. */
void hp_add_to_fit_sample(struct hp_sizes *sizes, struct hp_sized_class *sized);

/* Lays out the sampled classes in sizes->vm. */
struct hp_fit hp_fit_layout(const struct hp_sizes *sizes);
/* Counts the sampled arrays of a class that end exactly where the next object begins. */
uint32_t hp_count_exact_arrays(const struct hprof_vm_layout *vm, const struct hp_class *cls);

#endif
