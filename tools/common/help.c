#include "common/help.h"

#include <ctype.h>
#include <inttypes.h>

#include "common/escape.h"
#include "common/shared_options.h"

#define WIDTH 80
#define COMMAND_TAB 24
#define OPTION_TAB 30

/* Adds `text` at column `tab`. It stays on the line that began at `start` if there is room. */
static void add_beside(struct buffer *out, size_t start, size_t tab, const char *text)
{
    size_t used = out->length - start;
    if (used + 2 > tab) {
        buffer_put(out, '\n');
        used = 0;
    }
    buffer_repeat(out, ' ', tab - used);
    text_wrap(out, text, tab, WIDTH);
}

static void add_option(struct buffer *out, const struct option_spec *spec)
{
    size_t start = out->length;
    if (spec->letter)
        buffer_printf(out, "  -%c, --%s", spec->letter, spec->name);
    else
        buffer_printf(out, "      --%s", spec->name);
    if (spec->kind != OPTION_FLAG)
        buffer_printf(out, " %s", spec->value);
    add_beside(out, start, OPTION_TAB, spec->help);
}

static bool has_own_option(const struct command *command, const char *name)
{
    for (const struct option_spec *spec = command->options; spec && spec->name; spec++)
        if (strcmp(spec->name, name) == 0)
            return true;
    return false;
}

/* A section without options has no title either. */
static void add_options(struct buffer *out, const struct command *command,
                        enum help_section section, const char *title)
{
    size_t before = out->length;
    buffer_printf(out, "\n%s:\n", title);
    size_t after_title = out->length;
    if (section == SECTION_OWN)
        for (const struct option_spec *spec = command->options; spec && spec->name; spec++)
            add_option(out, spec);
    for (const struct shared_option *option = shared_options; option->spec.name; option++) {
        bool is_used = !option->group || command->uses & option->group;
        if (is_used && option->section == section && !has_own_option(command, option->spec.name))
            add_option(out, &option->spec);
    }
    if (out->length == after_title)
        out->length = before;
}

static void add_examples(struct buffer *out, const struct tool *tool, const struct command *command)
{
    buffer_printf(out, "\nExamples:\n  %s %s\n", tool->name, command->example);
    if (command->second_example)
        buffer_printf(out, "  %s %s\n", tool->name, command->second_example);
}

static void add_paragraphs(struct buffer *out, const char *text)
{
    struct buffer line = {0};
    while (*text) {
        line.length = 0;
        buffer_add(&line, text, strcspn(text, "\n"));
        text_wrap(out, buffer_text(&line), 0, WIDTH);
        text += line.length + (text[line.length] == '\n');
    }
    buffer_free(&line);
}

static void add_sentence(struct buffer *out, const char *summary)
{
    struct buffer sentence = {0};
    buffer_printf(&sentence, "%c%s", toupper((unsigned char)*summary), summary + 1);
    if (!strchr(".?", summary[strlen(summary) - 1]))
        buffer_put(&sentence, '.');
    add_paragraphs(out, buffer_text(&sentence));
    buffer_free(&sentence);
}

void help_for_command(struct buffer *out, const struct tool *tool, const struct command *command)
{
    buffer_printf(out, "Usage: %s %s %s%s [OPTION]...\n", tool->name, command->name,
                  command->operands, command->uses & USES_OUTPUT ? " -o OUT" : "");
    add_sentence(out, command->summary);
    add_options(out, command, SECTION_OWN, "Options");
    add_examples(out, tool, command);
    if (command->details) {
        buffer_put(out, '\n');
        add_paragraphs(out, command->details);
    }
    add_options(out, command, SECTION_COMMON, "Common options");
    if (command->default_limit)
        buffer_printf(out, "\nWithout --limit, %s shows %" PRIu64 " rows.\n",
                      command->limit_every_format ? "every format" : "text",
                      command->default_limit);
    add_options(out, command, SECTION_LAYOUT, "Layout overrides, which few dumps need");
}

static void add_command(struct buffer *out, const char *name, const struct command *command)
{
    size_t start = out->length;
    buffer_printf(out, "  %s%s%s", name, *name ? " " : "", command->operands);
    add_beside(out, start, COMMAND_TAB, command->summary);
}

void help_for_tool(struct buffer *out, const struct tool *tool)
{
    const struct command *first = tool->fallback ? tool->fallback : tool->commands[0];
    buffer_printf(out, "Usage: %s %s ARGUMENT... [OPTION]...\n", tool->name,
                  tool->fallback ? "[COMMAND]" : "COMMAND");
    add_sentence(out, tool->summary);
    buffer_puts(out, "\nCommands:\n");
    if (tool->fallback)
        add_command(out, "", tool->fallback);
    for (size_t i = 0; i < tool->command_count; i++)
        add_command(out, tool->commands[i]->name, tool->commands[i]);
    add_examples(out, tool, first);
    buffer_printf(out,
                  "\n'%s COMMAND --help' lists a command's options, which may go anywhere.\n"
                  "Exit status: 0 done, 1 failed, 2 wrong usage, 3 answered from a damaged dump,\n"
                  "4 a budget was exceeded. 'man %s' shows the full manual.\n",
                  tool->name, tool->name);
}
