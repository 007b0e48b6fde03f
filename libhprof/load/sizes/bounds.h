/* Finds upper bounds on sizes from the distances between objects, or from recorded sizes. */
#ifndef HP_LOAD_SIZES_BOUNDS_H
#define HP_LOAD_SIZES_BOUNDS_H

#include "load/sizes/sizes.h"

/* Sets `bound`, `samples_at_bound` and `recorded` in every class. */
void hp_set_bounds(const struct hp_sizes *sizes);

struct hp_checked_size {
    uint64_t size;
    bool measured; /* The size is the distance to the next object. */
};

/*
 * Checks the modelled size of one object against its distance to the next. The distance is used if
 * it is smaller, or if the difference is too small to be a hole. One below `minimum` is ignored.
 */
struct hp_checked_size hp_check_object_size(const struct hp_sizes *sizes, uint64_t id,
                                            uint64_t modelled, uint64_t minimum);

#endif
