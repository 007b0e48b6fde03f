#include "hprof-stat/sql/reference_tables.h"

#include "hprof-stat/sql/values.h"

typedef struct hprof_iterator *iterate_fn(struct hprof_handle object, struct hprof_error *error);

static int start_with(struct sql_cursor *cursor, sqlite3_value *value, iterate_fn *iterate)
{
    struct hprof_handle object;
    enum hprof_status status = sql_find_object(cursor->dump, value, cursor->table->name, &object);
    if (status)
        return sql_cursor_check(cursor, status);
    return sql_cursor_iterate(cursor, iterate(object, &cursor->dump->error));
}

/* ---- entries() ---- */

enum entry_column {
    KEY,
    VALUE,
    COLLECTION,
    KEY_REF,
    VALUE_REF
};

static const struct sql_column entry_columns[] = {
    {"key", ""},
    {"value", ""},
    {"argument", "HIDDEN"},
    {"key_ref", "TEXT HIDDEN"},
    {"value_ref", "TEXT HIDDEN"},
};

static int start_entries(struct sql_cursor *cursor, sqlite3_value *value)
{
    return start_with(cursor, value, hprof_object_iterate_entries);
}

static void read_entry(struct sql_cursor *cursor, sqlite3_context *context, int column)
{
    const struct hprof_item *item = cursor->item;
    if (column == KEY && item->has_key)
        sql_result_object(cursor->dump, context, item->key);
    else if (column == KEY)
        sql_result_number(context, item->index);
    else if (column == VALUE)
        sql_result_datum(cursor->dump, context, &item->value);
    else
        sql_result_reference(context, column == KEY_REF ? item->key.id : item->object.id);
}

const struct sql_table_type sql_entries_table = {
    .name = "entries",
    SQL_COLUMNS(entry_columns),
    .argument = COLLECTION,
    .start = start_entries,
    .next = sql_cursor_next_item,
    .column = read_entry,
};

/* ---- refs_out() and refs_in() ---- */

enum edge_column {
    THIS,
    CLASS,
    KIND,
    FIELD,
    WEAK,
    ORIGIN
};

static const struct sql_column edge_columns[] = {
    {"this", "TEXT"}, {"class", "TEXT"},   {"kind", "TEXT"},
    {"field", ""},    {"weak", "INTEGER"}, {"argument", "HIDDEN"},
};

static const char *const kind_names[] = {
    [HPROF_VIA_ROOT] = "root",           [HPROF_VIA_FIELD] = "field",
    [HPROF_VIA_STATIC] = "static",       [HPROF_VIA_ELEMENT] = "element",
    [HPROF_VIA_ATTRIBUTE] = "attribute", [HPROF_VIA_KEY] = "key",
    [HPROF_VIA_VALUE] = "value",         [HPROF_VIA_CLASS] = "class",
    [HPROF_VIA_SUPER] = "super",         [HPROF_VIA_LOADER] = "loader",
    [HPROF_VIA_SIGNERS] = "signers",     [HPROF_VIA_DOMAIN] = "domain",
};

static int start_outgoing(struct sql_cursor *cursor, sqlite3_value *value)
{
    return start_with(cursor, value, hprof_object_iterate_outgoing);
}

static int start_incoming(struct sql_cursor *cursor, sqlite3_value *value)
{
    return start_with(cursor, value, hprof_object_iterate_incoming);
}

static void read_edge_name(struct sql_cursor *cursor, sqlite3_context *context)
{
    const struct hprof_item *item = cursor->item;
    if (item->field)
        sql_result_name(context, item->field->name);
    else if (item->root)
        sql_result_name(context, hprof_root_kind_name(item->root->kind));
    else if (item->has_key)
        sql_result_object(cursor->dump, context, item->key);
    else if (item->kind == HPROF_VIA_ELEMENT || item->kind == HPROF_VIA_KEY)
        sql_result_number(context, item->index);
}

static void read_edge(struct sql_cursor *cursor, sqlite3_context *context, int column)
{
    const struct hprof_item *item = cursor->item;
    if (column == THIS)
        sql_result_id(context, item->object.id);
    else if (column == CLASS)
        sql_result_name(context, item->object.cls ? item->object.cls->name : NULL);
    else if (column == KIND)
        sql_result_name(context, item->kind < COUNT_OF(kind_names) ? kind_names[item->kind] : NULL);
    else if (column == FIELD)
        read_edge_name(cursor, context);
    else
        sqlite3_result_int(context, item->is_weak);
}

const struct sql_table_type sql_refs_out_table = {
    .name = "refs_out",
    SQL_COLUMNS(edge_columns),
    .argument = ORIGIN,
    .start = start_outgoing,
    .next = sql_cursor_next_item,
    .column = read_edge,
};

const struct sql_table_type sql_refs_in_table = {
    .name = "refs_in",
    SQL_COLUMNS(edge_columns),
    .argument = ORIGIN,
    .start = start_incoming,
    .next = sql_cursor_next_item,
    .column = read_edge,
};
