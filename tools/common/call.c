#include "common/call.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/advice.h"
#include "common/archive.h"
#include "common/escape.h"
#include "common/host.h"
#include "common/output_file.h"
#include "common/parse.h"
#include "common/session.h"
#include "common/shared_options.h"

#define MAX_WORDS (24 + 2 * MAX_REPEATS)

enum exit_status call_run(struct session *session, const struct arguments *arguments,
                          struct output *output)
{
    const struct command *command = arguments->command;
    struct call call = {
        .command = command,
        .output = output,
        .operands = arguments->operands,
        .arguments = arguments,
        .session = session,
    };
    bool limited = output_is_text(output) || command->limit_every_format;
    call.limit = option_number(&call, "limit", limited ? command->default_limit : 0);
    enum exit_status status = command->run(&call);
    if (status == EXIT_USAGE && session->operand_unread)
        status = EXIT_FAILED;
    return status == EXIT_FAILED && session->bad_options ? EXIT_USAGE : status;
}

bool option_given(const struct call *call, const char *name)
{
    return arguments_find(call->arguments, name);
}

const char *option_text(const struct call *call, const char *name)
{
    const struct given_option *given = arguments_find(call->arguments, name);
    return given ? given->text : NULL;
}

size_t option_texts(const struct call *call, const char *name, const char *texts[MAX_REPEATS])
{
    size_t count = 0;
    for (size_t i = 0; i < call->arguments->given_count; i++)
        if (strcmp(call->arguments->given[i].spec->name, name) == 0)
            texts[count++] = call->arguments->given[i].text;
    return count;
}

uint64_t option_number(const struct call *call, const char *name, uint64_t otherwise)
{
    const struct given_option *given = arguments_find(call->arguments, name);
    return given ? given->number : otherwise;
}

/* A dump is identified by its operand's address, which an inner command shares with its caller. */
static struct open_dump *dump_of(struct call *call, unsigned operand)
{
    struct session *session = call->session;
    const char *path = session->last_path = call->operands[operand];
    assert(path);
    for (size_t i = 0; i < session->dump_count; i++)
        if (session->dumps[i].path == path)
            return &session->dumps[i];
    session->dumps[session->dump_count].path = path;
    return &session->dumps[session->dump_count++];
}

static void report_open_error(struct call *call, enum activity activity, const char *path,
                              const struct hprof_error *error)
{
    const char *advice = advice_for_error(error, activity, path);
    if (call->session->options.mapping && strstr(error->message, "mapping file "))
        fail("%s", error->message);
    else if (strstr(error->message, path))
        fail("%s%s", error->message, advice);
    else
        fail("%s: %s%s", path, error->message, advice);
    call->session->bad_options = error->status == HPROF_ERROR_MISUSE;
}

static bool open_file(struct open_dump *dump, const char *path, enum activity activity,
                      const struct hprof_heap_options *options, struct hprof_error *error)
{
    *error = (struct hprof_error){0};
    if (activity == OPENING_HEAP) {
        dump->heap = hprof_heap_open(path, options, error);
        return dump->heap;
    }
    struct hprof_reader_options reader_options = {
        .size = sizeof reader_options,
        .scratch_dir = options->index_dir,
        .threads = options->threads,
        .progress = progress_show,
    };
    dump->reader = hprof_reader_open(path, &reader_options, error);
    return dump->reader;
}

/*
 * Without /proc, a reader can reach a file that has no name only as the standard input. A heap is
 * never opened this way, because another thread of the browser reads keys from there meanwhile.
 */
static bool open_reader_on_copy(struct open_dump *dump, int fd,
                                const struct hprof_heap_options *options, struct hprof_error *error)
{
    int input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (input < 0 && errno != EBADF) {
        *error = (struct hprof_error){.status = HPROF_ERROR_SYSTEM, .system_error = errno};
        snprintf(error->message, sizeof error->message, "%s", strerror(errno));
        return false;
    }
    dup2(fd, STDIN_FILENO);
    bool opened = open_file(dump, "-", OPENING_READER, options, error);
    if (input < 0) {
        close(STDIN_FILENO);
        return opened;
    }
    dup2(input, STDIN_FILENO);
    close(input);
    return opened;
}

