/* The UTF8 records of the output: those that are kept, and those that replace lost ones. */
#ifndef HP_REWRITE_STRINGS_H
#define HP_REWRITE_STRINGS_H

#include "rewrite/job.h"

/* Notes that a record of the output refers to this string. */
bool hp_use_string(struct hp_rewrite *job, uint64_t id);
/* Notes what the top-level records refer to, and picks ids for new strings. Plan classes first. */
bool hp_plan_strings(struct hp_rewrite *job);
bool hp_rewrite_strings(struct hp_rewrite *job);

/* Whether the source has no LOAD_CLASS for the class, so that the output needs a new one. */
bool hp_is_unnamed(const struct hp_rewrite *job, const struct hp_output_class *output);

#endif
