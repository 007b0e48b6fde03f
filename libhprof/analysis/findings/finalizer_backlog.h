/* Reports many objects that are waiting for their finalizer. */
#ifndef HP_ANALYSIS_FINDINGS_FINALIZER_BACKLOG_H
#define HP_ANALYSIS_FINDINGS_FINALIZER_BACKLOG_H

#include "analysis/findings/finding.h"

bool hp_check_finalizers(const struct hp_finding_sink *sink);

#endif
