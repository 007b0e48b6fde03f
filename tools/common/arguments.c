/*
 * An option may come before the command that defines it, so the words are parsed twice. The first
 * pass accepts the options of all commands and only finds the command's name. The second pass
 * accepts that command's options.
 */
#include "common/arguments.h"

#include <assert.h>
#include <getopt.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "common/message.h"
#include "common/parse.h"
#include "common/shared_options.h"
#include "common/suggest.h"

/* getopt_long() returns this for an operand, because the letters begin with "-". */
#define OPERAND 1
/* The codes of long options begin above those of all letters. */
#define FIRST_LONG 256

struct parser {
    const struct option_spec *specs[MAX_OPTIONS];
    struct option longs[MAX_OPTIONS + 1];
    char letters[2 * MAX_OPTIONS + 3];
    size_t count;
    int argc;
    char **argv;
    bool options_ended;
};

enum word_kind {
    WORD_END,
    WORD_OPERAND,
    WORD_OPTION,
    WORD_LACKS_VALUE,
    WORD_BAD
};

struct word {
    enum word_kind kind;
    const struct option_spec *spec; /* NULL unless the word is a known option. */
    const char *text;               /* the operand or the value */
};

static void add_option(struct parser *parser, const struct option_spec *spec)
{
    for (size_t i = 0; i < parser->count; i++)
        if (strcmp(parser->specs[i]->name, spec->name) == 0)
            return;
    assert(parser->count < MAX_OPTIONS);
    bool has_value = spec->kind != OPTION_FLAG;
    parser->specs[parser->count] = spec;
    parser->longs[parser->count] =
        (struct option){spec->name, has_value, NULL, FIRST_LONG + (int)parser->count};
    parser->count++;
    if (spec->letter) {
        char *end = strchr(parser->letters, '\0');
        end[0] = spec->letter;
        end[1] = has_value ? ':' : '\0';
    }
}

static void parser_init(struct parser *parser, const struct command *const *commands, size_t count,
                        int argc, char **argv)
{
    *parser = (struct parser){.letters = "-:", .argc = argc, .argv = argv};
    for (size_t i = 0; i < count; i++) {
        const struct option_spec *spec = commands[i]->options;
        for (; spec && spec->name; spec++)
            add_option(parser, spec);
    }
    for (const struct shared_option *option = shared_options; option->spec.name; option++)
        add_option(parser, &option->spec);
    optind = opterr = 0;
}

static const struct option_spec *spec_of(const struct parser *parser, int code)
{
    if (code >= FIRST_LONG)
        return parser->specs[code - FIRST_LONG];
    for (size_t i = 0; code && i < parser->count; i++)
        if (parser->specs[i]->letter == code)
            return parser->specs[i];
    return NULL;
}

static struct word next_word(struct parser *parser)
{
    if (!parser->options_ended) {
        int position = optind ? optind : 1;
        int code = getopt_long(parser->argc, parser->argv, parser->letters, parser->longs, NULL);
        if (code == OPERAND)
            return (struct word){WORD_OPERAND, NULL, optarg};
        bool rejected = code == ':' || code == '?';
        const struct option_spec *spec = spec_of(parser, rejected ? optopt : code);
        if (spec && !rejected)
            return (struct word){WORD_OPTION, spec, optarg};
        if (code != -1)
            return (struct word){spec && code == ':' ? WORD_LACKS_VALUE : WORD_BAD, spec,
                                 parser->argv[optind - 1]};
        /* musl also stops before a lone "-", without moving on as it does for "--". */
        parser->options_ended = optind != position;
    }
    if (optind < parser->argc)
        return (struct word){WORD_OPERAND, NULL, parser->argv[optind++]};
    return (struct word){WORD_END, NULL, NULL};
}

