/* Sizes class objects. Each is an instance of java.lang.Class followed by static fields. */
#ifndef HP_LOAD_SIZES_MIRRORS_H
#define HP_LOAD_SIZES_MIRRORS_H

#include "load/sizes/sizes.h"

struct hp_statics {
    uint64_t primitives, references; /* The fields of each kind take so many bytes. */
    uint64_t size;                   /* With gaps and alignment, they add this to the object. */
};

struct hp_statics hp_lay_out_statics(const struct hp_sizes *sizes, const struct hprof_vm_layout *vm,
                                     const struct hp_class *cls);
/* Sets mirror_size in each class. The instance size of java.lang.Class must be final. */
void hp_size_mirrors(const struct hp_sizes *sizes);

#endif
