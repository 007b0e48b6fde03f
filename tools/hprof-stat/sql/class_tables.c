#include "hprof-stat/sql/class_tables.h"

#include <string.h>

#include "hprof-stat/sql/classes.h"
#include "hprof-stat/sql/object_tables.h"
#include "hprof-stat/sql/values.h"

/* A reference column is searched by scanning so often, before the referrers are indexed. */
#define SCANS_BEFORE_INDEXING 2
/* The planner is told that a lookup by a reference leaves one row in so many. */
#define ROWS_PER_REFERRER 4

/* ---- The table of one class ---- */

/*
 * Several loaders may define classes of one name. They share a table that has the fields of all of
 * them, so a column may stand for a different struct hprof_field in each.
 */
struct class_column {
    const struct hprof_field *declared; /* This is the field in the first class that has it. */
    const struct hprof_class *read_from;
    const struct hprof_field *field; /* This is the field in `read_from`, or null. */
    char *name;
};

struct class_table {
    struct sql_classes classes;
    uint64_t instances;
    /* The table counts these, because a correlated subquery gets a new cursor for each row. */
    uint64_t lookups_by_reference;
    struct sql_column *columns;
    struct class_column *fields; /* It is indexed like `columns`, so the first is unused. */
};

static bool is_same_field(const struct hprof_field *a, const struct hprof_field *b)
{
    return !strcmp(a->name, b->name) && !strcmp(a->declared_by->name, b->declared_by->name);
}

static bool has_column_named(const struct sql_table *table, const char *name)
{
    for (int i = 0; i < table->column_count; i++)
        if (!sqlite3_stricmp(table->columns[i].name, name))
            return true;
    return false;
}

/* A field may be hidden by another, or differ from it only in letter case, which SQL ignores. */
static char *name_column(const struct sql_table *table, const struct hprof_field *field)
{
    char *name = sqlite3_mprintf("%s", field->name);
    if (name && has_column_named(table, name)) {
        sqlite3_free(name);
        name = sqlite3_mprintf("%s.%s", sql_simple_name(field->declared_by->name), field->name);
    }
    while (name && has_column_named(table, name))
        name = sqlite3_mprintf("%z:%d", name, table->column_count);
    return name;
}

static const char *type_of(const struct hprof_field *field)
{
    if (field->type == HPROF_TYPE_OBJECT)
        return "";
    if (field->type == HPROF_TYPE_CHAR)
        return "TEXT";
    return field->type == HPROF_TYPE_FLOAT || field->type == HPROF_TYPE_DOUBLE ? "REAL" : "INTEGER";
}

static int add_column(struct sql_table *table, const struct hprof_field *field)
{
    struct class_table *state = table->state;
    for (int i = 1; i < table->column_count; i++)
        if (is_same_field(state->fields[i].declared, field))
            return SQLITE_OK;
    char *name = name_column(table, field);
    if (!name)
        return SQLITE_NOMEM;
    state->fields[table->column_count] = (struct class_column){field, .name = name};
    state->columns[table->column_count++] = (struct sql_column){name, type_of(field)};
    return SQLITE_OK;
}

static int add_columns(struct sql_table *table, const struct hprof_class *cls, int max_columns)
{
    struct hprof_iterator *fields = hprof_class_iterate_fields(cls, NULL);
    int code = fields ? SQLITE_OK : SQLITE_NOMEM;
    for (const struct hprof_item *item;
         !code && table->column_count < max_columns && (item = hprof_iterator_next(fields));)
        code = add_column(table, item->field);
    hprof_iterator_close(fields);
    return code;
}

static int find_classes(struct sql_table *table, struct sql_classes *classes)
{
    int code = sql_classes_of_table(table->dump, table->name, classes);
    for (size_t i = 1; !code && i < classes->count; i++) {
        if (!strcmp(classes->items[i]->name, classes->items[0]->name))
            continue;
        table->base.zErrMsg = sqlite3_mprintf(
            "several classes are called %s, such as \"%w\" and \"%w\"; give the full name in "
            "double quotes",
            table->name, classes->items[0]->name, classes->items[i]->name);
        code = SQLITE_ERROR;
    }
    return code;
}

