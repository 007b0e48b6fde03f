/* The exit statuses that both tools document. */
#ifndef TOOLS_COMMON_EXIT_STATUS_H
#define TOOLS_COMMON_EXIT_STATUS_H

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_DAMAGED = 3,
    EXIT_OVER_BUDGET = 4,
};

#endif
