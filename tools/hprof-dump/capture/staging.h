/*
 * A capture has three steps. It reads the JVM's metrics (metrics.h), has the JVM write a raw dump
 * into a staging directory, and rewrites that dump with exact sizes (instance_sizes.h).
 *
 * This module owns the staging directory. The directory is private, and must lie in the JVM's own
 * file system. It must also have enough room, because a full disk would harm the JVM, as would a
 * tmpfs that counts against its memory limit.
 */
#ifndef HPROF_DUMP_CAPTURE_STAGING_H
#define HPROF_DUMP_CAPTURE_STAGING_H

#include <limits.h>

#include "common/cleanup.h"
#include "hprof-dump/jvm/attach.h"

#define RAW_NAME "raw.hprof"
#define PART_NAME_FORMAT RAW_NAME ".p%u"
#define MAX_PARTS 1024 /* The JVM writes one part for each of its dumping threads. */

/* A size of 0 turns off the check for that file. */
struct staging_needs {
    const char *directory; /* The user's choice as the JVM sees it, or NULL. */
    const char *output;    /* The path of the finished dump. */
    int output_fd;         /* -1 if the output is a stream. */
    uint64_t raw_bytes;    /* The expected size of the raw dump. */
    uint64_t part_bytes;   /* The extra space needed while the JVM joins the dump's parts. */
    uint64_t output_bytes; /* The expected size of the finished dump. */
    uint64_t memory_bytes; /* The memory that the JVM's cgroup has left, or HPROF_ABSENT. */
};

struct staging {
    const struct process *process; /* NULL until the directory exists. */
    int parent, directory;
    struct cleanup cleanup;
    char name[32];
    char path[ATTACH_ARGUMENT_LIMIT + 1];        /* The raw dump's path as the JVM sees it. */
    char outer_path[ATTACH_ARGUMENT_LIMIT + 64]; /* Its path as the user sees it. */
};

/*
 * Creates the directory, or prints an error and returns false. `staging` must not move afterwards.
 */
bool staging_create(struct staging *staging, const struct process *process,
                    const struct staging_needs *needs);
/* Opens the raw dump for reading, or returns -1. */
int staging_open_dump(const struct staging *staging);
/* Removes the directory unless `keep` is set. It is harmless on a zeroed or failed `staging`. */
void staging_close(struct staging *staging, bool keep);

#endif
