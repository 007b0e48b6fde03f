#include "hprof-stat/sql/functions.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>

#include "hprof-stat/sql/classes.h"
#include "hprof-stat/sql/values.h"

#define LABEL_SIZE 512
#define MAX_PATH_STEPS 30
#define FUNCTION_FLAGS (SQLITE_UTF8 | SQLITE_DETERMINISTIC)

/* One call of a function whose first argument is an object. */
struct object_call {
    struct sql_dump *dump;
    sqlite3_context *context;
    struct hprof_handle object;
    sqlite3_value **arguments;
};

struct object_function {
    const char *name;
    int argument_count;
    void (*run)(const struct object_call *call);
};

/* SQLite passes this to each call of an object function. */
struct bound_function {
    struct sql_dump *dump;
    const struct object_function *function;
};

static bool is_open(const struct sql_dump *dump, sqlite3_context *context)
{
    if (!dump->heap)
        sqlite3_result_error(context, "no dump is open; call hprof_open('FILE') first", -1);
    return dump->heap;
}

static bool succeeded(const struct object_call *call, enum hprof_status status)
{
    return sql_succeeded(call->dump, call->context, status);
}

/* ---- Following paths ---- */

static void object_function(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct sql_dump *dump = sqlite3_user_data(context);
    if (!is_open(dump, context) || sqlite3_value_type(arguments[0]) == SQLITE_NULL)
        return;
    struct hprof_datum datum = {.type = HPROF_TYPE_OBJECT};
    enum hprof_status status;
    uint64_t id;
    if (sql_parse_id(arguments[0], &id)) {
        status = hprof_heap_find_object(dump->heap, id, &datum.as.object, &dump->error);
    } else {
        const char *path = (const char *)sqlite3_value_text(arguments[0]);
        status = hprof_heap_resolve(dump->heap, path ? path : "", &datum, &dump->error);
    }
    if (status)
        sql_result_error(context, &dump->error);
    else if (datum.type == HPROF_TYPE_OBJECT)
        sql_result_reference(context, datum.as.object.id);
    else
        sql_result_datum(dump, context, &datum);
}

static bool follow(const struct object_call *call, struct hprof_datum *out)
{
    const char *path = (const char *)sqlite3_value_text(call->arguments[1]);
    return path &&
           succeeded(call, hprof_object_resolve(call->object, path, out, &call->dump->error));
}

static void run_field(const struct object_call *call)
{
    struct hprof_datum datum;
    if (follow(call, &datum))
        sql_result_datum(call->dump, call->context, &datum);
}

static void run_ref(const struct object_call *call)
{
    struct hprof_datum datum;
    if (follow(call, &datum) && datum.type == HPROF_TYPE_OBJECT)
        sql_result_reference(call->context, datum.as.object.id);
}

/* ---- What an object is and holds ---- */

static void run_value(const struct object_call *call)
{
    sql_result_object(call->dump, call->context, call->object);
}

static void run_class(const struct object_call *call)
{
    sql_result_name(call->context, call->object.cls->name);
}

static void run_size(const struct object_call *call)
{
    uint64_t length;
    if (succeeded(call, hprof_object_length(call->object, &length, &call->dump->error)))
        sql_result_number(call->context, length);
}

static void run_bytes(const struct object_call *call)
{
    struct sql_dump *dump = call->dump;
    uint64_t length;
    if (call->object.cls->element_type != HPROF_TYPE_BYTE)
        return;
    if (!succeeded(call, hprof_object_length(call->object, &length, &dump->error)))
        return;
    if (length > (uint64_t)sqlite3_limit(dump->db, SQLITE_LIMIT_LENGTH, -1)) {
        sqlite3_result_error_toobig(call->context);
        return;
    }
    void *bytes = sqlite3_malloc64(length + 1);
    if (!bytes) {
        sqlite3_result_error_nomem(call->context);
        return;
    }
    if (succeeded(call, hprof_object_slice(call->object, HPROF_TYPE_BYTE, 0, length, bytes,
                                           &dump->error)))
        sqlite3_result_blob64(call->context, bytes, length, sqlite3_free);
    else
        sqlite3_free(bytes);
}

