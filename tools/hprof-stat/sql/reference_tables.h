/* The table functions that list an object's entries, and the references from and to it. */
#ifndef TOOLS_HPROF_STAT_SQL_REFERENCE_TABLES_H
#define TOOLS_HPROF_STAT_SQL_REFERENCE_TABLES_H

#include "hprof-stat/sql/table.h"

extern const struct sql_table_type sql_entries_table, sql_refs_out_table, sql_refs_in_table;

#endif
