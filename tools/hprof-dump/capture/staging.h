/*
 * The private directory into which the JVM writes its raw dump. It must lie in the JVM's own file
 * system and have room, since a full disk would harm the JVM, and so would a tmpfs that counts
 * against its memory limit.
 */
#ifndef HPROF_DUMP_CAPTURE_STAGING_H
#define HPROF_DUMP_CAPTURE_STAGING_H

#include <limits.h>

#include "hprof-dump/jvm/attach.h"

struct staging_needs {
    const char *directory; /* the user's choice, as the JVM sees it; or NULL */
    const char *output;    /* the path of the finished dump */
    int output_fd;         /* -1 where that is a stream */
    uint64_t raw_bytes;    /* 0 to check nothing */
    uint64_t part_bytes;   /* likewise: more, only while the JVM joins the parts of the raw dump */
    uint64_t output_bytes; /* likewise */
    uint64_t memory_bytes; /* what the JVM's cgroup has left, or HPROF_ABSENT */
};

struct staging {
    const struct process *process; /* NULL until there is a directory */
    int parent, directory;
    char name[32];
    char path[ATTACH_ARGUMENT_LIMIT + 1];        /* of the raw dump, for the JVM */
    char outer_path[ATTACH_ARGUMENT_LIMIT + 64]; /* of the same, for the user */
};

/* Complains before it returns false. */
bool staging_create(struct staging *staging, const struct process *process,
                    const struct staging_needs *needs);
/* The raw dump, for reading; or -1. */
int staging_open_dump(const struct staging *staging);
/* Removes the directory unless it is to be kept. Harmless on a zeroed or failed one. */
void staging_close(struct staging *staging, bool keep);

#endif
