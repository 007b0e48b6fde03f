/*
 * Removes temporary files when the process ends without returning from its command, which happens
 * on a signal and when memory runs out. Code that creates such a file registers a cleanup action
 * for as long as the file exists. Only the main thread may register and unregister actions.
 */
#ifndef TOOLS_COMMON_CLEANUP_H
#define TOOLS_COMMON_CLEANUP_H

/* The owner provides the storage, which must stay in place while it is registered. */
struct cleanup {
    void (*run)(void *context);
    void *context;
    struct cleanup *_Atomic next;
};

/* `run` may be called from a signal handler or with no memory left, so it must not allocate. */
void cleanup_register(struct cleanup *cleanup, void (*run)(void *context), void *context);
/* Forgets an action without running it. Does nothing if the action is not registered. */
void cleanup_unregister(struct cleanup *cleanup);

/* Runs the actions, newest first, prints the message without allocating, and exits with 1. */
_Noreturn void cleanup_and_exit(const char *message);

/*
 * Turns a closed pipe and a file size limit into errors of write(), and SIGBUS into a message and
 * exit status 1. A request to stop runs the actions, and then ends the process by that signal.
 */
void handle_signals(void);

#endif
