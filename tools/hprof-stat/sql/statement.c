#include "hprof-stat/sql/statement.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/render.h"
#include "hprof-stat/sql/advice.h"
#include "hprof-stat/sql/schema.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* The columns of a statement, and the texts that their cells borrow. */
struct result {
    size_t count;
    struct column columns[MAX_COLUMNS];
    struct cell cells[MAX_COLUMNS];
    struct buffer names[MAX_COLUMNS], texts[MAX_COLUMNS];
};

bool sql_prepare(struct sql_dump *dump, const char *text, sqlite3_stmt **out, const char **rest)
{
    struct buffer registered = {0};
    struct buffer message = {0};
    int code;
    while ((code = sqlite3_prepare_v2(dump->db, text, -1, out, rest))) {
        message.length = 0;
        buffer_puts(&message, sqlite3_errmsg(dump->db));
        const char *missing = sql_missing_table(buffer_text(&message));
        /* A name that is still missing after it was registered is wrong in some other way. */
        if (!missing || !strcmp(missing, buffer_text(&registered)))
            break;
        if (sql_register_class(dump, missing))
            break;
        registered.length = 0;
        buffer_puts(&registered, missing);
    }
    if (code)
        sql_explain(dump, code, buffer_text(&message), text);
    buffer_free(&registered);
    buffer_free(&message);
    return !code;
}

/* A cell's text ends at the first NUL, so each one in the value is replaced. */
static struct cell text_cell(const char *text, size_t length, struct buffer *copy)
{
    if (!text)
        exit_out_of_memory();
    if (strlen(text) == length)
        return cell_text(text);
    for (size_t i = 0; i < length; i++) {
        if (text[i])
            buffer_put(copy, text[i]);
        else
            buffer_puts(copy, REPLACEMENT_CHARACTER);
    }
    return cell_text(buffer_text(copy));
}

static struct cell blob_cell(const uint8_t *bytes, size_t length, struct buffer *hex)
{
    for (size_t i = 0; i < length; i++) {
        buffer_put(hex, "0123456789abcdef"[bytes[i] / 16]);
        buffer_put(hex, "0123456789abcdef"[bytes[i] % 16]);
    }
    return cell_text(buffer_text(hex));
}

/* JSON has no number for infinity. */
static struct cell real_cell(double value)
{
    if (isinf(value))
        return cell_text(value < 0 ? "-Infinity" : "Infinity");
    return cell_real(value);
}

static struct cell cell_of(sqlite3_stmt *statement, int column, struct buffer *storage)
{
    storage->length = 0;
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return cell_absent();
    if (type == SQLITE_INTEGER)
        return cell_integer(sqlite3_column_int64(statement, column));
    if (type == SQLITE_FLOAT)
        return real_cell(sqlite3_column_double(statement, column));
    const void *bytes = type == SQLITE_BLOB ? sqlite3_column_blob(statement, column)
                                            : sqlite3_column_text(statement, column);
    size_t length = (size_t)sqlite3_column_bytes(statement, column);
    return type == SQLITE_BLOB ? blob_cell(bytes, length, storage)
                               : text_cell(bytes, length, storage);
}

static bool is_name_taken(const struct result *result, size_t before, const char *name)
{
    for (size_t i = 0; i < before; i++)
        if (!strcmp(result->columns[i].name, name))
            return true;
    return false;
}

/* A row in JSON is an object, in which a name that is repeated would hide a value. */
static void name_columns(struct result *result, sqlite3_stmt *statement, bool must_differ)
{
    for (size_t i = 0; i < result->count; i++) {
        const char *name = sqlite3_column_name(statement, (int)i);
        if (!name)
            exit_out_of_memory();
        buffer_puts(&result->names[i], name);
        while (must_differ && is_name_taken(result, i, buffer_text(&result->names[i])))
            buffer_printf(&result->names[i], ":%zu", i + 1);
        result->columns[i].name = buffer_text(&result->names[i]);
    }
}

/* Prints rows until they end, the limit is reached or the output fails. Returns the last code. */
static int print_rows(struct sql_runner *runner, sqlite3_stmt *statement, struct result *result)
{
    struct output *output = runner->call->output;
    int code = sqlite3_step(statement);
    if (!result->count || (code != SQLITE_ROW && code != SQLITE_DONE))
        return code;
    char name[32] = "rows";
    if (++runner->results > 1)
        snprintf(name, sizeof name, "rows_%" PRIu64, runner->results);
    name_columns(result, statement, output->renderer == &json_renderer);
    output_table(output, &(struct table){.name = name,
                                         .columns = result->columns,
                                         .column_count = result->count,
                                         .empty = "No rows."});
    if (!output_shows_table(output))
        warning("CSV holds only the first result; use --format json for several");
    for (uint64_t rows = 1; code == SQLITE_ROW; rows++) {
        for (size_t i = 0; i < result->count; i++)
            result->cells[i] = cell_of(statement, (int)i, &result->texts[i]);
        if (!output_row(output, result->cells, result->count) || rows == runner->call->limit)
            break;
        code = sqlite3_step(statement);
    }
    output_end_table(output);
    return code;
}

static bool run_statement(struct sql_runner *runner, sqlite3_stmt *statement)
{
    size_t count = (size_t)sqlite3_column_count(statement);
    if (count > MAX_COLUMNS)
        return report_failure("the query has %zu columns, and at most %d can be printed", count,
                              MAX_COLUMNS);
    struct result *result = allocate(1, sizeof *result);
    result->count = count;
    int code = print_rows(runner, statement, result);
    for (size_t i = 0; i < count; i++) {
        buffer_free(&result->names[i]);
        buffer_free(&result->texts[i]);
    }
    free(result);
    if (code == SQLITE_ROW || code == SQLITE_DONE)
        return true;
    sql_explain(runner->dump, code, sqlite3_errmsg(runner->dump->db), sqlite3_sql(statement));
    return false;
}

bool sql_run_statements(struct sql_runner *runner, const char *text)
{
    while (*text && !output_failed(runner->call->output)) {
        sqlite3_stmt *statement;
        if (!sql_prepare(runner->dump, text, &statement, &text))
            return false;
        bool ok = !statement || run_statement(runner, statement);
        sqlite3_finalize(statement);
        if (!ok)
            return false;
    }
    return true;
}
