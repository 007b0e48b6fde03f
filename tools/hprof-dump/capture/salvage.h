/* Keeps what a JVM had written of its dump when it died, which may be the only evidence of why. */
#ifndef HPROF_DUMP_CAPTURE_SALVAGE_H
#define HPROF_DUMP_CAPTURE_SALVAGE_H

#include "hprof-dump/capture/staging.h"

/*
 * Joins the raw dump and its parts into the new file `path`, because a container's files end with
 * its JVM. An empty dump makes no file. Prints an error before it returns false.
 */
bool salvage_partial_dump(const struct staging *staging, const char *path, bool replace);

#endif
