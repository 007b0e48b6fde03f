#include "hprof-stat/browse/view.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/escape.h"
#include "common/memory.h"
#include "common/session.h"
#include "hprof-stat/browse/terminal.h"

#define FIRST_LIMIT 500
#define MAX_FIXED_WORDS 8

/* The words of a command line after FILE. */
struct words {
    const char *list[MAX_FIXED_WORDS + 2 * MAX_REPEATS];
    size_t count;
    char limit[32];
    const char *after_dashes; /* An operand that looks like an option, and so must come last. */
};

struct view *view_create(const struct view_kind *kind, const char *operand,
                         const struct buffer *marks)
{
    struct view *view = allocate(1, sizeof *view);
    view->kind = kind;
    view->limit = FIRST_LIMIT;
    buffer_puts(&view->operand, operand ? operand : "");
    if (kind->mark_option && marks->length)
        buffer_add(&view->marks, marks->bytes, marks->length);
    return view;
}

void view_free(struct view *view)
{
    answer_free(&view->answer);
    lines_free(&view->lines);
    buffer_free(&view->operand);
    buffer_free(&view->marks);
    buffer_free(&view->filter);
    free(view);
}

static void add_word(struct words *words, const char *word)
{
    if (word)
        words->list[words->count++] = word;
}

/* A filter searches the whole list, and not only the rows that have been loaded. */
static void collect_words(struct view *view, struct words *words)
{
    const char *operand = view->operand.length ? buffer_text(&view->operand) : NULL;
    add_word(words, view->kind->operand_option);
    if (operand && *operand == '-' && !view->kind->operand_option)
        words->after_dashes = operand;
    else
        add_word(words, operand);
    add_word(words, view->kind->fixed_option);
    for (size_t at = 0; at < view->marks.length; at += strlen(view->marks.bytes + at) + 1) {
        add_word(words, view->kind->mark_option);
        add_word(words, view->marks.bytes + at);
    }
    snprintf(words->limit, sizeof words->limit, "%" PRIu64, view->filter.length ? 0 : view->limit);
    add_word(words, "--limit");
    add_word(words, words->limit);
}

static const struct command *command_of(const struct view *view, const struct call *call)
{
    const struct tool *tool = call->session->tool;
    for (size_t i = 0; i < tool->command_count; i++)
        if (!strcmp(tool->commands[i]->name, view->kind->command))
            return tool->commands[i];
    return NULL;
}

const char *view_command_line(struct view *view, struct call *call)
{
    struct words words = {0};
    collect_words(view, &words);
    struct call inner = *call;
    inner.command = command_of(view, call);
    call_hint_again(&inner, "to print the last view", words.list);
    struct buffer *line = &call->session->hint_command;
    if (words.after_dashes) {
        buffer_puts(line, " -- ");
        escape_shell(line, words.after_dashes);
    }
    if (view->filter.length) {
        buffer_puts(line, " | grep -iFe ");
        escape_shell(line, buffer_text(&view->filter));
    }
    return buffer_text(line);
}

static bool is_selectable(const struct item *item)
{
    return item->cells || item->text;
}

/* The cursor starts on the first item that leads away from the view's own subject. */
static size_t first_cursor(const struct view *view)
{
    size_t count = answer_count(&view->answer), fallback = count;
    for (size_t i = 0; i < count; i++) {
        const struct item *item = answer_item(&view->answer, i);
        bool is_subject = view->kind->enters_same_kind && item->target.id == view->subject;
        if (item->cells ? !is_subject : item->target.id && !view->operand.length)
            return i;
        if (is_selectable(item) && fallback == count)
            fallback = i;
    }
    return fallback;
}

/* A suspect then leads to the collection in a static field, and not to that one's inner array. */
static void follow_static_fields(const struct answer *answer, struct hprof_heap *heap)
{
    struct buffer name = {0};
    for (size_t i = 0; i < answer_count(answer); i++) {
        struct target *target = &answer_item(answer, i)->target;
        if (!target->reference)
            continue;
        name.length = 0;
        buffer_add(&name, target->reference, target->reference_length);
        struct hprof_datum value;
        struct hprof_error error = {0};
        if (hprof_heap_resolve(heap, buffer_text(&name), &value, &error) == HPROF_OK &&
            value.type == HPROF_TYPE_OBJECT && value.as.object.id)
            target->id = value.as.object.id;
    }
    buffer_free(&name);
}

