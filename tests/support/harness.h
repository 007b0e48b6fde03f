/* What every Check program shares. A program defines add_tests(); main() is here. */
#ifndef TESTS_SUPPORT_HARNESS_H
#define TESTS_SUPPORT_HARNESS_H

#include <check.h>
#include <stdint.h>

void add_tests(TCase *tests);

/* A path in a folder that is removed when the program ends. Valid for the next seven calls. */
const char *scratch_path(const char *name);

/* SplitMix64: any seed will do. */
uint64_t random_next(uint64_t *state);
uint64_t random_below(uint64_t *state, uint64_t bound);

#endif
