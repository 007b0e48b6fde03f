#include "hprof-dump/capture/schedule.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "common/escape.h"
#include "common/system.h"

#define MAX_INTERVAL_SECONDS (365 * 86400.0)
#define NANOSECONDS_PER_SECOND 1e9

static bool parse_interval(const char *text, double *seconds)
{
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
    char *end;
    double number = strtod(text, &end);
    /* strtod() also accepts signs, exponents and "inf", which an interval may not have. */
    if (end == text || end != text + strspn(text, "0123456789."))
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        *seconds = number * units[i].seconds;
        if (!strcmp(end, units[i].suffix))
            return *seconds <= MAX_INTERVAL_SECONDS;
    }
    return false;
}

/* A series takes hours, so a name that is taken must be found before the first dump. */
static enum exit_status check_names(const struct schedule *schedule)
{
    enum exit_status status = EXIT_DONE;
    struct buffer name = {0};
    struct stat file;
    for (unsigned number = 1; !status && number <= schedule->count; number++)
        if (lstat(schedule_path(schedule, number, &name), &file) == 0)
            status = fail("%s exists; name another series, or replace it with --force",
                          buffer_text(&name));
    buffer_free(&name);
    return status;
}

enum exit_status schedule_read(const struct call *call, struct schedule *schedule)
{
    const char *interval = option_text(call, "interval");
    *schedule = (struct schedule){.output = option_text(call, "output"),
                                  .count = (unsigned)option_number(call, "count", 1)};
    if (interval && !parse_interval(interval, &schedule->interval))
        return fail_usage("--interval takes a time such as 90s, 10m or 2h, not '%s'", interval);
    if (interval && !option_given(call, "count"))
        return fail_usage("--interval needs --count");
    if (schedule->count == 1)
        return EXIT_DONE;
    if (!interval)
        return fail_usage("--count needs --interval, such as --interval 10m");
    if (!strcmp(schedule->output, "-"))
        return fail_usage("a series needs files, so it cannot go to standard output");
    return option_given(call, "force") ? EXIT_DONE : check_names(schedule);
}

/* The numbers have one width, so that a shell lists the files in the order of time. */
const char *schedule_path(const struct schedule *schedule, unsigned number, struct buffer *name)
{
    const char *path = schedule->output;
    if (schedule->count == 1)
        return path;
    const char *slash = strrchr(path, '/');
    const char *file = slash ? slash + 1 : path;
    const char *suffix = strstr(file, ".hprof");
    if (!suffix)
        suffix = strrchr(file, '.');
    if (!suffix)
        suffix = strchr(file, '\0');
    int width = snprintf(NULL, 0, "%u", schedule->count);
    name->length = 0;
    buffer_printf(name, "%.*s-%0*u%s", (int)(suffix - path), path, width, number, suffix);
    return buffer_text(name);
}

void schedule_wait(const struct schedule *schedule, double start)
{
    double left = start + schedule->interval - seconds_now();
    if (left >= 1)
        inform("the next dump follows in %.0f s", left);
    while (left > 0) {
        time_t whole = (time_t)left;
        long rest = (long)((left - (double)whole) * NANOSECONDS_PER_SECOND);
        nanosleep(&(struct timespec){.tv_sec = whole, .tv_nsec = rest}, NULL);
        left = start + schedule->interval - seconds_now();
    }
}

void schedule_report(const struct schedule *schedule, unsigned taken)
{
    if (taken && taken < schedule->count)
        inform("the series stopped after %u of %u dumps; what was written is complete and is kept",
               taken, schedule->count);
    if (taken < 2)
        return;
    struct buffer name = {0}, paths = {0};
    for (unsigned number = 1; number <= taken; number++) {
        buffer_put(&paths, ' ');
        escape_shell(&paths, schedule_path(schedule, number, &name));
    }
    inform("to see what grows, run: hprof-stat diff --by owner%s", buffer_text(&paths));
    buffer_free(&name);
    buffer_free(&paths);
}
