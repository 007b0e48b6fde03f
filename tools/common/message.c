#include "common/message.h"

#include <errno.h>
#include <unistd.h>

#include "common/escape.h"
#include "common/progress.h"
#include "common/system.h"

static _Thread_local struct buffer *redirected;

void message_redirect(struct buffer *latest)
{
    redirected = latest;
}

__attribute__((format(printf, 2, 0))) static void
print_message(const char *label, const char *format, va_list arguments)
{
    if (redirected) {
        redirected->length = 0;
        buffer_vprintf(redirected, format, arguments);
        return;
    }
    int cause = errno;
    struct buffer raw = {0}, line = {0};
    buffer_printf(&raw, "%s: %s", program_name, label);
    buffer_vprintf(&raw, format, arguments);
    escape_terminal(&line, buffer_text(&raw));
    buffer_put(&line, '\n');
    progress_clear();
    write_fully(STDERR_FILENO, line.bytes, line.length);
    buffer_free(&raw);
    buffer_free(&line);
    errno = cause;
}

enum exit_status fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message("", format, arguments);
    va_end(arguments);
    return EXIT_FAILED;
}

enum exit_status fail_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message("", format, arguments);
    va_end(arguments);
    return EXIT_USAGE;
}

void warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message("warning: ", format, arguments);
    va_end(arguments);
}

void inform(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message("", format, arguments);
    va_end(arguments);
}
