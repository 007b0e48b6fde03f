/* Follows a step in brackets: an index into an array or a collection, or a key of a map. */
#ifndef HP_ANALYSIS_RESOLVE_SUBSCRIPT_H
#define HP_ANALYSIS_RESOLVE_SUBSCRIPT_H

#include "analysis/resolve/syntax.h"

#include <hprof/heap/object.h>

/* `error` must not be null. */
enum hprof_status hp_follow_subscript(struct hprof_handle handle, const struct hp_path_step *step,
                                      struct hprof_datum *out, struct hprof_error *error);

/* Whether the object is a string with exactly the step's text. */
bool hp_string_equals_step(struct hprof_handle object, const struct hp_path_step *step);

#endif
