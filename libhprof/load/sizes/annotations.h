/*
 * Guesses the @Contended annotations of a class, which a dump does not show.
 *
 * The VM inserts padding in *blocks* of one width, so the excess of a class says how many blocks it
 * has. The search looks for the simplest annotations that give that many blocks and the exact size.
 */
#ifndef HP_LOAD_SIZES_ANNOTATIONS_H
#define HP_LOAD_SIZES_ANNOTATIONS_H

#include "load/sizes/sizes.h"

/* Any annotation adds one block before the fields and one after them. */
#define HP_MIN_PADDING_BLOCKS 2

/*
 * Returns how many blocks of padding `excess` could be, or 0 if it is not a whole number of them.
 */
uint64_t hp_padding_blocks(const struct hp_sizes *sizes, uint64_t excess);

/*
 * Searches for annotations on the class `annotated` that make `measured` as large as its bound.
 * `measured` is the same class or a direct subclass, and it has this `excess` without them. Each
 * field that is laid out is subtracted from `*budget`, and the search ends when that is used up.
 *
 * Returns whether the size is exact. If it is not, `annotations` is set to the closest match, or is
 * empty if nothing came close.
 */
bool hp_guess_annotations(const struct hp_sizes *sizes, const struct hp_sized_class *annotated,
                          const struct hp_sized_class *measured, uint64_t excess, uint64_t *budget,
                          struct hp_annotations *annotations);

#endif
