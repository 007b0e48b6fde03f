/* hprof-stat sql answers a query in SQL. This file alone is built even without SQLite. */
#include "hprof-stat/commands.h"
#include "hprof-stat/sql/run.h"

static enum exit_status run(struct call *call)
{
#ifdef WITHOUT_SQLITE
    (void)call;
    return fail("this hprof-stat was built with SQLITE=no, so it cannot run queries");
#else
    return sql_run(call);
#endif
}

const struct command sql_command = {
    .name = "sql",
    .operands = "FILE [QUERY]",
    .summary = "ask your own question in SQL",
    .details =
        "Each class is a table of its instances, with the column 'this' and one for each field. "
        "The tables objects, classes, strings, roots, threads and frames describe the whole dump. "
        "Without QUERY, the statements come from standard input, or from a prompt on a terminal. "
        "hprof-sql(7) has the schema and recipes.",
    .example = "sql app.hprof 'select name, state from threads'",
    .second_example = "sql app.hprof 'select size, count(*) from HashMap group by 1'",
    .uses = USES_TABLES | USES_HEAP,
    .run = run,
};