static enum exit_status reject_option(const struct parser *parser, struct word word)
{
    if (word.kind == WORD_LACKS_VALUE)
        return fail_usage("--%s needs a value: %s", word.spec->name, word.spec->value);
    if (word.spec)
        return fail_usage("--%s takes no value", word.spec->name);
    if (optopt)
        return fail_usage("unknown option '-%c'", optopt);
    const char *name = word.text + strspn(word.text, "-");
    struct suggestion suggestion = {.typed = name, .length = strcspn(name, "=")};
    for (size_t i = 0; i < parser->count; i++)
        suggestion_consider(&suggestion, parser->specs[i]->name);
    if (suggestion.best)
        return fail_usage("unknown option '%s'; did you mean --%s?", word.text, suggestion.best);
    return fail_usage("unknown option '%s'", word.text);
}

static enum exit_status read_value(struct given_option *given)
{
    const struct option_spec *spec = given->spec;
    const char *text = given->text;
    if (spec->kind == OPTION_TEXT && !*text)
        return fail_usage("--%s needs a value: %s", spec->name, spec->value);
    if (spec->kind == OPTION_CHOICE && !parse_choice(text, spec->value, &given->number))
        return fail_usage("--%s takes %s, not '%s'", spec->name, spec->value, text);
    if (spec->kind == OPTION_COUNT && !parse_count(text, &given->number))
        return fail_usage("--%s takes a whole number, not '%s'", spec->name, text);
    if (spec->kind == OPTION_SIZE && !parse_size(text, &given->number))
        return fail_usage("--%s takes bytes, or a size such as 512M, not '%s'", spec->name, text);
    if (given->number < spec->min)
        return fail_usage("--%s takes at least %" PRIu64 ", not %s", spec->name, spec->min, text);
    if (spec->max && given->number > spec->max)
        return fail_usage("--%s takes at most %" PRIu64 ", not %s", spec->name, spec->max, text);
    return EXIT_DONE;
}

static enum exit_status take_option(struct arguments *arguments, struct word word)
{
    size_t slot = word.spec->repeats ? arguments->given_count : 0;
    if (word.spec->repeats && ++arguments->repeat_count > MAX_REPEATS)
        return fail_usage("--%s can be given at most %d times", word.spec->name, MAX_REPEATS);
    while (slot < arguments->given_count && arguments->given[slot].spec != word.spec)
        slot++;
    arguments->given_count += slot == arguments->given_count;
    arguments->given[slot] = (struct given_option){word.spec, word.text, 0};
    return read_value(&arguments->given[slot]);
}

const struct given_option *arguments_find(const struct arguments *arguments, const char *name)
{
    for (size_t i = 0; i < arguments->given_count; i++)
        if (strcmp(arguments->given[i].spec->name, name) == 0)
            return &arguments->given[i];
    return NULL;
}

static enum exit_status check_operands(const struct arguments *arguments)
{
    const char *name = arguments->command->operands;
    const char *const *operand = arguments->operands;
    for (; *name; name += strspn(name, " ")) {
        int length = (int)strcspn(name, " ");
        if (!*operand && *name != '[')
            return fail_usage("missing %.*s", length, name);
        if (memmem(name, (size_t)length, "...", strlen("...")))
            return EXIT_DONE;
        operand += *operand != NULL;
        name += length;
    }
    if (!*operand)
        return EXIT_DONE;
    return fail_usage("unexpected argument '%s'%s", *operand,
                      arguments->command->uses & USES_CLASS
                          ? "; to name classes, use --class and quote the pattern"
                          : "");
}

/*
 * A script may pass the same tuning options to every command, so an unused option is accepted. The
 * exceptions are --class and -o, because ignoring them would mislead the user.
 */
static enum exit_status check_shared_options(const struct arguments *arguments)
{
    const struct command *command = arguments->command;
    for (const struct shared_option *option = shared_options; option->spec.name; option++) {
        const struct given_option *given = arguments_find(arguments, option->spec.name);
        bool strict = option->group == USES_CLASS || option->spec.letter == 'o';
        if (strict && given && given->spec == &option->spec && !(command->uses & option->group))
            return fail_usage("%s takes no --%s", command->name, option->spec.name);
    }
    if (command->uses & USES_OUTPUT && !arguments_find(arguments, "output"))
        return fail_usage("missing -o OUT");
    return EXIT_DONE;
}

