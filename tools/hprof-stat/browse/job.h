/*
 * A job runs one request on a thread of its own, so that the screen answers keys meanwhile. There
 * is at most one job, and until it has been finished, no other thread may use the call's session.
 */
#ifndef TOOLS_HPROF_STAT_BROWSE_JOB_H
#define TOOLS_HPROF_STAT_BROWSE_JOB_H

#include "hprof-stat/browse/request.h"

enum dump_state {
    DUMP_NOT_OPEN,
    DUMP_WHOLE,
    DUMP_DAMAGED,
};

/* Copies the request. The first job also opens the dump. */
void job_start(struct call *call, const struct request *request);
/* Returns what the job works on, or NULL if there is no job or it has been cancelled. */
const struct request *job_request(void);
/* Returns whether the job has ended within that time, or there is none. */
bool job_wait(int milliseconds);
/* Replaces `text` with a description of the job's progress. */
void job_describe(struct buffer *text);
/* Asks the job to stop, and returns at once. */
void job_cancel(void);
/*
 * Waits for the job, if there is one, and returns its answer, or NULL if it has failed or been
 * cancelled. Unless `message` is NULL, it receives the last thing that the command has reported.
 */
struct answer *job_finish(struct buffer *message);

enum dump_state job_dump_state(void);

#endif
