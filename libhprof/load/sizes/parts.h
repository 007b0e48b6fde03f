/* Lists the parts of an object: its header, its fields, and whatever lies between them. */
#ifndef HP_LOAD_SIZES_PARTS_H
#define HP_LOAD_SIZES_PARTS_H

#include "load/sizes/sizes.h"

/* Visits the parts of one object of the class in the order of their offsets. */
bool hp_each_part(const struct hp_sizes *sizes, const struct hp_class *cls, hprof_part_fn *visit,
                  void *context);

#endif
