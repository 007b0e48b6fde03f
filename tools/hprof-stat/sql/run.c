#include "hprof-stat/sql/run.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/memory.h"
#include "hprof-stat/sql/functions.h"
#include "hprof-stat/sql/prompt.h"
#include "hprof-stat/sql/schema.h"
#include "hprof-stat/sql/statement.h"

#define READ_SIZE 65536
#define STEPS_BETWEEN_PROGRESS 20000

static bool is_harmless_pragma(const char *name)
{
    static const char *const harmless[] = {"table_info", "table_xinfo", "function_list"};
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        if (!sqlite3_stricmp(name, harmless[i]))
            return true;
    return false;
}

/* Only an attached database, which VACUUM INTO uses too, or a pragma could lead to a file. */
static int authorize(void *context, int action, const char *name, const char *detail,
                     const char *database, const char *view)
{
    (void)context, (void)detail, (void)database, (void)view;
    if (action == SQLITE_ATTACH || (action == SQLITE_PRAGMA && !is_harmless_pragma(name)))
        return SQLITE_DENY;
    return SQLITE_OK;
}

static int restrict_connection(sqlite3 *db)
{
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    /* Otherwise a misspelled column in double quotes would silently be taken for a string. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    int code = sqlite3_exec(db, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
    return code ? code : sqlite3_set_authorizer(db, authorize, NULL);
}

static int open_connection(struct sql_dump *dump)
{
    /* Counting its memory would make SQLite take a lock for each allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    int code =
        sqlite3_open_v2(":memory:", &dump->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (!code)
        code = restrict_connection(dump->db);
    if (!code)
        code = sql_register_functions(dump);
    return code ? code : sql_register_fixed_tables(dump);
}

/* SQLite stops the query if this returns other than 0. */
static int show_progress(void *unused)
{
    return !progress_show(unused, "running the query", 0, 0);
}

/* Runs the statements, or the prompt where there are none. */
static enum exit_status run_on_dump(struct call *call, const char *statements)
{
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap)
        return EXIT_FAILED;
    struct sql_dump *dump = allocate(1, sizeof *dump);
    dump->heap = heap;
    struct sql_runner runner = {.call = call, .dump = dump};
    enum exit_status status = EXIT_DONE;
    int code = open_connection(dump);
    if (!code && statements)
        sqlite3_progress_handler(dump->db, STEPS_BETWEEN_PROGRESS, show_progress, NULL);
    if (code)
        status = fail("cannot start SQLite: %s", sqlite3_errstr(code));
    else if (!statements)
        sql_prompt(&runner);
    else if (!sql_run_statements(&runner, statements))
        status = EXIT_FAILED;
    sqlite3_close(dump->db);
    sql_dump_free(dump);
    free(dump);
    return status;
}

static bool read_input(struct buffer *text)
{
    for (;;) {
        ssize_t length = read(STDIN_FILENO, buffer_room(text, READ_SIZE), READ_SIZE);
        if (length < 0)
            return report_failure("cannot read the query: %s", strerror(errno));
        if (!length)
            return true;
        if (memchr(text->bytes + text->length, '\0', (size_t)length))
            return report_failure("standard input is not a query, because it has a NUL byte");
        text->length += (size_t)length;
    }
}

static enum exit_status run_query(struct call *call, const char *query)
{
    if (!query[strspn(query, " \t\r\n;")])
        return fail_usage("the query is empty; give it after FILE or on standard input");
    return run_on_dump(call, query);
}

enum exit_status sql_run(struct call *call)
{
    const char *query = call->operands[1];
    if (query && strcmp(query, "-") != 0)
        return run_query(call, query);
    if (!strcmp(call->operands[0], "-"))
        return fail_usage("the dump and the query cannot both come from standard input");
    if (!query && isatty(STDIN_FILENO))
        return run_on_dump(call, NULL);
    struct buffer text = {0};
    enum exit_status status = read_input(&text) ? run_query(call, buffer_text(&text)) : EXIT_FAILED;
    buffer_free(&text);
    return status;
}