bool view_load(struct view *view, struct call *call)
{
    const struct command *command = command_of(view, call);
    if (!command)
        return report_failure("This hprof-stat has no command '%s'.", view->kind->command);
    struct words words = {0};
    collect_words(view, &words);
    add_word(&words, words.after_dashes ? "--" : NULL);
    add_word(&words, words.after_dashes);
    struct recorder recorder = recorder_open((struct selection){
        .filter = view->filter.length ? buffer_text(&view->filter) : NULL,
        .only = view->kind->only,
        .ends_with = view->kind->ends_with,
        .limit = view->limit,
    });
    struct call inner = *call;
    inner.output = &recorder.output;
    terminal_begin_work();
    enum exit_status status = call_command(&inner, command, words.list);
    struct answer answer = recorder_close(&recorder);
    if (terminal_was_interrupted())
        status = fail("Stopped.");
    if (status == EXIT_FAILED || status == EXIT_USAGE) {
        answer_free(&answer);
        return false;
    }
    if (view->kind->follows_static_fields)
        follow_static_fields(&answer, call_heap(call, 0));
    answer_free(&view->answer);
    lines_free(&view->lines);
    view->answer = answer;
    view->cursor = first_cursor(view);
    return true;
}

const struct item *view_selected(const struct view *view)
{
    bool exists = view->cursor < answer_count(&view->answer);
    return exists ? answer_item(&view->answer, view->cursor) : NULL;
}

size_t view_cursor_line(const struct view *view)
{
    const struct item *selected = view_selected(view);
    for (size_t i = 0; selected && i < lines_count(&view->lines); i++)
        if (lines_at(&view->lines, i)->item == selected)
            return i;
    return 0;
}

/* A higher limit adds rows within a tree too, so the selected object may have moved down. */
static void extend(struct view *view, struct call *call)
{
    size_t cursor = view->cursor;
    uint64_t id = view_selected(view)->target.id;
    view->limit *= 2;
    if (!view_load(view, call)) {
        view->limit /= 2;
        return;
    }
    for (size_t i = cursor; i < answer_count(&view->answer); i++) {
        const struct item *item = answer_item(&view->answer, i);
        if (is_selectable(item) && item->target.id == id) {
            view->cursor = i;
            return;
        }
    }
}

static void select_item(struct view *view, const struct item *item)
{
    view->cursor = (size_t)(item - answer_item(&view->answer, 0));
}

/* Returns false if no other item lies in that direction. Moving down stops where rows are missing.
 */
static bool move_cursor(struct view *view, bool down, size_t distance)
{
    const struct item *start = view_selected(view);
    size_t line = view_cursor_line(view), count = lines_count(&view->lines);
    for (size_t moved = 1; down ? ++line < count : line-- > 0; moved++) {
        const struct item *item = lines_at(&view->lines, line)->item;
        if (!item || item == start)
            continue;
        select_item(view, item);
        if (moved >= distance || (down && item->has_more))
            break;
    }
    return view_selected(view) != start;
}

/* Returns whether the selected item goes on below the screen, as a long string does. */
static bool continues_below(const struct view *view, size_t page)
{
    size_t below = view->top + page;
    return below < lines_count(&view->lines) &&
           lines_at(&view->lines, below)->item == view_selected(view);
}

void view_move(struct view *view, struct call *call, ptrdiff_t distance, size_t page)
{
    bool down = distance > 0;
    size_t lines = (size_t)(down ? distance : -distance);
    if (!view_selected(view))
        return;
    bool scrolls = down && lines <= page && continues_below(view, page);
    /* Titles and totals cannot be selected, so at either end the list scrolls to show them. */
    if (scrolls || !move_cursor(view, down, lines) || lines >= page)
        view->top = down ? view->top + lines : view->top - (lines < view->top ? lines : view->top);
    if (down && view_selected(view)->has_more)
        extend(view, call);
}
