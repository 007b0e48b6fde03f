/* Prints the findings, which `leaks` and the first screen show after the suspects. */
#ifndef TOOLS_HPROF_STAT_FINDINGS_H
#define TOOLS_HPROF_STAT_FINDINGS_H

#include "common/call.h"

/*
 * Adds the table `findings`, or one line of text for each. Without suspects, the first finding
 * replaces the hint that the command has given.
 */
enum hprof_status list_findings(struct call *call, struct hprof_heap *heap, bool has_suspects);

#endif
