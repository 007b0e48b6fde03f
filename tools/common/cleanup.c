#include "common/cleanup.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "common/exit_status.h"
#include "common/macros.h"
#include "common/progress.h"
#include "common/system.h"

static struct cleanup *_Atomic newest;

void cleanup_register(struct cleanup *cleanup, void (*run)(void *context), void *context)
{
    cleanup->run = run;
    cleanup->context = context;
    cleanup->next = newest;
    newest = cleanup;
}

void cleanup_unregister(struct cleanup *cleanup)
{
    struct cleanup *_Atomic *link = &newest;
    for (struct cleanup *entry; (entry = *link); link = &entry->next) {
        if (entry == cleanup) {
            *link = entry->next;
            return;
        }
    }
}

static void run_actions(void)
{
    for (struct cleanup *entry = atomic_exchange(&newest, NULL); entry; entry = entry->next)
        entry->run(entry->context);
    progress_clear();
}

static void write_to_stderr(const char *text)
{
    write_fully(STDERR_FILENO, text, strlen(text));
}

void cleanup_and_exit(const char *message)
{
    /* Every worker thread may fault at once, and only the first one reports it. */
    static atomic_flag exiting = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&exiting))
        pause();
    run_actions();
    write_to_stderr(program_name);
    write_to_stderr(": ");
    write_to_stderr(message);
    write_to_stderr("\n");
    _exit(EXIT_FAILED);
}

static void on_stop(int number)
{
    run_actions();
    /* The handler has been reset, so the shell sees that this signal ended the process. */
    raise(number);
}

static void on_bus_error(int number)
{
    (void)number;
    cleanup_and_exit("a file shrank or became unreadable while in use; "
                     "if the dump is still being written or copied, wait for it");
}

void handle_signals(void)
{
    static const int stop_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        struct sigaction action = {.sa_handler = on_stop, .sa_flags = SA_RESETHAND}, old;
        /* A signal that is ignored, as under nohup, stays ignored. */
        if (sigaction(stop_signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(stop_signals[i], &action, NULL);
    }
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_bus_error}, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}
