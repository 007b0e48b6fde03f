#include "store/sort.h"

#include "store/list.h"

#define DIGIT_BITS 11
#define DIGITS (1u << DIGIT_BITS)

static uint64_t key_at(const char *items, size_t index, size_t size)
{
    uint64_t key;
    memcpy(&key, items + index * size, sizeof key);
    return key;
}

/* Returns the bits in which the keys differ, or 0 where they are in order already. */
static uint64_t bits_to_sort(const char *items, size_t count, size_t size)
{
    uint64_t differing = 0;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++) {
        uint64_t previous = key_at(items, i - 1, size), key = key_at(items, i, size);
        differing |= previous ^ key;
        is_sorted &= previous <= key;
    }
    return is_sorted ? 0 : differing;
}

static void distribute(const char *from, char *to, size_t count, size_t size, unsigned shift)
{
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(key_at(from, i, size) >> shift) % DIGITS + 1]++;
    for (unsigned digit = 0; digit < DIGITS; digit++)
        starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < count; i++) {
        size_t position = starts[(key_at(from, i, size) >> shift) % DIGITS]++;
        memcpy(to + position * size, from + i * size, size);
    }
}

/* This is a radix sort from the least significant digit, which skips the bits that all share. */
bool hp_sort_by_key(struct hp_backing backing, void *items, size_t count, size_t size)
{
    uint64_t bits = bits_to_sort(items, count, size);
    struct hp_array copy;
    if (!bits)
        return true;
    if (!hp_backing_make(backing, &copy, count, size))
        return false;
    char *from = items, *to = copy.data;
    while (bits) {
        unsigned shift = (unsigned)__builtin_ctzll(bits);
        distribute(from, to, count, size, shift);
        bits &= ~((uint64_t)(DIGITS - 1) << shift);
        char *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * size);
    hp_array_free(backing.store, &copy);
    return true;
}

/* Candidates collect behind the least so far, and are sorted in when there are as many again. */
size_t hp_sort_least(void *items, size_t count, size_t size, uint64_t wanted,
                     int (*compare)(const void *, const void *))
{
    char *bytes = items;
    size_t least = (size_t)hp_min(wanted, count), kept = least;
    hp_sort(items, least, size, compare);
    for (size_t i = least; least && i < count; i++) {
        if (compare(bytes + i * size, bytes + (least - 1) * size) > 0)
            continue;
        memmove(bytes + kept++ * size, bytes + i * size, size);
        if (kept == 2 * least) {
            hp_sort(items, kept, size, compare);
            kept = least;
        }
    }
    if (kept > least)
        hp_sort(items, kept, size, compare);
    return least;
}
