#include "hprof-stat/browse/request.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/escape.h"
#include "common/session.h"
#include "hprof-stat/browse/fields.h"

#define MAX_FIXED_WORDS 8

/* The words of a command line after FILE. */
struct words {
    const char *list[MAX_FIXED_WORDS + 2 * MAX_REPEATS];
    size_t count;
    char limit[32];
    const char *after_dashes; /* An operand that looks like an option, and so must come last. */
};

static struct buffer copy_buffer(const struct buffer *buffer)
{
    struct buffer copy = {0};
    if (buffer->length)
        buffer_add(&copy, buffer->bytes, buffer->length);
    return copy;
}

static bool are_equal(const struct buffer *a, const struct buffer *b)
{
    return a->length == b->length && (!a->length || !memcmp(a->bytes, b->bytes, a->length));
}

struct request request_create(const struct view_kind *kind, const char *operand,
                              const struct buffer *marks)
{
    struct request request = {kind, .limit = FIRST_LIMIT};
    buffer_puts(&request.operand, operand ? operand : "");
    if (kind->mark_option)
        request.marks = copy_buffer(marks);
    return request;
}

struct request request_copy(const struct request *request)
{
    struct request copy = *request;
    copy.operand = copy_buffer(&request->operand);
    copy.marks = copy_buffer(&request->marks);
    copy.filter = copy_buffer(&request->filter);
    return copy;
}

bool request_equals(const struct request *a, const struct request *b)
{
    return a->kind == b->kind && a->limit == b->limit && are_equal(&a->operand, &b->operand) &&
           are_equal(&a->marks, &b->marks) && are_equal(&a->filter, &b->filter);
}

void request_free(struct request *request)
{
    buffer_free(&request->operand);
    buffer_free(&request->marks);
    buffer_free(&request->filter);
}

static void add_word(struct words *words, const char *word)
{
    if (word)
        words->list[words->count++] = word;
}

/* A filter searches the whole list, and not only the rows that have been loaded. */
static void collect_words(struct request *request, struct words *words)
{
    const char *operand = request->operand.length ? buffer_text(&request->operand) : NULL;
    add_word(words, request->kind->operand_option);
    if (operand && *operand == '-' && !request->kind->operand_option)
        words->after_dashes = operand;
    else
        add_word(words, operand);
    add_word(words, request->kind->fixed_option);
    for (size_t at = 0; at < request->marks.length; at += strlen(request->marks.bytes + at) + 1) {
        add_word(words, request->kind->mark_option);
        add_word(words, request->marks.bytes + at);
    }
    snprintf(words->limit, sizeof words->limit, "%" PRIu64,
             request->filter.length ? 0 : request->limit);
    add_word(words, "--limit");
    add_word(words, words->limit);
}

static const struct command *command_of(const struct request *request, const struct call *call)
{
    const struct tool *tool = call->session->tool;
    for (size_t i = 0; i < tool->command_count; i++)
        if (!strcmp(tool->commands[i]->name, request->kind->command))
            return tool->commands[i];
    return NULL;
}

const char *request_command_line(struct request *request, struct call *call)
{
    struct words words = {0};
    collect_words(request, &words);
    struct call inner = *call;
    inner.command = command_of(request, call);
    call_hint_again(&inner, "to print the last view", words.list);
    struct buffer *line = &call->session->hint_command;
    if (words.after_dashes) {
        buffer_puts(line, " -- ");
        escape_shell(line, words.after_dashes);
    }
    if (request->filter.length) {
        buffer_puts(line, " | grep -iFe ");
        escape_shell(line, buffer_text(&request->filter));
    }
    return buffer_text(line);
}

struct answer *request_run(struct request *request, struct call *call)
{
    const struct command *command = command_of(request, call);
    if (!command) {
        fail("This hprof-stat has no command '%s'.", request->kind->command);
        return NULL;
    }
    struct words words = {0};
    collect_words(request, &words);
    add_word(&words, words.after_dashes ? "--" : NULL);
    add_word(&words, words.after_dashes);
    struct recorder recorder = recorder_open((struct selection){
        .filter = request->filter.length ? buffer_text(&request->filter) : NULL,
        .only = request->kind->only,
        .ends_with = request->kind->ends_with,
        .limit = request->limit,
    });
    struct call inner = *call;
    inner.output = &recorder.output;
    enum exit_status status = call_command(&inner, command, words.list);
    struct answer *answer = recorder_close(&recorder);
    if (status == EXIT_FAILED || status == EXIT_USAGE) {
        answer_release(answer);
        return NULL;
    }
    if (request->kind->follows_static_fields)
        follow_static_fields(answer, call_heap(call, 0));
    if (request->subject)
        name_fields(answer, call_heap(call, 0), request->subject);
    return answer;
}
