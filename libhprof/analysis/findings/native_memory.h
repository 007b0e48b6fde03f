/* Reports the buffers and segments that hold much memory outside the heap. */
#ifndef HP_ANALYSIS_FINDINGS_NATIVE_MEMORY_H
#define HP_ANALYSIS_FINDINGS_NATIVE_MEMORY_H

#include "analysis/findings/finding.h"

bool hp_check_native_memory(const struct hp_finding_sink *sink);

#endif
