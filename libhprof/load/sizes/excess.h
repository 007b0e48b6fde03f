/* Decides for each class whether its excess is a part of the object or a hole. */
#ifndef HP_LOAD_SIZES_EXCESS_H
#define HP_LOAD_SIZES_EXCESS_H

#include "load/sizes/sizes.h"

/*
 * Gives every class its final assumptions. All classes must have been laid out. This may still
 * change the width of padding, if that was only assumed.
 */
bool hp_resolve_excesses(struct hp_sizes *sizes);

#endif
