/* Reports a dump that misleads, because it is damaged or mostly garbage. */
#ifndef HP_ANALYSIS_FINDINGS_DUMP_QUALITY_H
#define HP_ANALYSIS_FINDINGS_DUMP_QUALITY_H

#include "analysis/findings/finding.h"

bool hp_check_damage(const struct hp_finding_sink *sink);
bool hp_check_garbage(const struct hp_finding_sink *sink);

#endif
