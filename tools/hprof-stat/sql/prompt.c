#include "hprof-stat/sql/prompt.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "common/memory.h"
#include "hprof-stat/sql/schema.h"

#define SPACES " \t\r\n"
#define LISTED_CLASSES 20 /* Without a pattern, .tables lists so many classes. */

static const char help[] =
    "End a statement with a semicolon. Ctrl-C stops a query, and Ctrl-D leaves.\n"
    "  .tables [TEXT]   list the tables, or the classes whose names contain TEXT\n"
    "  .columns TABLE   list the columns of a table\n"
    "  .help            show this text\n"
    "  .quit            leave\n";

static sqlite3 *interruptible;

static void on_interrupt(int number)
{
    (void)number;
    progress_set_cancelled(true);
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): SQLite only sets a flag here */
    sqlite3_interrupt(interruptible);
}

/* Runs and frees a query that SQLite has formatted. */
static void run_formatted(struct sql_runner *runner, char *query)
{
    if (!query)
        exit_out_of_memory();
    sql_run_statements(runner, query);
    sqlite3_free(query);
}

static void list_tables(struct sql_runner *runner, const char *text)
{
    struct output *output = runner->call->output;
    for (const struct sql_table_type *const *type = sql_fixed_tables; !*text && *type; type++)
        output_line(output, "%s%s", (*type)->name, (*type)->argument ? "(...)" : "");
    if (!*text)
        output_heading(output, "Each class is a table too. These have the most instances:");
    run_formatted(runner, sqlite3_mprintf("SELECT sum(count) AS rows, name AS class FROM classes "
                                          "WHERE lower(name) GLOB lower('*%q*') "
                                          "GROUP BY name ORDER BY 1 DESC, 2 LIMIT %d",
                                          text, *text ? -1 : LISTED_CLASSES));
}

static void list_columns(struct sql_runner *runner, char *table)
{
    table += *table == '"';
    table[strcspn(table, "\"(")] = '\0';
    char *query = sqlite3_mprintf("SELECT 1 FROM \"%w\"", table);
    if (!query)
        exit_out_of_memory();
    sqlite3_stmt *statement = NULL;
    if (!*table)
        fail(".columns needs the name of a table");
    else if (sql_prepare(runner->dump, query, &statement, NULL))
        run_formatted(runner, sqlite3_mprintf("SELECT name, type FROM pragma_table_xinfo(%Q) "
                                              "WHERE NOT (hidden AND name = 'argument')",
                                              table));
    sqlite3_finalize(statement);
    sqlite3_free(query);
}

/* Runs a line that begins with a dot. Returns false if it asks to leave. */
static bool run_dot_command(struct sql_runner *runner, char *line)
{
    for (size_t length = strlen(line); length && strchr(SPACES ";", line[length - 1]);)
        line[--length] = '\0';
    char *operand = line + strcspn(line, SPACES);
    if (*operand)
        *operand++ = '\0';
    operand += strspn(operand, SPACES);
    if (!strcasecmp(line, ".quit") || !strcasecmp(line, ".exit"))
        return false;
    if (!strcasecmp(line, ".tables"))
        list_tables(runner, operand);
    else if (!strcasecmp(line, ".columns") || !strcasecmp(line, ".schema"))
        list_columns(runner, operand);
    else if (!strcasecmp(line, ".help"))
        fputs(help, stderr);
    else
        fail("there is no command %s; .help lists them", line);
    return true;
}

/* Adds a line to the statement, and runs that once it is complete. Returns false to leave. */
static bool take_line(struct sql_runner *runner, char *line, struct buffer *statement)
{
    char *first = line + strspn(line, SPACES);
    if (!statement->length && (!*first || *first == '.'))
        return !*first || run_dot_command(runner, first);
    buffer_puts(statement, line);
    if (sqlite3_complete(buffer_text(statement))) {
        sql_run_statements(runner, buffer_text(statement));
        statement->length = 0;
    }
    return true;
}

static void read_lines(struct sql_runner *runner)
{
    struct output *output = runner->call->output;
    struct buffer statement = {0};
    char *line = NULL;
    size_t capacity = 0;
    for (bool goes_on = true; goes_on && !output_failed(output);) {
        progress_clear();
        fputs(statement.length ? "...> " : "sql> ", stderr);
        errno = 0;
        if (getline(&line, &capacity, stdin) < 0) {
            /* Ctrl-C discards what was typed so far. */
            goes_on = errno == EINTR;
            statement.length = 0;
            clearerr(stdin);
            fputc('\n', stderr);
            continue;
        }
        progress_set_cancelled(false);
        goes_on = take_line(runner, line, &statement);
        output_restart(output);
        output_flush(output);
        runner->results = 0;
    }
    free(line);
    buffer_free(&statement);
}

void sql_prompt(struct sql_runner *runner)
{
    struct sigaction old;
    interruptible = runner->dump->db;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, &old);
    fputs(help, stderr);
    read_lines(runner);
    sigaction(SIGINT, &old, NULL);
    progress_set_cancelled(false);
}
