#include "hprof-stat/sql/object_tables.h"

#include <string.h>

#include "hprof-stat/sql/classes.h"
#include "hprof-stat/sql/values.h"

#define STRING_CLASS "java.lang.String"
/* A class with at least one in so many objects is read from the dump, and not from the index. */
#define MAX_OBJECTS_PER_SCANNED_ROW 16
/* These are guesses for the planner: one object in so many is a string, or of a given class. */
#define OBJECTS_PER_STRING 8
#define OBJECTS_PER_CLASS_MEMBER 100

/* ---- The shared cursor ---- */

int sql_start_at_object(struct sql_cursor *cursor, sqlite3_value *value)
{
    struct sql_dump *dump = cursor->dump;
    uint64_t id;
    if (!sql_parse_id(value, &id))
        return SQLITE_OK;
    return sql_cursor_check(cursor,
                            hprof_heap_find_object(dump->heap, id, &cursor->object, &dump->error));
}

static int iterate_instances(struct sql_cursor *cursor, const struct hprof_class *cls)
{
    struct sql_dump *dump = cursor->dump;
    if (!cls->count)
        return SQLITE_OK;
    if (cls->count >= hprof_heap_summary(dump->heap)->objects / MAX_OBJECTS_PER_SCANNED_ROW)
        return sql_cursor_iterate(cursor, hprof_class_scan_instances(cls, &dump->error));
    return sql_cursor_iterate(cursor, hprof_class_iterate_instances(cls, false, &dump->error));
}

static int next_instance(struct sql_cursor *cursor)
{
    const struct hprof_item *item;
    while (!(item = hprof_iterator_next(cursor->iterator))) {
        cursor->at_end = cursor->position == cursor->classes.count;
        if (cursor->at_end)
            return SQLITE_OK;
        int code = iterate_instances(cursor, cursor->classes.items[cursor->position++]);
        if (code)
            return code;
    }
    cursor->object = item->object;
    return SQLITE_OK;
}

int sql_next_object(struct sql_cursor *cursor)
{
    int code = SQLITE_OK;
    if (cursor->lookup == SQL_KEY)
        cursor->at_end = !cursor->object.cls || cursor->position++;
    else
        code = next_instance(cursor);
    /* SQLite merges the rows of several lookups by this number. */
    cursor->rowid = (sqlite3_int64)cursor->object.id;
    return code;
}

/* ---- objects, instances() and dominated() ---- */

enum object_column {
    THIS,
    CLASS,
    SHALLOW,
    RETAINED,
    DOMINATOR,
    AS_CLASS,
    ARGUMENT
};

static const struct sql_column object_columns[] = {
    {"this", "TEXT"},      {"class", "TEXT"},    {"shallow", "INTEGER"}, {"retained", "INTEGER"},
    {"dominator", "TEXT"}, {"as_class", "TEXT"}, {"argument", "HIDDEN"},
};

static void read_object(struct sql_cursor *cursor, sqlite3_context *context, int column)
{
    struct hprof_handle object = cursor->object;
    const struct hprof_class *as_class = column == AS_CLASS ? hprof_object_as_class(object) : NULL;
    if (column == THIS)
        sql_result_id(context, object.id);
    else if (column == CLASS)
        sql_result_name(context, object.cls->name);
    else if (column == SHALLOW)
        sql_result_number(context, hprof_object_shallow(object));
    else if (column == RETAINED)
        sql_result_retained(cursor->dump, context, object);
    else if (column == DOMINATOR)
        sql_result_dominator(cursor->dump, context, object);
    else if (as_class)
        sql_result_name(context, as_class->name);
}

static double estimate_objects(const struct sql_table *table, int lookup)
{
    double objects = (double)hprof_heap_summary(table->dump->heap)->objects;
    if (lookup == SQL_SCAN)
        return objects;
    if (lookup == CLASS)
        return 1 + objects / OBJECTS_PER_CLASS_MEMBER;
    if (lookup == DOMINATOR)
        return 2 + objects / OBJECTS_PER_CLASS_MEMBER;
    return lookup == THIS;
}

static int start_dominated(struct sql_cursor *cursor, sqlite3_value *value)
{
    struct sql_dump *dump = cursor->dump;
    uint64_t id;
    if (sql_parse_id(value, &id) && !id)
        return sql_cursor_iterate(cursor, hprof_heap_iterate_dominated(dump->heap, &dump->error));
    struct hprof_handle object;
    enum hprof_status status = sql_find_object(dump, value, cursor->table->name, &object);
    if (status)
        return sql_cursor_check(cursor, status);
    return sql_cursor_iterate(cursor, hprof_object_iterate_dominated(object, &dump->error));
}

