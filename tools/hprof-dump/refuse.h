/* fail(), for the functions that answer true or false. */
#ifndef HPROF_DUMP_REFUSE_H
#define HPROF_DUMP_REFUSE_H

#include "common/message.h"

static inline bool refused(enum exit_status status)
{
    (void)status;
    return false;
}

#define refuse(...) refused(fail(__VA_ARGS__))

#endif
