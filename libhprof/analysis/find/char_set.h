/* Sets of code points, as lists of ranges. A function returns false when out of memory. */
#ifndef HP_ANALYSIS_FIND_CHAR_SET_H
#define HP_ANALYSIS_FIND_CHAR_SET_H

#include "base/host.h"
#include "store/list.h"

#include <locale.h>

#define HP_MAX_ASCII 0x7f
#define HP_MAX_CODE_POINT 0x10ffff

struct hp_char_range {
    uint32_t first, last;
};

struct hp_char_set {
    struct hp_char_range *items;
    size_t count, capacity;
};

bool hp_char_set_add(struct hp_char_set *set, uint32_t first, uint32_t last);
/* Sorts the ranges, and merges those that touch. */
void hp_char_set_normalize(struct hp_char_set *set);
bool hp_char_set_invert(struct hp_char_set *set);
/* Adds the other cases of each letter. Without a locale, only ASCII letters have any. */
bool hp_char_set_add_cases(struct hp_char_set *set, locale_t locale);

/* The ranges must be normalized. */
bool hp_ranges_contain(const struct hp_char_range *ranges, size_t count, uint32_t code);

#endif
