/*
 * Reports errors. The first error is kept, so these do nothing to a struct hprof_error that already
 * holds one. Each macro yields false, so that a caller can `return hp_fail(...)`. They format text,
 * which is not safe in a signal handler, so the writer does not use them.
 */
#ifndef HP_BASE_ERROR_H
#define HP_BASE_ERROR_H

#include <hprof/base.h>

#define HP_PRINTF(text, first) __attribute__((format(printf, text, first)))

HP_PRINTF(4, 5)
void hp_error_set(struct hprof_error *error, enum hprof_status status, uint64_t offset,
                  const char *format, ...);

/* These are macros so that the compiler and the static analyzer can see the `false`. */
#define hp_fail_at(error, status, offset, ...) \
    (hp_error_set(error, status, offset, __VA_ARGS__), hp_false())
#define hp_fail(error, status, ...) hp_fail_at(error, status, HPROF_ABSENT, __VA_ARGS__)
/* Appends the text of errno. */
#define hp_fail_system(error, ...) hp_fail(error, HPROF_ERROR_SYSTEM, __VA_ARGS__)
#define hp_fail_memory(error) \
    hp_fail(error, HPROF_ERROR_MEMORY, "out of memory; a lower memory budget moves more into files")

static inline bool hp_false(void)
{
    return false;
}

#endif
