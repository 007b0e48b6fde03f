#include "hprof-stat/sql/table.h"

#include <string.h>

#include "hprof-stat/sql/classes.h"
#include "hprof-stat/sql/values.h"

#define ROWS_OF_A_FUNCTION 25

struct sql_module {
    struct sql_module *next;
    struct sql_dump *dump;
    const struct sql_table_type *type;
    char name[];
};

/* ---- Tables ---- */

static int declare(const struct sql_table *table)
{
    sqlite3_str *text = sqlite3_str_new(NULL);
    for (int i = 0; i < table->column_count; i++)
        sqlite3_str_appendf(text, "%s\"%w\" %s", i ? ", " : "CREATE TABLE x(",
                            table->columns[i].name, table->columns[i].type);
    sqlite3_str_appendall(text, ")");
    char *statement = sqlite3_str_finish(text);
    int code = statement ? sqlite3_declare_vtab(table->dump->db, statement) : SQLITE_NOMEM;
    sqlite3_free(statement);
    return code;
}

static int disconnect_table(sqlite3_vtab *base)
{
    struct sql_table *table = (struct sql_table *)base;
    struct sql_table **link = &table->dump->tables;
    while (*link != table)
        link = &(*link)->next;
    *link = table->next;
    if (table->type->disconnect)
        table->type->disconnect(table);
    sqlite3_free(table);
    return SQLITE_OK;
}

static int connect_table(sqlite3 *db, void *context, int argc, const char *const *argv,
                         sqlite3_vtab **out, char **message)
{
    (void)db, (void)argc, (void)argv;
    const struct sql_module *module = context;
    struct sql_table *table = sqlite3_malloc(sizeof *table);
    if (!table)
        return SQLITE_NOMEM;
    *table = (struct sql_table){.dump = module->dump,
                                .type = module->type,
                                .name = module->name,
                                .columns = module->type->columns,
                                .column_count = module->type->column_count,
                                .next = module->dump->tables};
    module->dump->tables = table;
    int code = table->type->connect ? table->type->connect(table) : SQLITE_OK;
    if (!code)
        code = declare(table);
    if (code) {
        *message = table->base.zErrMsg;
        disconnect_table(&table->base);
        return code;
    }
    *out = &table->base;
    return SQLITE_OK;
}

int sql_table_fail(struct sql_table *table, const struct hprof_error *error)
{
    sqlite3_free(table->base.zErrMsg);
    table->base.zErrMsg = sqlite3_mprintf("%s", error->message);
    return sql_code_of(error->status);
}

/* ---- Planning ---- */

static void use_constraint(sqlite3_index_info *plan, int constraint, bool is_exact)
{
    plan->idxNum = plan->aConstraint[constraint].iColumn;
    plan->aConstraintUsage[constraint].argvIndex = 1;
    plan->aConstraintUsage[constraint].omit = is_exact;
}

static int plan_function(struct sql_table *table, sqlite3_index_info *plan)
{
    bool has_argument = false;
    for (int i = 0; i < plan->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &plan->aConstraint[i];
        if (constraint->iColumn != table->type->argument ||
            constraint->op != SQLITE_INDEX_CONSTRAINT_EQ)
            continue;
        has_argument = true;
        if (!constraint->usable)
            continue;
        use_constraint(plan, i, true);
        plan->estimatedRows = ROWS_OF_A_FUNCTION;
        plan->estimatedCost = ROWS_OF_A_FUNCTION;
        return SQLITE_OK;
    }
    /* This makes SQLite try another order of the tables, in which the argument is known. */
    if (has_argument)
        return SQLITE_CONSTRAINT;
    /* SQLite also asks about each side of an OR alone, so only running this plan is an error. */
    plan->idxNum = SQL_SCAN;
    plan->estimatedCost = (double)INT64_MAX;
    plan->estimatedRows = INT32_MAX;
    return SQLITE_OK;
}

static int plan_query(sqlite3_vtab *base, sqlite3_index_info *plan)
{
    struct sql_table *table = (struct sql_table *)base;
    if (table->type->argument)
        return plan_function(table, plan);
    double fewest = table->type->estimate(table, SQL_SCAN) + 2;
    int best = -1;
    for (int i = 0; i < plan->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &plan->aConstraint[i];
        if (!constraint->usable || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ ||
            constraint->iColumn < 0 || sqlite3_stricmp(sqlite3_vtab_collation(plan, i), "BINARY"))
            continue;
        double rows = table->type->estimate(table, constraint->iColumn);
        if (rows > 0 && rows < fewest) {
            fewest = rows;
            best = i;
        }
    }
    plan->idxNum = SQL_SCAN;
    if (best >= 0)
        use_constraint(plan, best, plan->aConstraint[best].iColumn == SQL_KEY);
    plan->estimatedRows = (sqlite3_int64)fewest;
    plan->estimatedCost = fewest;
    return SQLITE_OK;
}

