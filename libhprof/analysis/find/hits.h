/* Finds the objects whose text matches a pattern, on all threads. */
#ifndef HP_ANALYSIS_FIND_HITS_H
#define HP_ANALYSIS_FIND_HITS_H

#include "analysis/find/matcher.h"

/* Makes `hits` the set of their nodes. The caller frees it, even after a failure. */
bool hp_find_hits(struct hprof_heap *heap, const struct hp_pattern *pattern, struct hp_array *hits);

/* Matches one string, builder or array. `text` becomes the reading that matched. */
bool hp_match_object(const struct hprof_heap *heap, struct hp_matcher *matcher,
                     const struct hp_object *object, struct hp_string *text, size_t *end);

#endif