/* `name` is the word that named the command, and so is not an operand. */
static enum exit_status read_words(struct arguments *arguments, const char *name, int argc,
                                   char **argv)
{
    struct parser parser;
    size_t operands = 0;
    parser_init(&parser, &arguments->command, arguments->command != NULL, argc, argv);
    for (struct word word; (word = next_word(&parser)).kind != WORD_END;) {
        if (word.kind == WORD_OPERAND) {
            if (operands == MAX_OPERANDS)
                return fail_usage("at most %d files can be named", MAX_OPERANDS);
            if (word.text != name)
                arguments->operands[operands++] = word.text;
        } else if (word.kind != WORD_OPTION) {
            return reject_option(&parser, word);
        } else if (take_option(arguments, word)) {
            return EXIT_USAGE;
        }
    }
    if (!arguments->command)
        return fail_usage("missing COMMAND");
    return check_operands(arguments) ? EXIT_USAGE : check_shared_options(arguments);
}

enum exit_status arguments_parse_for(struct arguments *arguments, const struct command *command,
                                     int argc, char **argv)
{
    *arguments = (struct arguments){.command = command};
    return read_words(arguments, NULL, argc, argv);
}

static const struct command *command_named(const struct tool *tool, const char *name)
{
    for (size_t i = 0; name && i < tool->command_count; i++)
        if (strcasecmp(tool->commands[i]->name, name) == 0)
            return tool->commands[i];
    return NULL;
}

static enum exit_status reject_command(const struct tool *tool, const char *name)
{
    struct suggestion suggestion = {.typed = name, .length = strlen(name)};
    for (size_t i = 0; i < tool->command_count; i++)
        suggestion_consider(&suggestion, tool->commands[i]->name);
    if (suggestion.best)
        return fail_usage("unknown command '%s'; did you mean %s?", name, suggestion.best);
    return fail_usage("unknown command%s '%s'", tool->fallback ? " or file" : "", name);
}

static bool looks_like_file(const char *word)
{
    return strcmp(word, "-") == 0 || strpbrk(word, "./") || access(word, F_OK) == 0;
}

/* The two operands of which either may name the command. */
struct leading_operands {
    const char *first, *second;
};

/* The first pass finds the leading operands, --help and --version. */
static struct leading_operands scan_for_command(struct arguments *arguments,
                                                const struct tool *tool, int argc, char **argv)
{
    struct leading_operands leading = {0};
    struct parser parser;
    parser_init(&parser, tool->commands, tool->command_count, argc, argv);
    for (struct word word; (word = next_word(&parser)).kind != WORD_END;) {
        if (word.kind == WORD_OPTION) {
            arguments->help |= strcmp(word.spec->name, "help") == 0;
            arguments->version |= strcmp(word.spec->name, "version") == 0;
        }
        if (word.kind != WORD_OPERAND)
            continue;
        if (!leading.first && strcmp(word.text, "help") == 0)
            arguments->help = true;
        else if (!leading.first)
            leading.first = word.text;
        else if (!leading.second)
            leading.second = word.text;
    }
    return leading;
}

enum exit_status arguments_parse(struct arguments *arguments, const struct tool *tool, int argc,
                                 char **argv)
{

    *arguments = (struct arguments){0};
    struct leading_operands leading = scan_for_command(arguments, tool, argc, argv);

    /* "FILE COMMAND" means the same as "COMMAND FILE". */
    const char *name = command_named(tool, leading.first) ? leading.first : leading.second;
    arguments->command = command_named(tool, name);
    if (arguments->version)
        return EXIT_DONE;
    if (!arguments->command && leading.first && !(tool->fallback && looks_like_file(leading.first)))
        return reject_command(tool, leading.first);
    if (arguments->help)
        return EXIT_DONE;
    if (!arguments->command) {
        arguments->command = leading.first ? tool->fallback : NULL;
        name = NULL;
    }
    return read_words(arguments, name, argc, argv);
}
