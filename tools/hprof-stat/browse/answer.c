#include "hprof-stat/browse/answer.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/progress.h"

#define MIN_BLOCK_BYTES 65536
/* Returning the memory of so many items takes long enough to delay a key. */
#define MIN_ITEMS_FREED_ASIDE 500000
#define ROWS_BETWEEN_PROGRESS 1024

static struct recorder *recorder_of(struct output *output)
{
    return (struct recorder *)output;
}

/* The blocks grow with the answer, so that even millions of rows are freed in a few calls. */
static void *keep(struct answer *answer, const void *bytes, size_t size)
{
    size_t alignment = _Alignof(struct cell), needed = (size / alignment + 1) * alignment;
    if (needed > answer->unused_size) {
        answer->unused_size = needed + MIN_BLOCK_BYTES + answer->items.length / 2;
        answer->unused = reallocate(NULL, answer->unused_size, 1);
        buffer_add(&answer->blocks, &answer->unused, sizeof answer->unused);
    }
    void *copy = memcpy(answer->unused, bytes, size);
    answer->unused += needed;
    answer->unused_size -= needed;
    return copy;
}

const char *answer_keep_text(struct answer *answer, const char *text)
{
    return text ? keep(answer, text, strlen(text) + 1) : NULL;
}

static void add_item(struct answer *answer, struct item item)
{
    buffer_add(&answer->items, &item, sizeof item);
}

static struct item *last_item(const struct answer *answer)
{
    return answer_item(answer, answer_count(answer) - 1);
}

static struct answer_table *keep_table(struct answer *answer, const struct table *table)
{
    struct column *columns = keep(answer, table->columns, table->column_count * sizeof *columns);
    for (size_t i = 0; i < table->column_count; i++) {
        columns[i].name = answer_keep_text(answer, columns[i].name);
        columns[i].title = answer_keep_text(answer, columns[i].title);
    }
    struct answer_table copy = {.table = *table, .start = answer_count(answer)};
    copy.table.columns = columns;
    copy.table.name = answer_keep_text(answer, table->name);
    copy.table.title = answer_keep_text(answer, table->title);
    copy.table.empty = answer_keep_text(answer, table->empty);
    return keep(answer, &copy, sizeof copy);
}

static void begin_table(struct output *output)
{
    struct recorder *recorder = recorder_of(output);
    const struct selection *selection = &recorder->selection;
    if (recorder->is_past_end)
        output->error = ECANCELED;
    recorder->is_past_end |= table_is_named(&output->table, selection->ends_with);
    if (output->error || (selection->only && !table_is_named(&output->table, selection->only)))
        return;
    recorder->table = keep_table(recorder->answer, &output->table);
    if (selection->filter)
        recorder->table->table.empty = "No row matches the filter.";
    add_item(recorder->answer, (struct item){.table = recorder->table});
}

static bool row_matches(const struct output *output, const struct cell *cells, const char *filter)
{
    for (size_t i = 0; i < output->shown_count; i++) {
        struct cell cell = cells[output->shown[i]];
        if (strcasestr(cell.kind == CELL_TEXT ? cell.text : format_cell(cell).text, filter))
            return true;
    }
    return false;
}

static void row(struct output *output, const struct cell *cells)
{
    struct recorder *recorder = recorder_of(output);
    struct answer *answer = recorder->answer;
    const char *filter = recorder->selection.filter;
    if (output->rows % ROWS_BETWEEN_PROGRESS == 0 && !progress_show(NULL, "reading rows", 0, 0))
        output->error = ECANCELED;
    if (output->error || !recorder->table || (filter && !row_matches(output, cells, filter)))
        return;
    struct cell *copy = keep(answer, cells, output->table.column_count * sizeof *cells);
    for (size_t i = 0; i < output->table.column_count; i++)
        if (copy[i].kind == CELL_TEXT)
            copy[i].text = answer_keep_text(answer, copy[i].text);
    add_item(answer, (struct item){.table = recorder->table,
                                   .cells = copy,
                                   .target = target_of_row(&output->table, copy)});
    if (output->tables == 1)
        answer->has_shares |= last_item(answer)->target.share.kind == CELL_SHARE;
    /* A filtered command runs without a limit, so the limit applies to the matches instead. */
    if (++recorder->table->kept >= recorder->selection.limit && filter)
        output->error = ECANCELED;
}

