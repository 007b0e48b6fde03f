/* Turns a suspect into the struct hprof_suspect that callers see, with its paths and holders. */
#ifndef HP_ANALYSIS_LEAKS_SUSPECT_ROW_H
#define HP_ANALYSIS_LEAKS_SUSPECT_ROW_H

#include "analysis/leaks/suspect.h"

/* Returns false where it fails, or where `visit` stops the query. */
bool hp_visit_suspect(const struct hp_ownership *ownership, struct hp_suspect *suspect,
                      uint64_t reachable_bytes, hprof_suspect_fn *visit, void *context);

#endif
