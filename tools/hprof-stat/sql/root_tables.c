/*
 * The library hands out these rows only in order, and they are few. So each table keeps them from
 * its first use on, together with their keys in sorted order for lookups.
 */
#include "hprof-stat/sql/root_tables.h"

#include <stdlib.h>
#include <string.h>

#include "hprof-stat/sql/classes.h"
#include "hprof-stat/sql/values.h"

#define GUESSED_ROWS 1000

/* A cell has a text, a number or neither. The number of a key is an id. */
struct kept_cell {
    char *text;
    uint64_t number;
};

struct kept_key {
    uint64_t id;
    size_t row;
};

struct kept_rows {
    struct kept_cell *cells;
    size_t cell_count, cell_capacity;
    struct kept_key *keys; /* It is null until all rows are there. */
    size_t count;
    bool is_out_of_memory;
};

/* ---- Keeping rows ---- */

static void keep_cell(struct kept_rows *rows, const char *text, uint64_t number)
{
    struct kept_cell *cells =
        sql_grow(rows->cells, &rows->cell_capacity, rows->cell_count, sizeof *cells);
    if (!cells) {
        rows->is_out_of_memory = true;
        return;
    }
    char *copy = text ? sqlite3_mprintf("%s", text) : NULL;
    rows->is_out_of_memory |= text && !copy;
    rows->cells = cells;
    cells[rows->cell_count++] = (struct kept_cell){copy, number};
}

static void keep_text(struct kept_rows *rows, const char *text)
{
    keep_cell(rows, text, HPROF_ABSENT);
}

static void keep_number(struct kept_rows *rows, uint64_t number)
{
    keep_cell(rows, NULL, number);
}

static void forget_rows(struct kept_rows *rows)
{
    for (size_t i = 0; i < rows->cell_count; i++)
        sqlite3_free(rows->cells[i].text);
    sqlite3_free(rows->cells);
    sqlite3_free(rows->keys);
    *rows = (struct kept_rows){0};
}

static int compare_keys(const void *a, const void *b)
{
    const struct kept_key *left = a, *right = b;
    if (left->id != right->id)
        return left->id < right->id ? -1 : 1;
    return (left->row > right->row) - (left->row < right->row);
}

static int sort_keys(struct kept_rows *rows, size_t column_count)
{
    if (rows->is_out_of_memory)
        return SQLITE_NOMEM;
    rows->count = rows->cell_count / column_count;
    rows->keys = sqlite3_malloc64((rows->count + 1) * sizeof *rows->keys);
    if (!rows->keys)
        return SQLITE_NOMEM;
    for (size_t row = 0; row < rows->count; row++)
        rows->keys[row] = (struct kept_key){rows->cells[row * column_count].number, row};
    qsort(rows->keys, rows->count, sizeof *rows->keys, compare_keys);
    return SQLITE_OK;
}

/* ---- The cursor ---- */

static int connect_rows(struct sql_table *table)
{
    table->state = sqlite3_malloc(sizeof(struct kept_rows));
    if (!table->state)
        return SQLITE_NOMEM;
    memset(table->state, 0, sizeof(struct kept_rows));
    return SQLITE_OK;
}

static void disconnect_rows(struct sql_table *table)
{
    if (table->state)
        forget_rows(table->state);
    sqlite3_free(table->state);
}

static double estimate_rows(const struct sql_table *table, int lookup)
{
    (void)table;
    return lookup == SQL_SCAN ? GUESSED_ROWS : lookup == SQL_KEY;
}

static void select_key(struct sql_cursor *cursor, const struct kept_rows *rows, uint64_t id)
{
    for (size_t high = rows->count; cursor->position < high;) {
        size_t middle = cursor->position + (high - cursor->position) / 2;
        if (rows->keys[middle].id < id)
            cursor->position = middle + 1;
        else
            high = middle;
    }
    cursor->end = cursor->position;
    while (cursor->end < rows->count && rows->keys[cursor->end].id == id)
        cursor->end++;
}

