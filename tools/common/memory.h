/*
 * The tools allocate only through these functions, which never return NULL. When memory runs out,
 * they run the actions of cleanup.h, print a message and exit with status 1. No partial output or
 * staging file is left behind, and no caller needs a path of its own for this failure.
 *
 * The library never exits. It returns HPROF_ERROR_MEMORY, which a command reports like any other
 * error, with the same outcome.
 */
#ifndef TOOLS_COMMON_MEMORY_H
#define TOOLS_COMMON_MEMORY_H

#include <stddef.h>

/* Returns zeroed memory, which the caller releases with free(). */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
/* Resizes memory as reallocarray() does. */
void *reallocate(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
/* Applies the same policy where a function of libc has failed to allocate. */
_Noreturn void exit_out_of_memory(void);

#endif
