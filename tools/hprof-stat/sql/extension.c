/*
 * The loadable extension. It adds the functions when it is loaded, and the tables when hprof_open()
 * opens a dump. SQLite does not tell an extension which table a query missed, so the classes are
 * registered ahead of time, up to a limit, and hprof_table() adds any other.
 */
#define SQL_IS_EXTENSION

#include <string.h>

#include "hprof-stat/sql/classes.h"
#include "hprof-stat/sql/functions.h"
#include "hprof-stat/sql/schema.h"
#include "hprof-stat/sql/values.h"

SQLITE_EXTENSION_INIT1

#define MIN_SQLITE_VERSION 3031000
#define MAX_REGISTERED_CLASSES 5000

/* SQLite derives this name from that of the file. */
HPROF_API int sqlite3_hprofsqlite_init(sqlite3 *db, char **message,
                                       const sqlite3_api_routines *api);

struct registration {
    struct sql_dump *dump;
    size_t classes;
    int code;
};

static bool register_class(struct registration *job, const struct hprof_class *cls)
{
    const char *simple = sql_simple_name(cls->name), *dollar = strrchr(simple, '$');
    job->code = sql_register_class_name(job->dump, cls->name);
    if (!job->code && simple != cls->name)
        job->code = sql_register_class_name(job->dump, simple);
    /* The name of a lambda or an anonymous class ends in a number, which nobody would type. */
    if (!job->code && dollar && dollar[1] > '9')
        job->code = sql_register_class_name(job->dump, dollar + 1);
    return !job->code && ++job->classes < MAX_REGISTERED_CLASSES;
}

static bool register_if_used(void *context, const struct hprof_histogram_row *row)
{
    return register_class(context, row->cls);
}

static bool register_if_unused(void *context, const struct hprof_class *cls)
{
    return cls->count || register_class(context, cls);
}

/* The classes with the most bytes come first. */
static int register_tables(struct sql_dump *dump)
{
    struct registration job = {dump, .code = sql_register_fixed_tables(dump)};
    if (!job.code && hprof_heap_histogram(dump->heap, NULL, register_if_used, &job))
        return SQLITE_NOMEM;
    if (job.code || job.classes == MAX_REGISTERED_CLASSES)
        return job.code;
    return hprof_heap_classes(dump->heap, NULL, register_if_unused, &job) ? SQLITE_NOMEM : job.code;
}

static void open_function(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct sql_dump *dump = sqlite3_user_data(context);
    const char *path = (const char *)sqlite3_value_text(arguments[0]);
    if (!path || dump->heap) {
        sqlite3_result_error(context,
                             path ? "this connection already has a dump; use another connection"
                                  : "hprof_open() needs the path of a dump",
                             -1);
        return;
    }
    struct hprof_error error = {0};
    struct hprof_heap_options options = {.size = sizeof options};
    if (count > 1)
        options.mapping = (const char *)sqlite3_value_text(arguments[1]);
    dump->heap = hprof_heap_open(path, &options, &error);
    if (!dump->heap) {
        sql_result_error(context, &error);
        return;
    }
    int code = register_tables(dump);
    if (code)
        sqlite3_result_error_code(context, code);
    else
        sqlite3_result_text(context, hprof_heap_summary(dump->heap)->damaged ? "damaged" : "ok", -1,
                            SQLITE_STATIC);
}

static void table_function(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct sql_dump *dump = sqlite3_user_data(context);
    const char *name = (const char *)sqlite3_value_text(arguments[0]);
    int code = dump->heap && name ? sql_register_class(dump, name) : SQLITE_NOTFOUND;
    if (code == SQLITE_NOTFOUND)
        sqlite3_result_error(context, "hprof_table() needs the name of a class in an open dump",
                             -1);
    else if (code)
        sqlite3_result_error_code(context, code);
    else
        sqlite3_result_value(context, arguments[0]);
}

/* A connection disconnects its virtual tables before it destroys its functions. */
static void close_dump(void *context)
{
    struct sql_dump *dump = context;
    sql_dump_free(dump);
    if (dump->heap)
        hprof_heap_close(dump->heap);
    sqlite3_free(dump);
}

/* Loading the extension again must not replace the function that owns the dump. */
static bool is_loaded(sqlite3 *db)
{
    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v2(db, "SELECT hprof_open('')", -1, &statement, NULL);
    sqlite3_finalize(statement);
    return code == SQLITE_OK;
}

int sqlite3_hprofsqlite_init(sqlite3 *db, char **message, const sqlite3_api_routines *api)
{
    SQLITE_EXTENSION_INIT2(api)
    if (sqlite3_libversion_number() < MIN_SQLITE_VERSION) {
        *message = sqlite3_mprintf("the libhprof extension needs SQLite 3.31 or later");
        return SQLITE_ERROR;
    }
    if (is_loaded(db))
        return SQLITE_OK;
    struct sql_dump *dump = sqlite3_malloc(sizeof *dump);
    if (!dump)
        return SQLITE_NOMEM;
    memset(dump, 0, sizeof *dump);
    dump->db = db;
    /* A view or a trigger in somebody else's database must not be able to open files. */
    int flags = SQLITE_UTF8 | SQLITE_DIRECTONLY;
    int code = sqlite3_create_function_v2(db, "hprof_open", 1, flags, dump, open_function, NULL,
                                          NULL, close_dump);
    if (!code)
        code = sqlite3_create_function(db, "hprof_open", 2, flags, dump, open_function, NULL, NULL);
    if (!code)
        code =
            sqlite3_create_function(db, "hprof_table", 1, flags, dump, table_function, NULL, NULL);
    return code ? code : sql_register_functions(dump);
}
