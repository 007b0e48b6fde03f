/*
 * Converts between the object model and SQL values. An object is its id as text, and a reference to
 * a value reads as that value. What the dump does not have is NULL.
 */
#ifndef TOOLS_HPROF_STAT_SQL_VALUES_H
#define TOOLS_HPROF_STAT_SQL_VALUES_H

#include "hprof-stat/sql/sql.h"

/* Reads an id from text such as '0x7ff0a8c8' or from a number. */
bool sql_parse_id(sqlite3_value *value, uint64_t *id);
/*
 * Finds the object that an argument names. NULL and an unknown id give HPROF_ERROR_NOT_FOUND, and
 * what is no id gives HPROF_ERROR_MISUSE. The message is in dump->error, and names `caller`.
 */
enum hprof_status sql_find_object(struct sql_dump *dump, sqlite3_value *value, const char *caller,
                                  struct hprof_handle *out);

/* Returns SQLite's code for a failure. */
int sql_code_of(enum hprof_status status);
void sql_result_error(sqlite3_context *context, const struct hprof_error *error);
/* Returns whether a call succeeded. If not, the result is an error, or NULL for what is absent. */
bool sql_succeeded(struct sql_dump *dump, sqlite3_context *context, enum hprof_status status);

void sql_result_id(sqlite3_context *context, uint64_t id);
/* Gives the id, or NULL for a null reference. */
void sql_result_reference(sqlite3_context *context, uint64_t id);
/* Gives the number, or NULL for HPROF_ABSENT. */
void sql_result_number(sqlite3_context *context, uint64_t number);
/* Gives text that outlives the connection, or NULL for a null pointer. */
void sql_result_name(sqlite3_context *context, const char *name);
/* Gives the value that an object reads as, or else its id. */
void sql_result_object(struct sql_dump *dump, sqlite3_context *context, struct hprof_handle object);
void sql_result_datum(struct sql_dump *dump, sqlite3_context *context,
                      const struct hprof_datum *datum);

void sql_result_retained(struct sql_dump *dump, sqlite3_context *context,
                         struct hprof_handle object);
void sql_result_dominator(struct sql_dump *dump, sqlite3_context *context,
                          struct hprof_handle object);

#endif
