/* The SQL functions. */
#ifndef TOOLS_HPROF_STAT_SQL_FUNCTIONS_H
#define TOOLS_HPROF_STAT_SQL_FUNCTIONS_H

#include "hprof-stat/sql/sql.h"

/* The dump need not be open yet. Until it is, the functions fail. */
int sql_register_functions(struct sql_dump *dump);

#endif
