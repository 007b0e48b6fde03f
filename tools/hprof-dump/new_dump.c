#include "hprof-dump/new_dump.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "common/advice.h"
#include "common/message.h"

struct hprof_rewrite_options new_dump_options(const struct call *call)
{
    const char *suffix = strrchr(option_text(call, "output"), '.');
    return (struct hprof_rewrite_options){
        .size = sizeof(struct hprof_rewrite_options),
        .producer = "hprof-dump",
        .classic_sizes = option_number(call, "sizes", 0) == 1,
        .redact = option_given(call, "redact"),
        .gzip_level = (int)option_number(call, "gzip", suffix && !strcasecmp(suffix, ".gz")),
    };
}

bool new_dump_open(const struct call *call, const char *path, struct output_file *output)
{
    if (!output_file_open(output, path, option_given(call, "force")))
        return false;
    if (!isatty(output->fd))
        return true;
    output_file_discard(output);
    return report_failure(
        "a dump is binary and would garble this terminal; redirect it, or name a file");
}

static bool explain_failure(const struct hprof_error *error, const struct output_file *output)
{
    const char *name = strcmp(output->path, "-") ? output->path : "the output";
    if (error->status == HPROF_ERROR_CANCELLED)
        return report_failure("interrupted");
    if (error->status != HPROF_ERROR_SYSTEM)
        return report_failure("cannot write %s: %s%s", name, error->message,
                              advice_for_error(error, QUERYING_HEAP, NULL));
    /* A reader that has closed its pipe wants no more output, so that needs no message. */
    if (error->system_error == EPIPE)
        return false;
    return report_failure("cannot write %s: %s", name, strerror(error->system_error));
}

bool new_dump_write(struct hprof_heap *heap, const struct hprof_rewrite_options *options,
                    struct output_file *output)
{
    if (hprof_rewrite_fd(heap, output->fd, options) != HPROF_OK)
        return explain_failure(hprof_heap_error(heap), output);
    return output_file_publish(output);
}
