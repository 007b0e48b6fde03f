/* Opens a connection that can write no file, and feeds it from wherever the query comes. */
#ifndef TOOLS_HPROF_STAT_SQL_RUN_H
#define TOOLS_HPROF_STAT_SQL_RUN_H

#include "common/call.h"

enum exit_status sql_run(struct call *call);

#endif
