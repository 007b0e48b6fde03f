/* Takes in the option structs of programs built against older or newer headers. */
#ifndef HP_BASE_OPTIONS_H
#define HP_BASE_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/*
 * Copies `given`, which may be null and begins with its size, into `ours`; what it lacks is zero.
 * Returns false where its size was not set, or it sets an option that this version does not know.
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