static void run_label(const struct object_call *call)
{
    char label[LABEL_SIZE];
    if (succeeded(call, hprof_object_label(call->object, label, sizeof label, &call->dump->error)))
        sqlite3_result_text(call->context, label, -1, SQLITE_TRANSIENT);
}

static void run_shallow(const struct object_call *call)
{
    sql_result_number(call->context, hprof_object_shallow(call->object));
}

/* ---- Why an object is alive ---- */

static void run_retained(const struct object_call *call)
{
    sql_result_retained(call->dump, call->context, call->object);
}

static void run_dominator(const struct object_call *call)
{
    sql_result_dominator(call->dump, call->context, call->object);
}

static void run_owner(const struct object_call *call)
{
    const char *name;
    if (succeeded(call, hprof_object_owner(call->object, &name, &call->dump->error)))
        sqlite3_result_text(call->context, name, -1, SQLITE_TRANSIENT);
}

static bool add_step(void *context, const struct hprof_step *step)
{
    sqlite3_str *text = context;
    const struct hprof_class *as_class = step->object->as_class;
    if (step->skipped)
        sqlite3_str_appendf(text, " -> (%llu more)", (unsigned long long)step->skipped);
    sqlite3_str_appendf(text, "%s%s: %s%s", step->depth ? " -> " : "", step->via,
                        as_class ? "class " : "", (as_class ? as_class : step->object->cls)->name);
    return true;
}

static void run_path(const struct object_call *call)
{
    struct hprof_heap *heap = call->dump->heap;
    struct hprof_query query = {.size = sizeof query, .limit = MAX_PATH_STEPS};
    sqlite3_str *text = sqlite3_str_new(call->dump->db);
    if (hprof_heap_path(heap, call->object.id, &query, add_step, text))
        sql_result_error(call->context, hprof_heap_error(heap));
    else if (sqlite3_str_errcode(text))
        sqlite3_result_error_code(call->context, sqlite3_str_errcode(text));
    else
        sqlite3_result_text(call->context, sqlite3_str_value(text), -1, SQLITE_TRANSIENT);
    sqlite3_free(sqlite3_str_finish(text));
}

/* ---- retained_set() ---- */

struct id_list {
    uint64_t *ids;
    size_t count, capacity;
    bool has_failed;
};

static void add_to_set(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    struct sql_dump *dump = sqlite3_user_data(context);
    struct id_list *set = sqlite3_aggregate_context(context, sizeof *set);
    if (!set || !is_open(dump, context))
        return;
    struct hprof_handle object;
    enum hprof_status status = sql_find_object(dump, arguments[0], "retained_set", &object);
    set->has_failed = status && status != HPROF_ERROR_NOT_FOUND;
    if (!sql_succeeded(dump, context, status))
        return;
    uint64_t *ids = sql_grow(set->ids, &set->capacity, set->count, sizeof *ids);
    if (!ids) {
        set->has_failed = true;
        sqlite3_result_error_nomem(context);
        return;
    }
    set->ids = ids;
    ids[set->count++] = object.id;
}

static bool add_portion(void *context, const struct hprof_portion *portion)
{
    *(uint64_t *)context += portion->shallow;
    return true;
}

static void measure_set(sqlite3_context *context)
{
    struct sql_dump *dump = sqlite3_user_data(context);
    struct id_list *set = sqlite3_aggregate_context(context, 0);
    if (!set)
        return;
    if (set->count && !set->has_failed) {
        uint64_t bytes = 0;
        if (hprof_heap_retained_set(dump->heap, set->ids, set->count, add_portion, &bytes))
            sql_result_error(context, hprof_heap_error(dump->heap));
        else
            sql_result_number(context, bytes);
    }
    sqlite3_free(set->ids);
}

/* ---- regexp() ---- */

static void free_pattern(void *pattern)
{
    regfree(pattern);
    sqlite3_free(pattern);
}

