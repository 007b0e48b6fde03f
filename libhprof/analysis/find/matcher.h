/* Runs a pattern over text. A matcher caches the DFA, so it belongs to one thread at a time. */
#ifndef HP_ANALYSIS_FIND_MATCHER_H
#define HP_ANALYSIS_FIND_MATCHER_H

#include "analysis/find/pattern.h"
#include "java/strings.h"

struct hp_matcher;

/* The pattern must outlive the matcher. Returns null when out of memory. */
struct hp_matcher *hp_matcher_create(const struct hp_pattern *pattern);
void hp_matcher_free(struct hp_matcher *matcher);

/* Sets `*end` to the offset in bytes at which the earliest match ends. */
bool hp_match(struct hp_matcher *matcher, const struct hp_string *text, size_t *end);
/*
 * Matches bytes of an unknown encoding: UTF-8, Latin-1, or UTF-16 in either byte order and at
 * either alignment. It changes `text` to the reading that matched.
 */
bool hp_match_bytes(struct hp_matcher *matcher, struct hp_string *text, size_t *end);

#endif
