/* Detects the layout of the VM from the static fields of the JDK and from the addresses. */
#ifndef HP_LOAD_SIZES_DETECT_H
#define HP_LOAD_SIZES_DETECT_H

#include "load/sizes/sizes.h"

/*
 * Sets the layouts of the VM and of its class-data archive, and the evidence for them. If the dump
 * records a layout, that one is used. This clears `ids_are_addresses` if the ids fit no layout.
 */
bool hp_detect_layout(struct hp_sizes *sizes);

#endif
