/* Runs statements, and turns their rows into tables of the command's output. */
#ifndef TOOLS_HPROF_STAT_SQL_STATEMENT_H
#define TOOLS_HPROF_STAT_SQL_STATEMENT_H

#include "common/call.h"
#include "hprof-stat/sql/sql.h"

struct sql_runner {
    struct call *call;
    struct sql_dump *dump;
    uint64_t results; /* So many statements have printed a table. */
};

/* Runs each statement in turn. At the first that fails, it prints why and returns false. */
bool sql_run_statements(struct sql_runner *runner, const char *text);
/*
 * Compiles the first statement, and registers the classes that it names. `rest` may be NULL. It
 * prints why it fails. The statement is null where the text is only a comment.
 */
bool sql_prepare(struct sql_dump *dump, const char *text, sqlite3_stmt **out, const char **rest);

#endif