/* ---- Cursors ---- */

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **out)
{
    struct sql_table *table = (struct sql_table *)base;
    struct sql_cursor *cursor = sqlite3_malloc(sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    *cursor = (struct sql_cursor){.table = table, .dump = table->dump};
    *out = &cursor->base;
    return SQLITE_OK;
}

static void reset_cursor(struct sql_cursor *cursor)
{
    hprof_iterator_close(cursor->iterator);
    sqlite3_value_free(cursor->argument);
    cursor->iterator = NULL;
    cursor->argument = NULL;
    cursor->object = (struct hprof_handle){0};
    cursor->classes.count = cursor->position = cursor->end = 0;
    cursor->rowid = 0;
    cursor->at_end = false;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    struct sql_cursor *cursor = (struct sql_cursor *)base;
    reset_cursor(cursor);
    sql_classes_free(&cursor->classes);
    sqlite3_free(cursor);
    return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *base)
{
    struct sql_cursor *cursor = (struct sql_cursor *)base;
    cursor->rowid++;
    return cursor->table->type->next(cursor);
}

static int keep_argument(struct sql_cursor *cursor, sqlite3_value *value)
{
    struct sql_table *table = cursor->table;
    if (!value) {
        sqlite3_free(table->base.zErrMsg);
        table->base.zErrMsg = sqlite3_mprintf("%s() needs an argument", table->name);
        return SQLITE_ERROR;
    }
    cursor->argument = sqlite3_value_dup(value);
    return cursor->argument ? SQLITE_OK : SQLITE_NOMEM;
}

static int start_cursor(sqlite3_vtab_cursor *base, int lookup, const char *unused, int argc,
                        sqlite3_value **argv)
{
    (void)unused;
    struct sql_cursor *cursor = (struct sql_cursor *)base;
    const struct sql_table_type *type = cursor->table->type;
    sqlite3_value *value = argc ? argv[0] : NULL;
    reset_cursor(cursor);
    cursor->lookup = lookup;
    int code = type->argument ? keep_argument(cursor, value) : SQLITE_OK;
    if (!code)
        code = type->start(cursor, value);
    return code ? code : next_row(base);
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    return ((struct sql_cursor *)base)->at_end;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    struct sql_cursor *cursor = (struct sql_cursor *)base;
    if (cursor->argument && column == cursor->table->type->argument)
        sqlite3_result_value(context, cursor->argument);
    else
        cursor->table->type->column(cursor, context, column);
    return SQLITE_OK;
}

static int read_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    *rowid = ((struct sql_cursor *)base)->rowid;
    return SQLITE_OK;
}

int sql_cursor_check(struct sql_cursor *cursor, enum hprof_status status)
{
    if (status == HPROF_OK || status == HPROF_ERROR_NOT_FOUND)
        return SQLITE_OK;
    return sql_table_fail(cursor->table, &cursor->dump->error);
}

int sql_cursor_iterate(struct sql_cursor *cursor, struct hprof_iterator *iterator)
{
    hprof_iterator_close(cursor->iterator);
    cursor->iterator = iterator;
    return iterator ? SQLITE_OK : sql_cursor_check(cursor, cursor->dump->error.status);
}

int sql_cursor_next_item(struct sql_cursor *cursor)
{
    cursor->item = hprof_iterator_next(cursor->iterator);
    cursor->at_end = !cursor->item;
    if (cursor->item)
        cursor->object = cursor->item->object;
    return SQLITE_OK;
}

/* ---- Registering ---- */

/* Without xCreate, each module is a table of its own name. Without xUpdate, it is read-only. */
static const sqlite3_module methods = {
    .xConnect = connect_table,
    .xBestIndex = plan_query,
    .xDisconnect = disconnect_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_cursor,
    .xNext = next_row,
    .xEof = is_at_end,
    .xColumn = read_column,
    .xRowid = read_rowid,
};

int sql_register_table(struct sql_dump *dump, const char *name, const struct sql_table_type *type)
{
    size_t size = strlen(name) + 1;
    struct sql_module *module = sqlite3_malloc64(sizeof *module + size);
    if (!module)
        return SQLITE_NOMEM;
    *module = (struct sql_module){dump->modules, dump, type};
    memcpy(module->name, name, size);
    dump->modules = module;
    return sqlite3_create_module(dump->db, name, &methods, module);
}

void sql_free_modules(struct sql_dump *dump)
{
    while (dump->modules) {
        struct sql_module *module = dump->modules;
        dump->modules = module->next;
        sqlite3_free(module);
    }
}