/* POSIX gives \d and the like no meaning, and regcomp() would silently take that one for a d. */
static bool has_letter_escape(const char *source)
{
    for (const char *at = source; (at = strchr(at, '\\')) && at[1]; at += 2)
        if (isalnum((unsigned char)at[1]))
            return true;
    return false;
}

static regex_t *compile_pattern(sqlite3_context *context, const char *source)
{
    if (has_letter_escape(source)) {
        sqlite3_result_error(context,
                             "a POSIX regular expression has no escapes such as \\d, \\w or \\s; "
                             "write [0-9], [[:alnum:]_] or [[:space:]]",
                             -1);
        return NULL;
    }
    regex_t *pattern = sqlite3_malloc(sizeof *pattern);
    if (!pattern) {
        sqlite3_result_error_nomem(context);
        return NULL;
    }
    int failure = regcomp(pattern, source, REG_EXTENDED | REG_NOSUB);
    if (!failure)
        return pattern;
    char cause[100], message[300];
    regerror(failure, pattern, cause, sizeof cause);
    sqlite3_snprintf(sizeof message, message, "'%!.30s' is not a valid regular expression: %s",
                     source, cause);
    sqlite3_result_error(context, message, -1);
    sqlite3_free(pattern);
    return NULL;
}

/* SQLite turns `text REGEXP pattern` into regexp(pattern, text). */
static void regexp_function(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *source = (const char *)sqlite3_value_text(arguments[0]);
    const char *text = (const char *)sqlite3_value_text(arguments[1]);
    if (!source || !text)
        return;
    regex_t *kept = sqlite3_get_auxdata(context, 0);
    regex_t *pattern = kept ? kept : compile_pattern(context, source);
    if (!pattern)
        return;
    sqlite3_result_int(context, regexec(pattern, text, 0, NULL, 0) == 0);
    /* SQLite may free the pattern at once, so it is handed over last. */
    if (!kept)
        sqlite3_set_auxdata(context, 0, pattern, free_pattern);
}

/* ---- Registering ---- */

static const struct object_function object_functions[] = {
    {"field", 2, run_field},         {"ref", 2, run_ref},         {"value", 1, run_value},
    {"class", 1, run_class},         {"size", 1, run_size},       {"bytes", 1, run_bytes},
    {"label", 1, run_label},         {"shallow", 1, run_shallow}, {"retained", 1, run_retained},
    {"dominator", 1, run_dominator}, {"owner", 1, run_owner},     {"path", 1, run_path},
};

static void call_with_object(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const struct bound_function *bound = sqlite3_user_data(context);
    struct object_call call = {bound->dump, context, .arguments = arguments};
    if (!is_open(call.dump, context))
        return;
    if (succeeded(&call,
                  sql_find_object(call.dump, arguments[0], bound->function->name, &call.object)))
        bound->function->run(&call);
}

static int register_object_function(struct sql_dump *dump, const struct object_function *function)
{
    struct bound_function *bound = sqlite3_malloc(sizeof *bound);
    if (!bound)
        return SQLITE_NOMEM;
    *bound = (struct bound_function){dump, function};
    return sqlite3_create_function_v2(dump->db, function->name, function->argument_count,
                                      FUNCTION_FLAGS, bound, call_with_object, NULL, NULL,
                                      sqlite3_free);
}

int sql_register_functions(struct sql_dump *dump)
{
    sqlite3 *db = dump->db;
    int code =
        sqlite3_create_function(db, "object", 1, FUNCTION_FLAGS, dump, object_function, NULL, NULL);
    if (!code)
        code = sqlite3_create_function(db, "retained_set", 1, FUNCTION_FLAGS, dump, NULL,
                                       add_to_set, measure_set);
    for (size_t i = 0; !code && i < COUNT_OF(object_functions); i++)
        code = register_object_function(dump, &object_functions[i]);
    if (code)
        return code;
    /* A running statement keeps the host's own regexp() from being replaced, and it then stays. */
    code =
        sqlite3_create_function(db, "regexp", 2, FUNCTION_FLAGS, NULL, regexp_function, NULL, NULL);
    return code == SQLITE_BUSY ? SQLITE_OK : code;
}
