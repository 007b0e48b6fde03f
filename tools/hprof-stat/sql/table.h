/*
 * The one SQLite module, and what a kind of table must tell it.
 *
 * A cursor is started either for a scan, or for a *lookup*: the rows in which one column equals a
 * value. A table function is a table that allows only the lookup by its argument, which SQLite
 * treats as a hidden column.
 */
#ifndef TOOLS_HPROF_STAT_SQL_TABLE_H
#define TOOLS_HPROF_STAT_SQL_TABLE_H

#include "hprof-stat/sql/sql.h"

#define SQL_SCAN (-1) /* This stands in for the column of a lookup. */
#define SQL_KEY 0     /* The first column of a table holds an object's id. */

struct sql_column {
    const char *name;
    const char *type; /* It is empty where the values may be of any type. */
};

struct sql_table {
    sqlite3_vtab base;
    struct sql_dump *dump;
    const struct sql_table_type *type;
    const char *name;
    const struct sql_column *columns;
    int column_count;
    void *state; /* It belongs to the type. */
    struct sql_table *next;
};

/* Each type uses the members that it needs. */
struct sql_cursor {
    sqlite3_vtab_cursor base;
    struct sql_table *table;
    struct sql_dump *dump;
    sqlite3_value *argument; /* This is the argument of a table function. */
    int lookup;              /* This is the column of the lookup, or SQL_SCAN. */
    bool at_end;
    sqlite3_int64 rowid; /* It counts the rows, unless the type sets it. */

    struct hprof_iterator *iterator;
    const struct hprof_item *item;
    struct hprof_handle object;
    struct sql_classes classes;
    size_t position, end;
};

struct sql_table_type {
    const char *name;
    const struct sql_column *columns;
    int column_count;
    int argument; /* This is the column of a table function's argument, or 0 for a table. */
    /* These two may be null. The first may set the table's columns and state. */
    int (*connect)(struct sql_table *table);
    void (*disconnect)(struct sql_table *table);
    /* Estimates the rows of a scan or a lookup. It returns 0 for a lookup that it cannot do. */
    double (*estimate)(const struct sql_table *table, int lookup);
    /* Goes before the first row. A lookup by anything but the key may yield too many rows. */
    int (*start)(struct sql_cursor *cursor, sqlite3_value *value);
    /* Goes to the next row, or sets `at_end`. */
    int (*next)(struct sql_cursor *cursor);
    void (*column)(struct sql_cursor *cursor, sqlite3_context *context, int column);
};
#define SQL_COLUMNS(array) .columns = (array), .column_count = COUNT_OF(array)

/* Makes `name` a table of this type. Nothing is read until a query names it. */
int sql_register_table(struct sql_dump *dump, const char *name, const struct sql_table_type *type);
/* Frees the registered names, once the connection no longer uses them. */
void sql_free_modules(struct sql_dump *dump);

/* Sets the table's message from the error, and returns the code for it. */
int sql_table_fail(struct sql_table *table, const struct hprof_error *error);
/* Turns the status of a call into a code. What is not found is no failure, and has no rows. */
int sql_cursor_check(struct sql_cursor *cursor, enum hprof_status status);
/* Replaces the cursor's iterator with one that the object model has just returned. */
int sql_cursor_iterate(struct sql_cursor *cursor, struct hprof_iterator *iterator);
/* This is the `next` of a type whose rows are the items of the cursor's iterator. */
int sql_cursor_next_item(struct sql_cursor *cursor);

#endif
