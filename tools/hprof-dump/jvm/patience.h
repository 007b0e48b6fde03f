/*
 * Bounds the waits of a capture by a time limit, and holds back the signals that would end us
 * while we have files in the target. A held signal makes the next wait fail, so that the ordinary
 * path of failure tidies up; then it takes effect.
 */
#ifndef HPROF_DUMP_JVM_PATIENCE_H
#define HPROF_DUMP_JVM_PATIENCE_H

#include <signal.h>
#include <stdbool.h>

struct patience {
    double limit, deadline; /* seconds */
    sigset_t held, former_mask;
};

/* Seconds on a clock that never steps. */
double seconds_now(void);

void patience_begin(struct patience *patience, double limit);
void patience_end(const struct patience *patience);
bool patience_interrupted(const struct patience *patience);
/*
 * Waits a moment, or less if `fd` (-1 for none) becomes readable. Complains and returns false once
 * time is up or a signal came. `awaited` completes "waiting for".
 */
bool patience_wait(const struct patience *patience, int fd, const char *awaited);

#endif
