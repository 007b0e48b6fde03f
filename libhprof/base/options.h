/*
 * Accepts the option structs of programs that were built against older or newer headers.
 *
 * An option struct begins with its size, and a caller may leave garbage in its padding. Two rules
 * make it safe to extend, and tests/release/structs_test.py checks both on 32-bit and 64-bit ABIs:
 *
 * 1. A new member starts at or after the size that the struct had in the last release, which
 *    HPROF_END_OF_RELEASE arranges. A newer library then never reads an older caller's padding.
 * 2. New members leave no padding between or after them; fill any hole with a named member. An
 * older library can then take each nonzero byte past its own size as an option that it does not
 * know.
 */
#ifndef HP_BASE_OPTIONS_H
#define HP_BASE_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/*
 * Copies `given`, which may be null, into `ours`, and zeroes the members that the caller lacks.
 * Returns false if its size is not set, or if it sets an option that this version does not know.
 */
static inline bool hp_options_copy(void *ours, size_t our_size, const void *given)
{
    size_t size = 0;
    memset(ours, 0, our_size);
    if (given) {
        memcpy(&size, given, sizeof size);
        if (size < sizeof size)
            return false;
        memcpy(ours, given, size < our_size ? size : our_size);
    }
    memcpy(ours, &our_size, sizeof our_size);
    for (size_t i = our_size; i < size; i++)
        if (((const char *)given)[i])
            return false;
    return true;
}

#define HP_BAD_OPTIONS "the options' size is not set, or they need a newer libhprof"

#endif
