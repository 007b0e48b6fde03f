#include "analysis/find/char_set.h"

#include <wctype.h>

#define LAST_CASED_LETTER 0x1e943
#define ASCII_CASE_BIT 0x20
#define SMALL_SIGMA 0x3c3
#define FINAL_SIGMA 0x3c2

bool hp_char_set_add(struct hp_char_set *set, uint32_t first, uint32_t last)
{
    return HP_PUSH(set, (struct hp_char_range){first, last});
}

static int compare_ranges(const void *left, const void *right)
{
    const struct hp_char_range *a = left, *b = right;
    return hp_order(a->first, b->first);
}

void hp_char_set_normalize(struct hp_char_set *set)
{
    HP_SORT(set, compare_ranges);
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++) {
        struct hp_char_range range = set->items[i];
        if (kept && range.first <= set->items[kept - 1].last + 1)
            set->items[kept - 1].last = (uint32_t)hp_max(set->items[kept - 1].last, range.last);
        else
            set->items[kept++] = range;
    }
    set->count = kept;
}

bool hp_char_set_invert(struct hp_char_set *set)
{
    hp_char_set_normalize(set);
    size_t kept = 0;
    uint32_t next = 0;
    for (size_t i = 0; i < set->count; i++) {
        struct hp_char_range range = set->items[i];
        if (range.first > next)
            set->items[kept++] = (struct hp_char_range){next, range.first - 1};
        next = range.last + 1;
    }
    set->count = kept;
    return next > HP_MAX_CODE_POINT || hp_char_set_add(set, next, HP_MAX_CODE_POINT);
}

static bool add_variant(struct hp_char_set *set, struct hp_char_range known, uint32_t code)
{
    return (known.first <= code && code <= known.last) || hp_char_set_add(set, code, code);
}

static bool add_variants(struct hp_char_set *set, struct hp_char_range known, uint32_t code,
                         locale_t locale)
{
    if (code <= HP_MAX_ASCII) {
        bool is_letter = (code | ASCII_CASE_BIT) >= 'a' && (code | ASCII_CASE_BIT) <= 'z';
        return !is_letter || add_variant(set, known, code ^ ASCII_CASE_BIT);
    }
    if (!locale)
        return true;
    uint32_t upper = towupper_l(code, locale), lower = towlower_l(upper, locale);
    /* No other letter leads to the form that sigma has at the end of a word. */
    if (lower == SMALL_SIGMA && !add_variant(set, known, FINAL_SIGMA))
        return false;
    return add_variant(set, known, upper) && add_variant(set, known, lower);
}

bool hp_char_set_add_cases(struct hp_char_set *set, locale_t locale)
{
    hp_char_set_normalize(set);
    for (size_t i = 0, count = set->count; i < count; i++) {
        struct hp_char_range range = set->items[i];
        for (uint32_t code = range.first; code <= hp_min(range.last, LAST_CASED_LETTER); code++)
            if (!add_variants(set, range, code, locale))
                return false;
    }
    return true;
}

bool hp_ranges_contain(const struct hp_char_range *ranges, size_t count, uint32_t code)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ranges[middle].last < code)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && ranges[low].first <= code;
}