static int start_rows(struct sql_cursor *cursor, sqlite3_value *value,
                      int (*fill)(struct sql_table *table))
{
    struct kept_rows *rows = cursor->table->state;
    if (!rows->keys) {
        forget_rows(rows);
        int code = fill(cursor->table);
        if (!code)
            code = sort_keys(rows, cursor->table->column_count);
        if (code)
            return code;
    }
    uint64_t id;
    if (cursor->lookup == SQL_SCAN)
        cursor->end = rows->count;
    else if (sql_parse_id(value, &id) && id)
        select_key(cursor, rows, id);
    return SQLITE_OK;
}

static int next_kept(struct sql_cursor *cursor)
{
    const struct kept_rows *rows = cursor->table->state;
    cursor->at_end = cursor->position == cursor->end;
    if (cursor->at_end)
        return SQLITE_OK;
    size_t position = cursor->position++;
    cursor->rowid =
        (sqlite3_int64)(cursor->lookup == SQL_SCAN ? position : rows->keys[position].row);
    return SQLITE_OK;
}

static const struct kept_cell *cell_at(const struct sql_cursor *cursor, int column)
{
    const struct kept_rows *rows = cursor->table->state;
    return &rows->cells[cursor->rowid * cursor->table->column_count + column];
}

static void read_kept(struct sql_cursor *cursor, sqlite3_context *context, int column)
{
    const struct kept_cell *cell = cell_at(cursor, column);
    if (column == SQL_KEY)
        sql_result_reference(context, cell->number);
    else if (cell->text)
        sqlite3_result_text(context, cell->text, -1, SQLITE_TRANSIENT);
    else
        sql_result_number(context, cell->number);
}

#define KEPT_ROWS                                                                      \
    .connect = connect_rows, .disconnect = disconnect_rows, .estimate = estimate_rows, \
    .next = next_kept

/* ---- roots ---- */

static const struct sql_column root_columns[] = {
    {"this", "TEXT"},     {"class", "TEXT"}, {"kind", "TEXT"}, {"thread_serial", "INTEGER"},
    {"depth", "INTEGER"},
};

static void keep_root(struct kept_rows *rows, const struct hprof_item *item)
{
    const struct hprof_root *root = item->root;
    bool has_frame = root->kind == HPROF_ROOT_JAVA_FRAME || root->kind == HPROF_ROOT_JNI_LOCAL ||
                     root->kind == HPROF_ROOT_JNI_MONITOR;
    bool has_thread = has_frame || root->kind == HPROF_ROOT_NATIVE_STACK ||
                      root->kind == HPROF_ROOT_THREAD_BLOCK ||
                      root->kind == HPROF_ROOT_THREAD_OBJECT;
    keep_number(rows, root->id);
    keep_text(rows, item->object.cls ? item->object.cls->name : NULL);
    keep_text(rows, hprof_root_kind_name(root->kind));
    keep_number(rows, has_thread ? root->thread_serial : HPROF_ABSENT);
    keep_number(rows, has_frame && root->frame != UINT32_MAX ? root->frame : HPROF_ABSENT);
}

static int fill_roots(struct sql_table *table)
{
    struct sql_dump *dump = table->dump;
    struct hprof_iterator *roots = hprof_heap_iterate_roots(dump->heap, &dump->error);
    if (!roots)
        return sql_table_fail(table, &dump->error);
    for (const struct hprof_item *item; (item = hprof_iterator_next(roots));)
        keep_root(table->state, item);
    hprof_iterator_close(roots);
    return SQLITE_OK;
}

static int start_roots(struct sql_cursor *cursor, sqlite3_value *value)
{
    return start_rows(cursor, value, fill_roots);
}

const struct sql_table_type sql_roots_table = {.name = "roots",
                                               SQL_COLUMNS(root_columns),
                                               KEPT_ROWS,
                                               .start = start_roots,
                                               .column = read_kept};

