/*
 * A file that a tool makes: private to its owner, and there whole or not at all. It has no name
 * until it is published, so neither a signal nor a crash leaves a part behind.
 *
 * "-" is standard output. That, a pipe and a device are written to as they are.
 */
#ifndef TOOLS_COMMON_OUTPUT_FILE_H
#define TOOLS_COMMON_OUTPUT_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

struct output_file {
    int fd; /* may be written to directly */
    const char *path;
    bool replace;
    bool stream;              /* no regular file of our own: it cannot be read back */
    char temporary[PATH_MAX]; /* its name meanwhile, on a file system that insists on one */
};

/* All of these complain before they return false. */

/* Refuses an existing file unless `replace` is set. `path` must outlive the file. */
bool output_file_open(struct output_file *file, const char *path, bool replace);
bool output_file_write(struct output_file *file, const void *bytes, size_t length);
/* Gives the file its name, and closes it whatever the result. */
bool output_file_publish(struct output_file *file);
/* Closes it and leaves nothing. Harmless after a failed open and after publishing. */
void output_file_discard(struct output_file *file);

#endif
