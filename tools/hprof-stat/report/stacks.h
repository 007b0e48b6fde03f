/*
 * The report's form of `threads`. That command repeats the frames for each thread, which would not
 * fit into the page, so this one lists each distinct stack once. Every table begins with the thread
 * that ran out of memory, so that the page's size limit never drops it.
 */
#ifndef TOOLS_HPROF_STAT_REPORT_STACKS_H
#define TOOLS_HPROF_STAT_REPORT_STACKS_H

#include "hprof-stat/commands.h"

extern const struct command report_stacks_command;

#endif