/* ---- threads and frames ---- */

static const struct sql_column thread_columns[] = {
    {"this", "TEXT"},      {"name", "TEXT"},        {"state", "TEXT"},
    {"daemon", "INTEGER"}, {"priority", "INTEGER"}, {"is_virtual", "INTEGER"},
    {"serial", "INTEGER"}, {"frames", "INTEGER"},   {"retained", "INTEGER"},
};

#define THREAD_RETAINED ((int)COUNT_OF(thread_columns) - 1)

static const struct sql_column frame_columns[] = {
    {"thread", "TEXT"}, {"depth", "INTEGER"}, {"class", "TEXT"},
    {"method", "TEXT"}, {"file", "TEXT"},     {"line", "INTEGER"},
};

static bool keep_thread(void *context, const struct hprof_thread *thread)
{
    struct kept_rows *rows = context;
    keep_number(rows, thread->object ? thread->object->id : 0);
    keep_text(rows, thread->name);
    keep_text(rows, thread->state);
    keep_number(rows, thread->daemon);
    keep_number(rows, thread->priority);
    keep_number(rows, thread->is_virtual);
    keep_number(rows, thread->serial);
    keep_number(rows, thread->frame_count);
    keep_number(rows, HPROF_ABSENT); /* read_thread() asks for the retained size. */
    return !rows->is_out_of_memory;
}

static bool keep_frames(void *context, const struct hprof_thread *thread)
{
    struct kept_rows *rows = context;
    uint64_t depth = 0;
    for (const struct hprof_stack_frame *frame = thread->frames; frame; frame = frame->next) {
        keep_number(rows, thread->object ? thread->object->id : 0);
        keep_number(rows, frame->is_inlined ? depth : depth++);
        keep_text(rows, frame->class_name);
        keep_text(rows, frame->method);
        keep_text(rows, frame->file);
        keep_number(rows, frame->line > 0 ? (uint64_t)frame->line : HPROF_ABSENT);
    }
    return !rows->is_out_of_memory;
}

static int visit_threads(struct sql_table *table, hprof_thread_fn *visit)
{
    struct hprof_heap *heap = table->dump->heap;
    struct hprof_query query = {sizeof query, .no_values = true, .no_retained = true};
    if (hprof_heap_threads(heap, &query, visit, table->state))
        return sql_table_fail(table, hprof_heap_error(heap));
    return SQLITE_OK;
}

static int fill_threads(struct sql_table *table)
{
    return visit_threads(table, keep_thread);
}

static int fill_frames(struct sql_table *table)
{
    return visit_threads(table, keep_frames);
}

static int start_threads(struct sql_cursor *cursor, sqlite3_value *value)
{
    return start_rows(cursor, value, fill_threads);
}

static int start_frames(struct sql_cursor *cursor, sqlite3_value *value)
{
    return start_rows(cursor, value, fill_frames);
}

/* Only a query that reads the retained size pays for the dominator tree. */
static void read_thread(struct sql_cursor *cursor, sqlite3_context *context, int column)
{
    if (column != THREAD_RETAINED) {
        read_kept(cursor, context, column);
        return;
    }
    struct sql_dump *dump = cursor->dump;
    uint64_t id = cell_at(cursor, SQL_KEY)->number;
    struct hprof_handle thread;
    if (!id)
        return;
    if (sql_succeeded(dump, context, hprof_heap_find_object(dump->heap, id, &thread, &dump->error)))
        sql_result_retained(dump, context, thread);
}

const struct sql_table_type sql_threads_table = {.name = "threads",
                                                 SQL_COLUMNS(thread_columns),
                                                 KEPT_ROWS,
                                                 .start = start_threads,
                                                 .column = read_thread};

const struct sql_table_type sql_frames_table = {.name = "frames",
                                                SQL_COLUMNS(frame_columns),
                                                KEPT_ROWS,
                                                .start = start_frames,
                                                .column = read_kept};
