/*
 * Estimates how likely it is that the collector left a hole behind an object.
 *
 * A compacting collector leaves few holes and a concurrent one leaves many, but even G1 has regions
 * of both kinds. Holes are therefore counted for each region, behind the sampled objects whose size
 * is not in doubt.
 */
#ifndef HP_LOAD_SIZES_HOLES_H
#define HP_LOAD_SIZES_HOLES_H

#include "load/sizes/sizes.h"

#define HP_REGION_BITS 18 /* No collector has regions smaller than 256 KiB. */

/* The last object of a region may be followed by any amount of unused memory, however small. */
static inline bool hp_ends_region(uint64_t id, uint64_t distance)
{
    return (id + distance) % (1 << HP_REGION_BITS) == 0;
}

struct hp_holes;

/* All classes must have been laid out. Returns null when out of memory. */
struct hp_holes *hp_holes_count(const struct hp_sizes *sizes);
void hp_holes_free(struct hp_holes *holes);

bool hp_holes_none(const struct hp_holes *holes);
/* Returns the probability that a hole follows each of the samples that set the class's bound. */
double hp_hole_probability(const struct hp_holes *holes, const struct hp_sized_class *sized);
/* Returns the probability that a hole has exactly this size. */
double hp_hole_size_probability(const struct hp_sizes *sizes, uint64_t size);

#endif