static int connect_class(struct sql_table *table)
{
    struct class_table *state = table->state = sqlite3_malloc(sizeof *state);
    if (!state)
        return SQLITE_NOMEM;
    int max_columns = sqlite3_limit(table->dump->db, SQLITE_LIMIT_COLUMN, -1);
    *state = (struct class_table){
        .columns = sqlite3_malloc64(max_columns * sizeof *state->columns),
        .fields = sqlite3_malloc64(max_columns * sizeof *state->fields),
    };
    if (!state->columns || !state->fields)
        return SQLITE_NOMEM;
    state->columns[table->column_count++] = (struct sql_column){"this", "TEXT"};
    table->columns = state->columns;
    int code = find_classes(table, &state->classes);
    for (size_t i = 0; !code && i < state->classes.count; i++) {
        state->instances += state->classes.items[i]->count;
        code = add_columns(table, state->classes.items[i], max_columns);
    }
    return code;
}

static void disconnect_class(struct sql_table *table)
{
    struct class_table *state = table->state;
    if (!state)
        return;
    for (int i = 1; i < table->column_count; i++)
        sqlite3_free(state->fields[i].name);
    sql_classes_free(&state->classes);
    sqlite3_free(state->columns);
    sqlite3_free(state->fields);
    sqlite3_free(state);
}

static double estimate_class(const struct sql_table *table, int lookup)
{
    const struct class_table *state = table->state;
    if (lookup == SQL_SCAN)
        return (double)state->instances;
    if (lookup == SQL_KEY)
        return 1;
    if (state->fields[lookup].declared->type != HPROF_TYPE_OBJECT)
        return 0;
    return 2 + (double)state->instances / ROWS_PER_REFERRER;
}

static bool is_row_of(const struct class_table *state, struct hprof_handle object)
{
    return object.cls && state->classes.count &&
           !strcmp(object.cls->name, state->classes.items[0]->name);
}

/* Starts at the referrers of the object, if that is what the value names. */
static int start_at_referrers(struct sql_cursor *cursor, sqlite3_value *value)
{
    /* In a reference column, a number is the value of a box and not an id. */
    int code = sqlite3_value_type(value) == SQLITE_TEXT ? sql_start_at_object(cursor, value) : 0;
    if (code || !cursor->object.cls)
        return code;
    return sql_cursor_iterate(cursor,
                              hprof_object_iterate_incoming(cursor->object, &cursor->dump->error));
}

static int start_class(struct sql_cursor *cursor, sqlite3_value *value)
{
    struct class_table *state = cursor->table->state;
    int code = SQLITE_OK;
    if (cursor->lookup == SQL_KEY) {
        code = sql_start_at_object(cursor, value);
        if (!is_row_of(state, cursor->object))
            cursor->object.cls = NULL;
        return code;
    }
    if (cursor->lookup != SQL_SCAN && sqlite3_value_type(value) == SQLITE_NULL)
        return SQLITE_OK;
    if (cursor->lookup != SQL_SCAN && ++state->lookups_by_reference > SCANS_BEFORE_INDEXING)
        code = start_at_referrers(cursor, value);
    if (cursor->iterator)
        return code;
    cursor->lookup = SQL_SCAN;
    for (size_t i = 0; !code && i < state->classes.count; i++)
        code = sql_classes_add(&cursor->classes, state->classes.items[i]);
    return code;
}

static int next_of_class(struct sql_cursor *cursor)
{
    if (cursor->lookup == SQL_SCAN || cursor->lookup == SQL_KEY)
        return sql_next_object(cursor);
    const struct class_table *state = cursor->table->state;
    const struct hprof_field *wanted = state->fields[cursor->lookup].declared;
    for (const struct hprof_item *item; (item = hprof_iterator_next(cursor->iterator));) {
        if (item->kind == HPROF_VIA_FIELD && item->field && is_row_of(state, item->object) &&
            is_same_field(item->field, wanted)) {
            cursor->object = item->object;
            cursor->rowid = (sqlite3_int64)item->object.id;
            return SQLITE_OK;
        }
    }
    cursor->at_end = true;
    return SQLITE_OK;
}

/* Points the column at its field in another class. Returns false when out of memory. */
static bool bind_column(struct class_column *column, const struct hprof_class *cls)
{
    struct hprof_iterator *fields = hprof_class_iterate_fields(cls, NULL);
    if (!fields)
        return false;
    column->read_from = cls;
    column->field = NULL;
    for (const struct hprof_item *item; !column->field && (item = hprof_iterator_next(fields));)
        if (is_same_field(item->field, column->declared))
            column->field = item->field;
    hprof_iterator_close(fields);
    return true;
}

