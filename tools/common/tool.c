#include "common/tool.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

#include "common/call.h"
#include "common/cleanup.h"
#include "common/heap_options.h"
#include "common/help.h"
#include "common/host.h"
#include "common/render.h"
#include "common/session.h"
#include "common/system.h"

/* It is not a failure if the reader has seen enough and closes the pipe. */
static enum exit_status check_writes(const struct output *output, enum exit_status status)
{
    if (!output->error || output->error == EPIPE)
        return status;
    return fail("cannot write to standard output: %s", strerror(output->error));
}

static enum exit_status print_help_or_version(const struct tool *tool,
                                              const struct arguments *arguments)
{
    struct output output = output_to_stdout(&text_renderer, NULL);
    if (arguments->version)
        buffer_printf(&output.pending, "%s (libhprof) %s\n", tool->name, hprof_version());
    else if (arguments->command)
        help_for_command(&output.pending, tool, arguments->command);
    else
        help_for_tool(&output.pending, tool);
    output_flush(&output);
    output_free(&output);
    return check_writes(&output, EXIT_DONE);
}

static void warn_in_output(void *output, const char *text)
{
    output_text(output, LINE_WARNING, text);
}

static void warn_on_stderr(void *unused, const char *text)
{
    (void)unused;
    warning("%s", text);
}

static void add_hint(struct session *session, struct output *output)
{
    if (!session->hint_command.length)
        return;
    struct buffer line = {0};
    buffer_printf(&line, "Next, %s:", buffer_text(&session->hint_purpose));
    output_text(output, LINE_HINT, buffer_text(&line));
    output_line(output, "  %s", buffer_text(&session->hint_command));
    buffer_free(&line);
}

/* CSV and JSON describe tables, so a command that makes a file has no use for them. */
static const struct renderer *choose_renderer(const struct arguments *arguments)
{
    static const struct renderer *const renderers[] = {&text_renderer, &csv_renderer,
                                                       &json_renderer};
    const struct given_option *format = arguments_find(arguments, "format");
    return renderers[format && arguments->command->uses & USES_TABLES ? format->number : 0];
}

static enum exit_status run_command(const struct tool *tool, const struct arguments *arguments)
{
    struct session session = {.tool = tool, .arguments = arguments};
    if (heap_options_from_arguments(arguments, &session.options, &session.layout))
        return EXIT_USAGE;
    struct output output = output_to_stdout(choose_renderer(arguments), arguments->command->name);
    enum exit_status status = call_run(&session, arguments, &output);

    bool answered = status != EXIT_FAILED && status != EXIT_USAGE;
    if (session_warnings(&session, warn_in_output, &output) && status == EXIT_DONE)
        status = EXIT_DAMAGED;
    if (answered)
        add_hint(&session, &output);
    /* A failed command prints nothing. If it has already begun to, its document is completed. */
    if (answered || output.wrote)
        output_finish(&output);
    session_warnings(&session, warn_on_stderr, NULL);
    session_advise(&session);
    if (answered)
        session_save_indexes(&session);
    session_close(&session);
    output_free(&output);
    return check_writes(&output, status);
}

int tool_main(const struct tool *tool, int argc, char **argv)
{
    setlocale(LC_CTYPE, UTF8_LOCALE);
    program_name = tool->name;
    handle_signals();

    struct arguments arguments;
    enum exit_status status = arguments_parse(&arguments, tool, argc, argv);
    if (status == EXIT_DONE)
        status = (arguments.help || arguments.version ? print_help_or_version
                                                      : run_command)(tool, &arguments);
    progress_clear();
    if (status == EXIT_USAGE) {
        bool named = arguments.command && arguments.command != tool->fallback;
        fprintf(stderr, "Try '%s %s%s--help'.\n", tool->name, named ? arguments.command->name : "",
                named ? " " : "");
    }
    return status;
}
