/*
 * The commands of hprof-stat. common/tool.h explains how a command runs.
 *
 * Each command is defined in the file of its name, and is one entry in the list in main.c. It does
 * no analysis of its own: it passes a query to the library, and its visitor turns each result into
 * a row of cells. The overview, `summary` and `report` also run other commands, with
 * call_command().
 */
#ifndef TOOLS_HPROF_STAT_COMMANDS_H
#define TOOLS_HPROF_STAT_COMMANDS_H

#include "common/call.h"

extern const struct command overview_command;
extern const struct command summary_command;
extern const struct command find_command;
extern const struct command histogram_command;
extern const struct command objects_command;
extern const struct command retained_command;
extern const struct command owners_command;
extern const struct command tree_command;
extern const struct command path_command;
extern const struct command show_command;
extern const struct command leaks_command;
extern const struct command loaders_command;
extern const struct command threads_command;
extern const struct command references_command;
extern const struct command waste_command;
extern const struct command layout_command;
extern const struct command native_command;
extern const struct command counters_command;
extern const struct command properties_command;
extern const struct command diff_command;
extern const struct command browse_command;
extern const struct command report_command;
extern const struct command sql_command;
extern const struct command verify_command;

#endif
