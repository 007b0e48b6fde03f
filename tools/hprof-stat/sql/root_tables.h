/* The tables of roots, threads and stack frames. */
#ifndef TOOLS_HPROF_STAT_SQL_ROOT_TABLES_H
#define TOOLS_HPROF_STAT_SQL_ROOT_TABLES_H

#include "hprof-stat/sql/table.h"

extern const struct sql_table_type sql_roots_table, sql_threads_table, sql_frames_table;

#endif
