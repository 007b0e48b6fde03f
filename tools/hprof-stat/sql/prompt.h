/* Reads statements from a terminal until the user leaves. */
#ifndef TOOLS_HPROF_STAT_SQL_PROMPT_H
#define TOOLS_HPROF_STAT_SQL_PROMPT_H

#include "hprof-stat/sql/statement.h"

void sql_prompt(struct sql_runner *runner);

#endif
