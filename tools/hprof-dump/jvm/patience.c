#include "hprof-dump/jvm/patience.h"

#include <poll.h>
#include <time.h>

#include "hprof-dump/refuse.h"

#define MOMENT_MS 20

static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void patience_begin(struct patience *patience, double limit)
{
    patience->limit = limit;
    patience->deadline = seconds_now() + limit;
    sigemptyset(&patience->held);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        /* Once blocked, even a signal that nohup ignores would show as pending. */
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&patience->held, endings[i]);
    }
    sigprocmask(SIG_BLOCK, &patience->held, &patience->former_mask);
}

void patience_end(const struct patience *patience)
{
    sigprocmask(SIG_SETMASK, &patience->former_mask, NULL);
}

bool patience_interrupted(const struct patience *patience)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (sigismember(&pending, endings[i]) && sigismember(&patience->held, endings[i]))
            return true;
    return false;
}

bool patience_wait(const struct patience *patience, int fd, const char *awaited)
{
    if (patience_interrupted(patience))
        return refuse("interrupted while waiting for %s", awaited);
    if (seconds_now() > patience->deadline)
        return refuse("gave up waiting for %s after %.0f s; --timeout allows more", awaited,
                      patience->limit);
    poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, MOMENT_MS);
    return true;
}
