/* Reports many threads that have the same stack, or the same name but for its numbers. */
#ifndef HP_ANALYSIS_FINDINGS_SIMILAR_THREADS_H
#define HP_ANALYSIS_FINDINGS_SIMILAR_THREADS_H

#include "analysis/findings/finding.h"

bool hp_check_threads(const struct hp_finding_sink *sink);

#endif
