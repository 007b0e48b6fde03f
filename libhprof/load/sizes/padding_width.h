/*
 * Finds the width of contended padding, which is the JVM flag ContendedPaddingWidth.
 *
 * Each class that the model pads proposes the width at which it would end exactly at its bound. A
 * hole behind such a class also proposes a width, so no class decides alone. Every candidate is
 * charged for all the coincidences that it needs to explain the distances of all classes, and the
 * cheapest one wins. Costs are in bits: a coincidence of probability p costs -log2(p).
 */
#ifndef HP_LOAD_SIZES_PADDING_WIDTH_H
#define HP_LOAD_SIZES_PADDING_WIDTH_H

#include "load/sizes/sizes.h"

/* The rest of the VM's layout must be known, and the width must still be the default. */
bool hp_detect_padding_width(struct hp_sizes *sizes);

#endif
