#include "common/advice.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* While a dump is opened, a system error concerns either the dump itself or a temporary file. */
static bool concerns_dump(const struct hprof_error *error, const char *path)
{
    if (strcmp(path, "-") != 0 && access(path, R_OK))
        return true;
    /* These are the ways in which a readable file can still fail to be read or mapped. */
    int cause = error->system_error;
    return cause == EIO || cause == ENODEV || cause == ENXIO || cause == EBADF || cause == ENOMEM;
}

static const char *advice_for_system_error(const struct hprof_error *error, enum activity activity,
                                           const char *path)
{
    if (path && concerns_dump(error, path))
        return "";
    if (activity == OPENING_READER || activity == SAVING_INDEX)
        return " (--index-dir names another folder)";
    return " (--index-dir names another folder, and a higher --memory keeps more arrays in memory)";
}

const char *advice_for_error(const struct hprof_error *error, enum activity activity,
                             const char *path)
{
    if (error->status == HPROF_ERROR_SYSTEM)
        return advice_for_system_error(error, activity, path);
    if (error->status == HPROF_ERROR_MEMORY && activity != OPENING_READER)
        return " (--memory sets the budget)";
    /* The library refuses a file that is not a dump at its first byte. */
    if (error->status == HPROF_ERROR_UNSUPPORTED && path && error->offset == 0)
        return " (hprof-dump capture takes a new dump from a running JVM)";
    return "";
}

const char *advice_for_other_dumps(const struct hprof_heap *heap,
                                   const struct hprof_heap_options *options)
{
    if (options->dump || hprof_reader_info(hprof_heap_reader(heap))->dumps < 2)
        return NULL;
    return "--dump picks another of the file's dumps, counting from 1";
}

const char *advice_for_defects(void)
{
    return "To rewrite the dump, run: hprof-dump rewrite FILE -o NEW";
}