static int start_objects(struct sql_cursor *cursor, sqlite3_value *value)
{
    struct sql_dump *dump = cursor->dump;
    if (cursor->lookup == THIS)
        return sql_start_at_object(cursor, value);
    if (cursor->lookup == DOMINATOR)
        return sql_parse_id(value, &(uint64_t){0}) ? start_dominated(cursor, value) : SQLITE_OK;
    if (cursor->lookup == CLASS) {
        const char *name = (const char *)sqlite3_value_text(value);
        return name ? sql_classes_named(dump, name, &cursor->classes) : SQLITE_OK;
    }
    int code = sql_list_classes(dump);
    for (size_t i = 0; !code && i < dump->classes.count; i++)
        code = sql_classes_add(&cursor->classes, dump->classes.items[i]);
    return code;
}

const struct sql_table_type sql_objects_table = {
    .name = "objects",
    .columns = object_columns,
    .column_count = ARGUMENT,
    .estimate = estimate_objects,
    .start = start_objects,
    .next = sql_next_object,
    .column = read_object,
};

/* The argument of instances() is a class's id, or else a glob. */
static int find_ancestors(struct sql_cursor *cursor, sqlite3_value *value, struct sql_classes *out)
{
    struct sql_dump *dump = cursor->dump;
    uint64_t id;
    if (sql_parse_id(value, &id)) {
        const struct hprof_class *cls = hprof_heap_class(dump->heap, id);
        return cls ? sql_classes_add(out, cls) : SQLITE_OK;
    }
    const char *glob = (const char *)sqlite3_value_text(value);
    if (!glob)
        return SQLITE_OK;
    struct hprof_iterator *matches = hprof_heap_iterate_classes(dump->heap, glob, &dump->error);
    int code = matches ? SQLITE_OK : sql_table_fail(cursor->table, &dump->error);
    for (const struct hprof_item *item; !code && (item = hprof_iterator_next(matches));)
        code = sql_classes_add(out, item->cls);
    hprof_iterator_close(matches);
    return code;
}

static int start_instances(struct sql_cursor *cursor, sqlite3_value *value)
{
    struct sql_classes ancestors = {0};
    int code = find_ancestors(cursor, value, &ancestors);
    if (!code)
        code = sql_subclasses(cursor->dump, &ancestors, &cursor->classes);
    sql_classes_free(&ancestors);
    return code;
}

const struct sql_table_type sql_instances_table = {
    .name = "instances",
    SQL_COLUMNS(object_columns),
    .argument = ARGUMENT,
    .start = start_instances,
    .next = sql_next_object,
    .column = read_object,
};

const struct sql_table_type sql_dominated_table = {
    .name = "dominated",
    SQL_COLUMNS(object_columns),
    .argument = ARGUMENT,
    .start = start_dominated,
    .next = sql_cursor_next_item,
    .column = read_object,
};

/* ---- strings ---- */

static const struct sql_column string_columns[] = {{"this", "TEXT"}, {"value", "TEXT"}};

static double estimate_strings(const struct sql_table *table, int lookup)
{
    if (lookup != SQL_SCAN)
        return lookup == THIS;
    return (double)hprof_heap_summary(table->dump->heap)->objects / OBJECTS_PER_STRING;
}

static int start_strings(struct sql_cursor *cursor, sqlite3_value *value)
{
    if (cursor->lookup == SQL_SCAN)
        return sql_classes_named(cursor->dump, STRING_CLASS, &cursor->classes);
    int code = sql_start_at_object(cursor, value);
    if (cursor->object.cls && strcmp(cursor->object.cls->name, STRING_CLASS) != 0)
        cursor->object.cls = NULL;
    return code;
}

/* Unlike a reference, a string whose characters the dump lacks is NULL and not its id. */
static void read_string(struct sql_cursor *cursor, sqlite3_context *context, int column)
{
    struct sql_dump *dump = cursor->dump;
    if (column == THIS) {
        sql_result_id(context, cursor->object.id);
        return;
    }
    char text[SQL_SHORT_TEXT];
    size_t length;
    if (!sql_succeeded(
            dump, context,
            hprof_object_string(cursor->object, text, sizeof text, &length, &dump->error)))
        return;
    if (length < sizeof text)
        sqlite3_result_text(context, text, (int)length, SQLITE_TRANSIENT);
    else
        sql_result_object(dump, context, cursor->object);
}

const struct sql_table_type sql_strings_table = {
    .name = "strings",
    SQL_COLUMNS(string_columns),
    .estimate = estimate_strings,
    .start = start_strings,
    .next = sql_next_object,
    .column = read_string,
};
