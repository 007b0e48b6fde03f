/* Reports many zlib streams, zip files or file descriptors that are open. */
#ifndef HP_ANALYSIS_FINDINGS_OPEN_RESOURCES_H
#define HP_ANALYSIS_FINDINGS_OPEN_RESOURCES_H

#include "analysis/findings/finding.h"

bool hp_check_resources(const struct hp_finding_sink *sink);

#endif
