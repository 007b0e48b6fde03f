#include "hprof-stat/sql/advice.h"

#include "common/buffer.h"
#include "common/message.h"
#include "common/suggest.h"
#include "hprof-stat/sql/schema.h"

#define MAX_LISTED_COLUMNS 24

/* Returns what follows the prefix, or NULL if the text does not begin with it. */
static const char *after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) ? NULL : text + length;
}

const char *sql_missing_table(const char *message)
{
    const char *name = after(message, "no such table: ");
    const char *in_main = name ? after(name, "main.") : NULL;
    return in_main ? in_main : name;
}

static struct suggestion suggestion_for(const char *typed)
{
    return (struct suggestion){.typed = typed, .length = strlen(typed)};
}

static void add_suggestion(struct buffer *out, const struct suggestion *suggestion)
{
    if (suggestion->best)
        buffer_printf(out, " (did you mean %s?)", suggestion->best);
}

static void advise_on_table(struct sql_dump *dump, const char *name, const char *query,
                            struct buffer *out)
{
    struct suggestion suggestion = suggestion_for(name);
    for (const struct sql_table_type *const *type = sql_fixed_tables; *type; type++)
        suggestion_consider(&suggestion, (*type)->name);
    add_suggestion(out, &suggestion);
    if (suggestion.best)
        return;
    const struct hprof_class *cls;
    if (hprof_heap_find_class(dump->heap, name, &cls, &dump->error))
        buffer_printf(out, "; %s", dump->error.message);
    else
        buffer_printf(out, " (did you mean \"%s\"?)", cls->name);
    if (!strchr(query, '$') && strchr(buffer_text(out), '$'))
        buffer_puts(out, "; a shell removes $Name from a query in double quotes");
}

static void list_columns(const struct sql_table *table, struct buffer *out)
{
    buffer_printf(out, "; %s has", table->name);
    for (int i = 0; i < table->column_count && i < MAX_LISTED_COLUMNS; i++)
        if (!i || i != table->type->argument)
            buffer_printf(out, "%s %s", i ? "," : "", table->columns[i].name);
    if (table->column_count > MAX_LISTED_COLUMNS)
        buffer_printf(out, " and %d more", table->column_count - MAX_LISTED_COLUMNS);
}

static void advise_on_column(const struct sql_dump *dump, const char *name, const char *query,
                             struct buffer *out)
{
    const char *dot = strrchr(name, '.');
    struct suggestion suggestion = suggestion_for(dot ? dot + 1 : name);
    struct buffer lists = {0};
    for (const struct sql_table *table = dump->tables; table; table = table->next) {
        if (!strcasestr(query, table->name))
            continue;
        for (int i = 0; i < table->column_count; i++)
            suggestion_consider(&suggestion, table->columns[i].name);
        list_columns(table, &lists);
    }
    add_suggestion(out, &suggestion);
    buffer_puts(out, buffer_text(&lists));
    const char *use = strstr(query, name);
    if (!suggestion.best && use && use > query && use[-1] == '"')
        buffer_puts(out, "; a string needs single quotes");
    buffer_free(&lists);
}

static void advise_on_function(const struct sql_dump *dump, const char *name, struct buffer *out)
{
    sqlite3_stmt *names;
    if (sqlite3_prepare_v2(dump->db, "PRAGMA function_list", -1, &names, NULL))
        return;
    struct suggestion suggestion = suggestion_for(name);
    struct buffer best = {0};
    while (sqlite3_step(names) == SQLITE_ROW) {
        const char *candidate = (const char *)sqlite3_column_text(names, 0);
        suggestion_consider(&suggestion, candidate ? candidate : "");
        if (!candidate || suggestion.best != candidate)
            continue;
        /* The next step frees the name. */
        best.length = 0;
        buffer_puts(&best, candidate);
        suggestion.best = buffer_text(&best);
    }
    add_suggestion(out, &suggestion);
    buffer_free(&best);
    sqlite3_finalize(names);
}

static void advise_on_syntax(const char *token, struct buffer *out)
{
    int length = (int)strcspn(token, "\"");
    if (*token == '.')
        buffer_puts(out, "; a class name with dots needs double quotes, and a chain of fields "
                         "needs field(this, 'a.b')");
    else if (sqlite3_keyword_check(token, length))
        buffer_printf(out, "; if %.*s names a class or a field, put it in double quotes", length,
                      token);
}

void sql_explain(struct sql_dump *dump, int code, const char *message, const char *query)
{
    struct buffer text = {0};
    buffer_puts(&text, code == SQLITE_INTERRUPT ? "the query was interrupted" : message);
    const char *table = sql_missing_table(message), *column = after(message, "no such column: ");
    const char *function = after(message, "no such function: "), *token = after(message, "near \"");
    if (table)
        advise_on_table(dump, table, query, &text);
    else if (column)
        advise_on_column(dump, column, query, &text);
    else if (function)
        advise_on_function(dump, function, &text);
    else if (token)
        advise_on_syntax(token, &text);
    else if (code == SQLITE_AUTH)
        buffer_puts(&text, "; a query cannot open files or change settings");
    fail("%s", buffer_text(&text));
    buffer_free(&text);
}
