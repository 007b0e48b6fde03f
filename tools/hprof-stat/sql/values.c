#include "hprof-stat/sql/values.h"

#include <errno.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ID_DIGITS 16
#define ATOMIC "java.util.concurrent.atomic."

bool sql_parse_id(sqlite3_value *value, uint64_t *id)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER) {
        *id = (uint64_t)sqlite3_value_int64(value);
        return true;
    }
    const char *text = type == SQLITE_TEXT ? (const char *)sqlite3_value_text(value) : NULL;
    if (!text || text[0] != '0' || (text[1] != 'x' && text[1] != 'X'))
        return false;
    size_t digits = strspn(text + 2, "0123456789abcdefABCDEF");
    if (!digits || digits > MAX_ID_DIGITS || digits + 2 != (size_t)sqlite3_value_bytes(value))
        return false;
    *id = strtoull(text, NULL, 16);
    return true;
}

enum hprof_status sql_find_object(struct sql_dump *dump, sqlite3_value *value, const char *caller,
                                  struct hprof_handle *out)
{
    *out = (struct hprof_handle){0};
    uint64_t id;
    if (sql_parse_id(value, &id))
        return hprof_heap_find_object(dump->heap, id, out, &dump->error);
    if (sqlite3_value_type(value) == SQLITE_NULL)
        return HPROF_ERROR_NOT_FOUND;
    dump->error.status = HPROF_ERROR_MISUSE;
    sqlite3_snprintf(sizeof dump->error.message, dump->error.message,
                     "%s() needs an object's id, but got '%!.40s'; use ref(this, 'field') or an "
                     "entry's value_ref for what reads as a value, and object() for a path",
                     caller, sqlite3_value_text(value));
    return HPROF_ERROR_MISUSE;
}

int sql_code_of(enum hprof_status status)
{
    if (status == HPROF_ERROR_MEMORY)
        return SQLITE_NOMEM;
    return status == HPROF_ERROR_CANCELLED ? SQLITE_INTERRUPT : SQLITE_ERROR;
}

void sql_result_error(sqlite3_context *context, const struct hprof_error *error)
{
    sqlite3_result_error(context, error->message, -1);
    sqlite3_result_error_code(context, sql_code_of(error->status));
}

bool sql_succeeded(struct sql_dump *dump, sqlite3_context *context, enum hprof_status status)
{
    if (status && status != HPROF_ERROR_NOT_FOUND)
        sql_result_error(context, &dump->error);
    return !status;
}

void sql_result_id(sqlite3_context *context, uint64_t id)
{
    char text[2 + MAX_ID_DIGITS];
    char *end = text + sizeof text, *at = end;
    do {
        *--at = "0123456789abcdef"[id % 16];
        id /= 16;
    } while (id);
    *--at = 'x';
    *--at = '0';
    sqlite3_result_text(context, at, (int)(end - at), SQLITE_TRANSIENT);
}

void sql_result_reference(sqlite3_context *context, uint64_t id)
{
    if (id)
        sql_result_id(context, id);
}

void sql_result_number(sqlite3_context *context, uint64_t number)
{
    if (number != HPROF_ABSENT)
        sqlite3_result_int64(context, (sqlite3_int64)number);
}

void sql_result_name(sqlite3_context *context, const char *name)
{
    if (name)
        sqlite3_result_text(context, name, -1, SQLITE_STATIC);
}

/* Returns the double that is written like the float, so that 0.1f equals a query's 0.1. */
static double as_written(double single)
{
    char text[32];
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, single);
        if (strtof(text, NULL) == single)
            return strtod(text, NULL);
    }
    return single;
}

static void result_char(sqlite3_context *context, int64_t unit)
{
    const uint8_t bytes[] = {(uint8_t)(unit >> 8), (uint8_t)unit};
    char text[8];
    size_t length =
        hprof_text_decode(bytes, sizeof bytes, HPROF_ENCODING_UTF16_BE, text, sizeof text);
    sqlite3_result_text(context, text, (int)length, SQLITE_TRANSIENT);
}

static void result_primitive(sqlite3_context *context, const struct hprof_datum *datum)
{
    if (datum->type == HPROF_TYPE_BOOLEAN)
        sqlite3_result_int(context, datum->as.boolean);
    else if (datum->type == HPROF_TYPE_CHAR)
        result_char(context, datum->as.integer);
    else if (datum->type == HPROF_TYPE_FLOAT)
        sqlite3_result_double(context, as_written(datum->as.real));
    else if (datum->type == HPROF_TYPE_DOUBLE)
        sqlite3_result_double(context, datum->as.real);
    else if (datum->type)
        sqlite3_result_int64(context, datum->as.integer);
}

static void result_long_text(struct sql_dump *dump, sqlite3_context *context,
                             struct hprof_handle object, size_t length)
{
    if (length > (size_t)sqlite3_limit(dump->db, SQLITE_LIMIT_LENGTH, -1)) {
        sqlite3_result_error_toobig(context);
        return;
    }
    char *text = sqlite3_malloc64(length + 1);
    if (!text) {
        sqlite3_result_error_nomem(context);
        return;
    }
    if (sql_succeeded(dump, context,
                      hprof_object_value(object, text, length + 1, NULL, &dump->error)))
        sqlite3_result_text64(context, text, length, sqlite3_free, SQLITE_UTF8);
    else
        sqlite3_free(text);
}

