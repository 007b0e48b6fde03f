#include "common/progress.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/system.h"

#define QUIET_SECONDS 1.0
#define REDRAW_SECONDS 0.1
#define ESTIMATE_AFTER_SECONDS 0.3
#define MINUTES_FROM_SECONDS 100 /* A longer estimate is shown in minutes. */
#define ERASE_LINE "\r\033[K"

static struct {
    const char *phase;
    double phase_start, next_draw;
    uint64_t done_at_start;
    bool (*redirected)(const char *line);
} state;
static atomic_bool visible, cancelled;

static void describe(char *line, size_t capacity, double elapsed, uint64_t done, uint64_t total)
{
    if (!total || done > total) {
        snprintf(line, capacity, "%s (%.0f s)", state.phase, elapsed);
        return;
    }
    char estimate[48] = "";
    if (elapsed >= ESTIMATE_AFTER_SECONDS && done > state.done_at_start) {
        double left = elapsed * (double)(total - done) / (double)(done - state.done_at_start);
        bool minutes = left >= MINUTES_FROM_SECONDS;
        snprintf(estimate, sizeof estimate, ", %.0f %s left", minutes ? left / 60 : left + 0.5,
                 minutes ? "min" : "s");
    }
    snprintf(line, capacity, "%s: %.0f%%%s", state.phase, 100 * (double)done / (double)total,
             estimate);
}

bool progress_show(void *unused, const char *phase, uint64_t done, uint64_t total)
{
    (void)unused;
    if (cancelled)
        return false;
    double time = seconds_now();
    if (!state.phase)
        state.next_draw = time + QUIET_SECONDS;
    if (phase != state.phase || done < state.done_at_start) {
        state.phase = phase;
        state.phase_start = time;
        state.done_at_start = done;
    }
    if (state.redirected) {
        char text[160];
        describe(text, sizeof text, time - state.phase_start, done, total);
        return state.redirected(text);
    }
    if (time < state.next_draw)
        return true;
    state.next_draw = time + REDRAW_SECONDS;
    if (!terminal_is_capable(STDERR_FILENO))
        return true;

    char line[160] = ERASE_LINE;
    size_t start = strlen(line), room = terminal_width(STDERR_FILENO);
    describe(line + start, room < sizeof line - start ? room : sizeof line - start,
             time - state.phase_start, done, total);
    visible = true;
    write_fully(STDERR_FILENO, line, strlen(line));
    return true;
}

void progress_set_cancelled(bool value)
{
    cancelled = value;
}

void progress_redirect(bool (*show)(const char *line))
{
    state.redirected = show;
    state.phase = NULL;
}

void progress_clear(void)
{
    if (atomic_exchange(&visible, false))
        write_fully(STDERR_FILENO, ERASE_LINE, strlen(ERASE_LINE));
}