/* The library refuses an archive at its first byte, and cannot open a path that leads into one. */
static bool may_be_archive(const struct hprof_error *error)
{
    return error->system_error == ENOTDIR ||
           (error->status == HPROF_ERROR_UNSUPPORTED && error->offset == 0);
}

/*
 * The dump gets an index only if the path names the archive itself, as it was before the unpacking.
 * Only unpacking finds the damage in an archive, so a damaged one is unpacked each time.
 */
static bool can_index_archive(const struct open_dump *dump, const struct stat *before)
{
    struct stat now;
    if (!strcmp(dump->path, "-") || dump->archive_damage.length || stat(dump->path, &now))
        return false;
    return now.st_ino == before->st_ino && now.st_ctim.tv_sec == before->st_ctim.tv_sec &&
           now.st_ctim.tv_nsec == before->st_ctim.tv_nsec;
}

static void open_dump(struct call *call, struct open_dump *dump, enum activity activity)
{
    struct hprof_heap_options options = call->session->options;
    struct hprof_error error;
    if (open_file(dump, dump->path, activity, &options, &error))
        return;
    struct stat archive = {0};
    stat(dump->path, &archive);
    int fd = -1;
    enum archive_result result = ARCHIVE_NOT_READ;
    if (may_be_archive(&error))
        result = archive_extract_dump(dump->path, options.index_dir, &fd, &dump->archive_damage);
    if (result == ARCHIVE_NOT_READ)
        report_open_error(call, activity, dump->path, &error);
    if (result != ARCHIVE_EXTRACTED)
        return;
    error = (struct hprof_error){0};
    const char *indexed = can_index_archive(dump, &archive) ? dump->path : NULL;
    if (activity == OPENING_HEAP)
        dump->heap = hprof_heap_open_unpacked(fd, indexed, &options, &error);
    else
        open_reader_on_copy(dump, fd, &options, &error);
    if (!dump->heap && !dump->reader)
        report_open_error(call, activity, dump->path, &error);
    close(fd);
}

struct hprof_heap *call_heap(struct call *call, unsigned operand)
{
    struct open_dump *dump = dump_of(call, operand);
    if (!dump->heap)
        open_dump(call, dump, OPENING_HEAP);
    return dump->heap;
}

void call_close_heap(struct call *call, unsigned operand)
{
    session_close_dump(call->session, dump_of(call, operand));
}

unsigned call_operand_count(const struct call *call)
{
    unsigned count = 0;
    while (call->operands[count])
        count++;
    return count;
}

/* Accepts only an object that is in the dump. */
static bool id_of_value(const char *text, const struct hprof_datum *value, uint64_t *id)
{
    if (value->type != HPROF_TYPE_OBJECT) {
        fail("%s is a primitive %s, not an object; leave out the last step", text,
             hprof_type_name(value->type));
        return false;
    }
    *id = value->as.object.id;
    if (!*id)
        fail("%s is null", text);
    return *id;
}

bool call_id(struct call *call, unsigned operand, uint64_t *id)
{
    const char *text = call->operands[operand];
    /* A word such as Feed is both a hexadecimal number and a class name. */
    bool is_number = parse_id(text, id);
    if (is_number && !isalpha((unsigned char)*text))
        return true;
    struct hprof_heap *heap = call_heap(call, 0);
    if (!heap) {
        call->session->operand_unread = true;
        return false;
    }
    struct hprof_datum value;
    struct hprof_error error = {0};
    enum hprof_status status = hprof_heap_resolve(heap, text, &value, &error);
    if (!status)
        return id_of_value(text, &value, id);
    if (is_number && status == HPROF_ERROR_NOT_FOUND)
        return true;
    call->session->operand_unread = status != HPROF_ERROR_NOT_FOUND && status != HPROF_ERROR_MISUSE;
    fail("%s", error.message);
    return false;
}

