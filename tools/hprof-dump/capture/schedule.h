/* When the dumps of a series are taken, and what they are called. One dump is a series of one. */
#ifndef HPROF_DUMP_CAPTURE_SCHEDULE_H
#define HPROF_DUMP_CAPTURE_SCHEDULE_H

#include "common/call.h"

struct schedule {
    const char *output; /* This is the value of -o. */
    unsigned count;
    double interval; /* So many seconds lie between the starts of two dumps. */
};

/* Reads the options, and refuses a series if one of its files exists. It prints any error. */
enum exit_status schedule_read(const struct call *call, struct schedule *schedule);
/* Returns the path of a dump, counted from 1, which is valid until `name` changes. */
const char *schedule_path(const struct schedule *schedule, unsigned number, struct buffer *name);
/* Sleeps until an interval has passed since `start`, a time from seconds_now(). */
void schedule_wait(const struct schedule *schedule, double start);
/* Says how many dumps of a series were taken, and how to compare them. */
void schedule_report(const struct schedule *schedule, unsigned taken);

#endif
