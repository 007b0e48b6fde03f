/* The tables whose rows are objects, and the cursor that they share with the tables of classes. */
#ifndef TOOLS_HPROF_STAT_SQL_OBJECT_TABLES_H
#define TOOLS_HPROF_STAT_SQL_OBJECT_TABLES_H

#include "hprof-stat/sql/table.h"

extern const struct sql_table_type sql_objects_table, sql_strings_table, sql_instances_table,
    sql_dominated_table;

/* Starts a lookup by the key. The row is cursor->object, unless the caller clears that. */
int sql_start_at_object(struct sql_cursor *cursor, sqlite3_value *value);
/* Yields the object of a lookup by the key, or else each instance of cursor->classes. */
int sql_next_object(struct sql_cursor *cursor);

#endif