static bool is_a(const struct hprof_class *cls, const char *name)
{
    while (cls && strcmp(cls->name, name) != 0)
        cls = cls->super;
    return cls;
}

/* The decimal point moves into the exponent, because strtod() expects that of the host's locale. */
static double parse_decimal(const char *text)
{
    int before = (int)strcspn(text, ".E");
    const char *fraction = text + before + (text[before] == '.');
    int after = (int)strcspn(fraction, "E");
    long long exponent = fraction[after] ? strtoll(fraction + after + 1, NULL, 10) : 0;
    char plain[2 * SQL_SHORT_TEXT];
    snprintf(plain, sizeof plain, "%.*s%.*sE%lld", before, text, after, fraction, exponent - after);
    return strtod(plain, NULL);
}

/*
 * SQLite takes any text to be greater than any number, so `price > 100` would hold for every price
 * that stayed text. An integer that is too large does stay text, because it is likely a key.
 */
static void result_number_text(sqlite3_context *context, const char *text)
{
    if (strpbrk(text, ".E")) {
        sqlite3_result_double(context, parse_decimal(text));
        return;
    }
    errno = 0;
    long long integer = strtoll(text, NULL, 10);
    if (errno)
        sqlite3_result_text(context, text, -1, SQLITE_TRANSIENT);
    else
        sqlite3_result_int64(context, integer);
}

static void result_cached(sqlite3_context *context, const struct sql_cached_value *slot)
{
    if (slot->is_number)
        result_number_text(context, slot->text);
    else
        sqlite3_result_text(context, slot->text, (int)slot->length, SQLITE_TRANSIENT);
}

/* Reads the value's text into a slot of the cache. Returns false if the result is set instead. */
static bool read_text(struct sql_dump *dump, sqlite3_context *context, struct hprof_handle object,
                      struct sql_cached_value *slot)
{
    slot->id = 0;
    /* Most objects are not values, and a message for each of them would take time. */
    enum hprof_status status =
        hprof_object_value(object, slot->text, sizeof slot->text, &slot->length, NULL);
    if (status == HPROF_ERROR_NOT_FOUND)
        sql_result_id(context, object.id);
    else if (status)
        sqlite3_result_error_code(context, sql_code_of(status));
    else if (slot->length >= sizeof slot->text)
        result_long_text(dump, context, object, slot->length);
    else
        slot->id = object.id;
    slot->is_number = slot->id && is_a(object.cls, "java.lang.Number");
    return slot->id;
}

/* Replaces an AtomicBoolean or an AtomicReference with its content, provided that is a value. */
static bool open_atomic(struct hprof_datum *datum)
{
    struct hprof_handle atomic = datum->as.object;
    if (datum->type != HPROF_TYPE_OBJECT || !atomic.id || !atomic.cls)
        return false;
    if (strcmp(atomic.cls->name, ATOMIC "AtomicReference") != 0 &&
        strcmp(atomic.cls->name, ATOMIC "AtomicBoolean") != 0)
        return false;
    struct hprof_datum content;
    if (hprof_object_value(atomic, NULL, 0, NULL, NULL) ||
        hprof_object_field(atomic, "value", &content, NULL))
        return false;
    *datum = content;
    return true;
}

static void result_object(struct sql_dump *dump, sqlite3_context *context,
                          struct hprof_handle object)
{
    if (!object.id || !object.cls || object.cls->element_type) {
        sql_result_reference(context, object.id);
        return;
    }
    struct sql_cached_value *slot = &dump->values[object.id / 8 % SQL_CACHED_VALUES];
    struct hprof_datum boxed;
    if (slot->id != object.id && hprof_object_unbox(object, &boxed, NULL) == HPROF_OK)
        result_primitive(context, &boxed);
    else if (slot->id == object.id || read_text(dump, context, object, slot))
        result_cached(context, slot);
}

void sql_result_object(struct sql_dump *dump, sqlite3_context *context, struct hprof_handle object)
{
    sql_result_datum(dump, context, &(struct hprof_datum){HPROF_TYPE_OBJECT, .as.object = object});
}

void sql_result_datum(struct sql_dump *dump, sqlite3_context *context,
                      const struct hprof_datum *datum)
{
    struct hprof_datum content = *datum;
    /* This ends, because an atomic that holds itself is no value. */
    while (open_atomic(&content))
        continue;
    if (content.type == HPROF_TYPE_OBJECT)
        result_object(dump, context, content.as.object);
    else
        result_primitive(context, &content);
}

void sql_result_retained(struct sql_dump *dump, sqlite3_context *context,
                         struct hprof_handle object)
{
    uint64_t bytes;
    if (sql_succeeded(dump, context, hprof_object_retained(object, &bytes, &dump->error)))
        sql_result_number(context, bytes);
}

void sql_result_dominator(struct sql_dump *dump, sqlite3_context *context,
                          struct hprof_handle object)
{
    struct hprof_handle dominator;
    if (sql_succeeded(dump, context, hprof_object_dominator(object, &dominator, &dump->error)))
        sql_result_id(context, dominator.id);
}
