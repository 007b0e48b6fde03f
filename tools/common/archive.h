/*
 * Finds the dump in an archive, and copies it to a temporary file that has no name. Members are
 * recognized by their contents. A path that continues past the archive, as in logs.zip/b.hprof,
 * chooses among several dumps.
 */
#ifndef TOOLS_COMMON_ARCHIVE_H
#define TOOLS_COMMON_ARCHIVE_H

#include "common/buffer.h"

enum archive_result {
    ARCHIVE_NOT_READ, /* The path leads to no archive that we can read. No error was printed. */
    ARCHIVE_REFUSED,  /* An error has been printed. */
    ARCHIVE_EXTRACTED,
};

/*
 * On success the caller closes `*fd`, and `damage` has a warning if the layers around the dump are
 * damaged. `folder` is NULL for the default folder of temporary files.
 */
enum archive_result archive_extract_dump(const char *path, const char *folder, int *fd,
                                         struct buffer *damage);

#endif
