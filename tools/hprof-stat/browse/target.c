#include "hprof-stat/browse/target.h"

#include <ctype.h>
#include <stdlib.h>

#define HOLDER_HEADING "Held by "

/* Returns the first word that is an id, or 0. */
static uint64_t id_in_text(const char *text)
{
    for (const char *at = text; (at = strstr(at, "0x")); at++) {
        if ((at != text && at[-1] != ' ') || !isxdigit((unsigned char)at[2]))
            continue;
        char *end;
        uint64_t id = strtoull(at, &end, 16);
        if (!*end || *end == ' ' || *end == ',')
            return id;
    }
    return 0;
}

struct target target_of_line(const char *text)
{
    if (*text == '"') /* An id within the value of a string leads nowhere. */
        return (struct target){0};
    if (strncmp(text, HOLDER_HEADING, strlen(HOLDER_HEADING)) != 0)
        return (struct target){.id = id_in_text(text)};
    const char *reference = text + strlen(HOLDER_HEADING);
    return (struct target){.reference = reference, .reference_length = strlen(reference)};
}

/* `leaks` describes a suspect in rows of a key and a sentence. */
static struct target target_of_pair(const char *key, const char *value)
{
    if (strcmp(key, "holder") != 0)
        return (struct target){.id = id_in_text(value)};
    const char *end = strstr(value, "; clearing ");
    return (struct target){.reference = value,
                           .reference_length = end ? (size_t)(end - value) : strlen(value)};
}

bool table_is_query_result(const struct table *table)
{
    return table->name && !strncmp(table->name, "rows", strlen("rows"));
}

/* In SQL an object is a text in any column, and a column named id may well be a field. */
static void read_query_cell(struct target *target, const char *column, const struct cell *cell)
{
    bool is_word = cell->kind == CELL_TEXT && !strchr(cell->text, ' ');
    if (is_word && (!target->id || !strcmp(column, "this")))
        target->id = id_in_text(cell->text);
}

static void read_cell(struct target *target, const char *column, const struct cell *cell)
{
    bool is_id = !strcmp(column, "id") || !strcmp(column, "example_id");
    if (is_id && cell->kind == CELL_ID && !target->id)
        target->id = cell->number;
    if (cell->kind == CELL_SHARE)
        target->share = *cell;
    if (cell->kind != CELL_TEXT)
        return;
    if (!strcmp(column, "class") && !target->class_name)
        target->class_name = cell->text;
    if (!strcmp(column, "owner")) {
        target->reference = cell->text;
        target->reference_length = strlen(cell->text);
    }
}

struct target target_of_row(const struct table *table, const struct cell *cells)
{
    bool is_pair = table->headerless && table->column_count == 2;
    if (is_pair && cells[0].kind == CELL_TEXT && cells[1].kind == CELL_TEXT)
        return target_of_pair(cells[0].text, cells[1].text);
    struct target target = {0};
    for (size_t i = 0; i < table->column_count; i++) {
        read_cell(&target, table->columns[i].name, &cells[i]);
        if (table_is_query_result(table))
            read_query_cell(&target, table->columns[i].name, &cells[i]);
    }
    return target;
}