static void end_table(struct output *output)
{
    struct recorder *recorder = recorder_of(output);
    struct answer_table *table = recorder->table;
    recorder->table = NULL;
    if (!table)
        return;
    if (table->kept >= recorder->selection.limit && recorder->answer->frontier == NO_FRONTIER)
        recorder->answer->frontier = table->start + table->kept;
    if (recorder->selection.filter)
        return;
    size_t size = output->table.column_count * sizeof(struct cell);
    table->rows = output->rows;
    table->totals = keep(recorder->answer, output->totals, size);
    table->totals_past_limit = keep(recorder->answer, output->totals_past_limit, size);
}

static void line(struct output *output, enum line_kind kind, const char *text)
{
    struct recorder *recorder = recorder_of(output);
    const struct selection *selection = &recorder->selection;
    /* The first heading names the subject, so it stays even if its table does not. */
    bool is_before_only = selection->only && answer_count(recorder->answer) < 2;
    if (output->error || (is_before_only && kind != LINE_HEADING))
        return;
    if (selection->filter && kind == LINE_PLAIN && !strcasestr(text, selection->filter))
        return;
    const char *copy = answer_keep_text(recorder->answer, text);
    add_item(recorder->answer,
             (struct item){.text = copy, .kind = kind, .target = target_of_line(copy)});
}

static void end(struct output *output)
{
    (void)output;
}

struct recorder recorder_open(struct selection selection)
{
    static const struct renderer renderer = {
        .audience = ONLY_TEXT,
        .begin_table = begin_table,
        .row = row,
        .end_table = end_table,
        .line = line,
        .end = end,
    };
    struct answer *answer = allocate(1, sizeof *answer);
    *answer = (struct answer){.frontier = NO_FRONTIER, .users = 1};
    return (struct recorder){{.renderer = &renderer, .fd = -1}, selection, .answer = answer};
}

/*
 * A heading such as "Suspect 1" or "Held by" leads to the last object of the table below it, which
 * is the suspect or the end of the path. So do the rows of a suspect that name no object.
 */
static void link_headings(const struct answer *answer)
{
    uint64_t id = 0;
    for (size_t i = answer_count(answer); i-- > 0;) {
        struct item *item = answer_item(answer, i);
        if (item->cells && !id)
            id = item->target.id;
        bool is_heading = item->text && item->kind == LINE_HEADING;
        if (!item->target.id && (is_heading || (item->cells && item->table->table.headerless)))
            item->target.id = id;
        if (item->text)
            id = 0;
    }
}

static void share_reference(struct target *to, const struct target *from)
{
    to->reference = from->reference;
    to->reference_length = from->reference_length;
}

/* The steps of a holder's path stand for that holder, and so does a heading that names one. */
static void link_references(const struct answer *answer)
{
    struct item *heading = NULL;
    for (size_t i = 0; i < answer_count(answer); i++) {
        struct item *item = answer_item(answer, i);
        const struct target *target = &item->target;
        if (item->text)
            heading = item;
        if (!item->cells || !heading)
            continue;
        if (!target->reference && !item->table->table.headerless && target->id)
            share_reference(&item->target, &heading->target);
        else if (target->reference && !heading->target.reference &&
                 memmem(heading->text, strlen(heading->text), target->reference,
                        target->reference_length))
            share_reference(&heading->target, target);
    }
}

struct answer *recorder_close(struct recorder *recorder)
{
    output_finish(&recorder->output);
    output_free(&recorder->output);
    link_headings(recorder->answer);
    link_references(recorder->answer);
    return recorder->answer;
}

struct answer *answer_share(struct answer *answer)
{
    if (answer)
        answer->users++;
    return answer;
}

static void *free_answer(void *context)
{
    struct answer *answer = context;
    void **blocks = (void **)answer->blocks.bytes;
    for (size_t i = 0; i < answer->blocks.length / sizeof *blocks; i++)
        free(blocks[i]);
    buffer_free(&answer->blocks);
    buffer_free(&answer->items);
    free(answer);
    return NULL;
}

void answer_release(struct answer *answer)
{
    if (!answer || --answer->users)
        return;
    pthread_t thread;
    bool is_slow = answer_count(answer) >= MIN_ITEMS_FREED_ASIDE;
    if (is_slow && pthread_create(&thread, NULL, free_answer, answer) == 0)
        pthread_detach(thread);
    else
        free_answer(answer);
}
