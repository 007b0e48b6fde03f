/* Adds to SQLite's messages what the user probably meant. */
#ifndef TOOLS_HPROF_STAT_SQL_ADVICE_H
#define TOOLS_HPROF_STAT_SQL_ADVICE_H

#include "hprof-stat/sql/sql.h"

/* Returns the name in a message that says that a table is missing, and otherwise NULL. */
const char *sql_missing_table(const char *message);
/* Prints why `query` failed with this code and message. */
void sql_explain(struct sql_dump *dump, int code, const char *message, const char *query);

#endif
