/*
 * An output file is private to its owner, and appears whole or not at all. It has no name until it
 * is published, so neither a signal nor a crash leaves a part of it behind.
 *
 * The path "-" means standard output. Standard output, pipes and devices are written to directly.
 */
#ifndef TOOLS_COMMON_OUTPUT_FILE_H
#define TOOLS_COMMON_OUTPUT_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "common/cleanup.h"

struct output_file {
    int fd; /* The caller may write to it directly. */
    const char *path;
    bool replace;
    bool stream; /* It is not a regular file that we created, so it cannot be read back. */
    /* Its name before publication, on a file system without unnamed files. */
    char temporary[PATH_MAX];
    struct cleanup cleanup;
};

/* All of these print an error before they return false. */

/* Refuses an existing file unless `replace` is set. `path` must outlive the file. */
bool output_file_open(struct output_file *file, const char *path, bool replace);
bool output_file_write(struct output_file *file, const void *bytes, size_t length);
/* Gives the file its name, and closes it whatever the result. */
bool output_file_publish(struct output_file *file);
/* Closes and removes the file. It is harmless after a failed open and after publishing. */
void output_file_discard(struct output_file *file);

/* Whether both paths lead to one regular file. It prints nothing. */
bool is_same_file(const char *a, const char *b);
/* Returns a path without its folder, whose name may reveal more than the sender intends. */
const char *file_name(const char *path);

#endif
