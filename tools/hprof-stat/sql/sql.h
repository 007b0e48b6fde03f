/*
 * SQL over a heap dump, as hprof-sql(7) describes it. The engine is SQLite, and the tables are
 * virtual: a cursor holds an iterator of the public object model, and a column is read from the
 * dump only when the query asks for it. So a query builds only those parts of the index that its
 * columns and functions need.
 *
 * table.c is the one SQLite module. Each kind of table describes itself to it with a struct
 * sql_table_type, in one of the *_tables.c files. values.c converts between objects and SQL values,
 * functions.c has the functions, and schema.c registers all of that with a connection.
 *
 * Those files serve both the command and the loadable extension (extension.c). They run inside
 * other people's programs, so they use nothing of common/ that prints or exits, and they allocate
 * through SQLite. A function that returns int returns an SQLite result code.
 *
 * The command consists of command.c, run.c, statement.c, prompt.c and advice.c.
 */
#ifndef TOOLS_HPROF_STAT_SQL_SQL_H
#define TOOLS_HPROF_STAT_SQL_SQL_H

#include <hprof/heap.h>

#ifdef SQL_IS_EXTENSION
#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT3
#else
#include <sqlite3.h>
#endif

#include "common/macros.h"

#define SQL_CACHED_VALUES 1024
#define SQL_SHORT_TEXT 112

/* The text of an object that was read lately. Many rows often refer to the same few values. */
struct sql_cached_value {
    uint64_t id;
    size_t length;
    bool is_number; /* The text is that of a BigDecimal or the like. */
    char text[SQL_SHORT_TEXT];
};

struct sql_classes {
    const struct hprof_class **items;
    size_t count, capacity;
};

/* What the tables and functions of one connection share. It starts out zeroed. */
struct sql_dump {
    sqlite3 *db;
    struct hprof_heap *heap;  /* It is null until the extension has opened a dump. */
    struct hprof_error error; /* The last call to the object model left this. */
    /* Both lists have all classes, and are filled on first use. */
    struct sql_classes classes, classes_by_name;
    struct sql_module *modules; /* These are the names that have been registered as tables. */
    struct sql_table *tables;   /* These are the tables that queries have named. */
    struct sql_cached_value values[SQL_CACHED_VALUES];
};

#endif
