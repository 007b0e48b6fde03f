/* Temporary files. They have no name, so they disappear however the process ends. */
#ifndef HP_BASE_SCRATCH_H
#define HP_BASE_SCRATCH_H

#include "base/error.h"

/* Returns `dir`, or else $TMPDIR, or else /var/tmp. It avoids /tmp, which is often in memory. */
const char *hp_scratch_dir(const char *dir);
/* Opens a file in hp_scratch_dir(dir), creating the folder if needed. Returns -1 on failure. */
int hp_scratch_open(const char *dir, struct hprof_error *error);
/*
 * Opens a file that linkat() can give a name later. It returns -1, with EOPNOTSUPP in errno, where
 * the file system has no such files, as on NFS.
 */
int hp_scratch_open_linkable(const char *dir);
/* Writes all of `data`. On failure errno has the cause. */
bool hp_write_at(int fd, const void *data, uint64_t length, uint64_t offset);

#endif