const struct hprof_reader *call_reader(struct call *call, unsigned operand)
{
    struct open_dump *dump = dump_of(call, operand);
    if (dump->heap)
        return hprof_heap_reader(dump->heap);
    if (!dump->reader)
        open_dump(call, dump, OPENING_READER);
    return dump->reader;
}

const struct hprof_heap_options *call_heap_options(const struct call *call)
{
    return &call->session->options;
}

struct hprof_query call_query(const struct call *call)
{
    return (struct hprof_query){
        .size = sizeof(struct hprof_query),
        .class_glob = option_text(call, "class"),
        .limit = call->limit,
    };
}

enum exit_status call_check(const struct hprof_heap *heap, enum hprof_status status)
{
    if (status == HPROF_OK)
        return EXIT_DONE;
    const struct hprof_error *error = hprof_heap_error(heap);
    return fail("%s%s", error->message, advice_for_error(error, QUERYING_HEAP, NULL));
}

static void add_word(struct buffer *line, const char *word)
{
    buffer_put(line, ' ');
    escape_shell(line, word);
}

static void repeat_options(struct buffer *line, const struct arguments *arguments, bool is_portable)
{
    for (const struct shared_option *option = shared_options; option->spec.name; option++) {
        const struct given_option *given = arguments_find(arguments, option->spec.name);
        bool is_needed = is_portable ? option->effect == AFFECTS_ANSWERS : option->effect;
        if (!is_needed || !given || given->spec != &option->spec)
            continue;
        buffer_printf(line, " --%s", option->spec.name);
        if (given->text)
            add_word(line, is_portable ? file_name(given->text) : given->text);
    }
}

void call_add_portable_options(const struct call *call, struct buffer *line)
{
    repeat_options(line, call->session->arguments, true);
}

void call_hint(struct call *call, const char *purpose, const char *command, ...)
{
    if (!output_is_text(call->output))
        return;
    struct session *session = call->session;
    struct buffer *line = &session->hint_command;
    const char *path = session->last_path ? session->last_path : call->operands[0];
    session->hint_purpose.length = line->length = 0;
    buffer_puts(&session->hint_purpose, purpose);
    buffer_printf(line, "%s %s %s", session->tool->name, command,
                  path[0] == '-' && path[1] ? "./" : "");
    escape_shell(line, path);

    va_list words;
    va_start(words, command);
    for (const char *word; (word = va_arg(words, const char *));)
        add_word(line, word);
    va_end(words);
    repeat_options(line, session->arguments, false);
}

void call_hint_again(struct call *call, const char *purpose, const char *const *words)
{
    if (!output_is_text(call->output))
        return;
    struct session *session = call->session;
    struct buffer *line = &session->hint_command;
    session->hint_purpose.length = line->length = 0;
    buffer_puts(&session->hint_purpose, purpose);
    buffer_printf(line, "%s %s", session->tool->name, call->command->name);
    for (const char *const *path = call->operands; *path; path++) {
        buffer_puts(line, (*path)[0] == '-' && (*path)[1] ? " ./" : " ");
        escape_shell(line, *path);
    }
    for (; *words; words++)
        add_word(line, *words);
    repeat_options(line, session->arguments, false);
}

enum exit_status call_command(struct call *call, const struct command *command,
                              const char *const *words)
{
    /* The dump's path replaces FILE after parsing, so that it cannot be taken for an option. */
    const char *argv[MAX_WORDS + 1] = {command->name, "FILE"};
    int argc = 2;
    for (; *words; words++) {
        assert(argc < MAX_WORDS);
        argv[argc++] = *words;
    }

    struct arguments arguments;
    if (arguments_parse_for(&arguments, command, argc, (char **)argv))
        return EXIT_USAGE;
    arguments.operands[0] = call->operands[0];
    return call_run(call->session, &arguments, call->output);
}

struct cell cell_class_of(struct call *call, const struct hprof_object *object)
{
    if (!object->as_class || !output_is_text(call->output))
        return cell_text(object->cls->name);
    struct buffer *label = &call->session->class_label;
    label->length = 0;
    buffer_printf(label, "class %s", object->as_class->name);
    return cell_text(buffer_text(label));
}
