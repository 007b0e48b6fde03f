/* Registers the tables with a connection. */
#ifndef TOOLS_HPROF_STAT_SQL_SCHEMA_H
#define TOOLS_HPROF_STAT_SQL_SCHEMA_H

#include "hprof-stat/sql/table.h"

/* These are the tables that every dump has. The list ends with NULL. */
extern const struct sql_table_type *const sql_fixed_tables[];

int sql_register_fixed_tables(struct sql_dump *dump);
/*
 * Makes `name` the table of the class that it selects when a query first uses it. A fixed table
 * keeps its name. Each name makes SQLite slower to register the next, so not all classes can be.
 */
int sql_register_class_name(struct sql_dump *dump, const char *name);
/* Does the same, but returns SQLITE_NOTFOUND if no class has the name. */
int sql_register_class(struct sql_dump *dump, const char *name);
/* Frees what the dump holds, apart from its heap. The connection must no longer use it. */
void sql_dump_free(struct sql_dump *dump);

#endif