static void read_field(struct sql_cursor *cursor, sqlite3_context *context, int index)
{
    struct sql_dump *dump = cursor->dump;
    if (index == SQL_KEY) {
        sql_result_id(context, cursor->object.id);
        return;
    }
    struct class_column *column = &((struct class_table *)cursor->table->state)->fields[index];
    if (column->read_from != cursor->object.cls && !bind_column(column, cursor->object.cls)) {
        sqlite3_result_error_nomem(context);
        return;
    }
    struct hprof_datum datum;
    if (sql_succeeded(dump, context,
                      hprof_object_read(cursor->object, column->field, &datum, &dump->error)))
        sql_result_datum(dump, context, &datum);
}

const struct sql_table_type sql_class_table = {
    .connect = connect_class,
    .disconnect = disconnect_class,
    .estimate = estimate_class,
    .start = start_class,
    .next = next_of_class,
    .column = read_field,
};

/* ---- classes ---- */

enum classes_column {
    THIS,
    NAME,
    SUPER,
    LOADER,
    COUNT,
    SHALLOW,
    INSTANCE_SIZE,
    SIZE_SOURCE
};

static const struct sql_column classes_columns[] = {
    {"this", "TEXT"},
    {"name", "TEXT"},
    {"super", "TEXT"},
    {"loader", "TEXT"},
    {"count", "INTEGER"},
    {"shallow", "INTEGER"},
    {"instance_size", "INTEGER"},
    {"size_source", "TEXT"},
};

static double estimate_classes(const struct sql_table *table, int lookup)
{
    if (lookup == SQL_SCAN)
        return (double)hprof_heap_summary(table->dump->heap)->classes;
    return lookup == THIS || lookup == NAME;
}

static int start_classes(struct sql_cursor *cursor, sqlite3_value *value)
{
    struct sql_dump *dump = cursor->dump;
    if (cursor->lookup == SQL_SCAN)
        return sql_list_classes(dump);
    if (cursor->lookup == NAME) {
        const char *name = (const char *)sqlite3_value_text(value);
        return name ? sql_classes_named(dump, name, &cursor->classes) : SQLITE_OK;
    }
    uint64_t id;
    const struct hprof_class *cls =
        sql_parse_id(value, &id) ? hprof_heap_class(dump->heap, id) : NULL;
    return cls ? sql_classes_add(&cursor->classes, cls) : SQLITE_OK;
}

static const struct sql_classes *listed_classes(const struct sql_cursor *cursor)
{
    return cursor->lookup == SQL_SCAN ? &cursor->dump->classes : &cursor->classes;
}

static int next_class(struct sql_cursor *cursor)
{
    const struct sql_classes *classes = listed_classes(cursor);
    cursor->at_end = cursor->position == classes->count;
    if (cursor->at_end)
        return SQLITE_OK;
    /* Some classes have no id, so the row is identified by the distance between two addresses. */
    const struct sql_classes *all = &cursor->dump->classes;
    int code = sql_list_classes(cursor->dump);
    if (!code)
        cursor->rowid = (intptr_t)classes->items[cursor->position++] - (intptr_t)all->items[0];
    return code;
}

static void read_class(struct sql_cursor *cursor, sqlite3_context *context, int column)
{
    const struct hprof_class *cls = listed_classes(cursor)->items[cursor->position - 1];
    if (column == THIS)
        sql_result_reference(context, cls->id);
    else if (column == NAME)
        sql_result_name(context, cls->name);
    else if (column == SUPER)
        sql_result_reference(context, cls->super ? cls->super->id : 0);
    else if (column == LOADER)
        sql_result_reference(context, cls->loader_id);
    else if (column == COUNT)
        sql_result_number(context, cls->count);
    else if (column == SHALLOW)
        sql_result_number(context, cls->shallow);
    else if (column == INSTANCE_SIZE)
        sql_result_number(context, cls->instance_size);
    else
        sql_result_name(context, hprof_size_source_name(cls->size_source));
}

const struct sql_table_type sql_classes_table = {
    .name = "classes",
    SQL_COLUMNS(classes_columns),
    .estimate = estimate_classes,
    .start = start_classes,
    .next = next_class,
    .column = read_class,
};
