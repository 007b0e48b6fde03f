#include "common/system.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/message.h"

#define DEFAULT_WIDTH 80

static const char *_Atomic doomed_path;

size_t terminal_width(int fd)
{
    struct winsize window;
    if (ioctl(fd, TIOCGWINSZ, &window))
        return 0;
    return window.ws_col ? window.ws_col : DEFAULT_WIDTH;
}

bool terminal_is_capable(int fd)
{
    const char *name = getenv("TERM");
    return isatty(fd) && !(name && strcmp(name, "dumb") == 0);
}

bool write_fully(int fd, const void *bytes, size_t length)
{
    for (const char *next = bytes; length;) {
        ssize_t written = write(fd, next, length);
        if (written >= 0) {
            next += written;
            length -= written;
        } else if (errno == EAGAIN) { /* another program made the pipe non-blocking */
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

static void tidy_up(void)
{
    const char *path = atomic_exchange(&doomed_path, NULL);
    if (path)
        unlink(path);
    progress_clear();
}

static void on_stop(int number)
{
    tidy_up();
    raise(number); /* the handler is reset, so the shell sees the signal */
}

static void on_bus_error(int number)
{
    static const char message[] = ": a file shrank or became unreadable while in use; "
                                  "if the dump is still being written or copied, wait for it\n";
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    (void)number;
    while (atomic_flag_test_and_set(&reported)) /* every worker may fault at once */
        pause();
    tidy_up();
    write_fully(STDERR_FILENO, program_invocation_short_name,
                strlen(program_invocation_short_name));
    write_fully(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_FAILED);
}

void handle_signals(void)
{
    static const int stops[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        struct sigaction action = {.sa_handler = on_stop, .sa_flags = SA_RESETHAND}, old;
        if (sigaction(stops[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) /* as by nohup */
            sigaction(stops[i], &action, NULL);
    }
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_bus_error}, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    atexit(tidy_up);
}

void remove_at_end(const char *path)
{
    doomed_path = path;
}
