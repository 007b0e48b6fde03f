/*
 * Limits the total time that a capture waits, and blocks the signals that would end the tool while
 * it has files in the JVM's file system. A blocked signal makes the next wait fail, so that the
 * ordinary error path removes those files. The signal is delivered by deadline_end().
 */
#ifndef HPROF_DUMP_JVM_DEADLINE_H
#define HPROF_DUMP_JVM_DEADLINE_H

#include <signal.h>
#include <stdbool.h>

#include "common/system.h"

struct deadline {
    double limit, expires_at; /* Both are in seconds. */
    sigset_t blocked, previous_mask;
};

void deadline_begin(struct deadline *deadline, double limit);
void deadline_end(const struct deadline *deadline);
bool deadline_signal_pending(const struct deadline *deadline);
/*
 * Waits for a short interval, or until `fd` becomes readable if it is not -1. Prints an error and
 * returns false once the deadline has passed or a signal is pending. `awaited` completes the phrase
 * "waiting for".
 */
bool deadline_wait(const struct deadline *deadline, int fd, const char *awaited);

#endif
