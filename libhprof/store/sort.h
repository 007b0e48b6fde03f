/* Sorting for tables that are too long for qsort(), such as those with a row for each class. */
#ifndef HP_STORE_SORT_H
#define HP_STORE_SORT_H

#include "store/backing.h"

/*
 * Sorts items that begin with a uint64_t by that key, in linear time. Equal keys keep their order.
 * It takes a copy of the items from `backing`, and returns false when out of memory.
 */
bool hp_sort_by_key(struct hp_backing backing, void *items, size_t count, size_t size);

/*
 * Moves the `wanted` least items to the front, in order, and overwrites the others. Returns how
 * many there are at the front. `compare` must find no two items equal.
 */
size_t hp_sort_least(void *items, size_t count, size_t size, uint64_t wanted,
                     int (*compare)(const void *, const void *));

#endif
