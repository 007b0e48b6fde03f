#include "hprof-dump/jvm/deadline.h"

#include <poll.h>

#include "common/message.h"

#define POLL_INTERVAL_MS 20

static const int stop_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};

void deadline_begin(struct deadline *deadline, double limit)
{
    deadline->limit = limit;
    deadline->expires_at = seconds_now() + limit;
    sigemptyset(&deadline->blocked);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        /* Once blocked, even a signal that nohup ignores would show as pending. */
        struct sigaction action;
        if (sigaction(stop_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&deadline->blocked, stop_signals[i]);
    }
    sigprocmask(SIG_BLOCK, &deadline->blocked, &deadline->previous_mask);
}

void deadline_end(const struct deadline *deadline)
{
    sigprocmask(SIG_SETMASK, &deadline->previous_mask, NULL);
}

bool deadline_signal_pending(const struct deadline *deadline)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        if (sigismember(&pending, stop_signals[i]) &&
            sigismember(&deadline->blocked, stop_signals[i]))
            return true;
    return false;
}

bool deadline_wait(const struct deadline *deadline, int fd, const char *awaited)
{
    if (deadline_signal_pending(deadline))
        return report_failure("interrupted while waiting for %s", awaited);
    if (seconds_now() > deadline->expires_at)
        return report_failure("gave up waiting for %s after %.0f s; --timeout raises the limit",
                              awaited, deadline->limit);
    poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, POLL_INTERVAL_MS);
    return true;
}
