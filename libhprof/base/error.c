#include "base/error.h"

#include "base/host.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void hp_error_set(struct hprof_error *error, enum hprof_status status, uint64_t offset,
                  const char *format, ...)
{
    int cause = status == HPROF_ERROR_SYSTEM ? errno : 0;
    if (!error || error->status != HPROF_OK)
        return;
    *error = (struct hprof_error){.status = status, .system_error = cause, .offset = offset};

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    if (cause) {
        const char *text = hp_errno_text(cause);
        size_t used = strlen(error->message);
        snprintf(error->message + used, sizeof error->message - used, ": %s",
                 text ? text : "unknown error");
    }
}
