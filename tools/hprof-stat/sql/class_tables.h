/* The table of a class's instances, and the table of all classes. */
#ifndef TOOLS_HPROF_STAT_SQL_CLASS_TABLES_H
#define TOOLS_HPROF_STAT_SQL_CLASS_TABLES_H

#include "hprof-stat/sql/table.h"

/* The name under which this type is registered selects the class. */
extern const struct sql_table_type sql_class_table;
extern const struct sql_table_type sql_classes_table;

#endif
