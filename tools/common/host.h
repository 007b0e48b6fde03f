/*
 * What differs between glibc, musl and macOS for the tools, which may not use the library's
 * base/host.h. No other module of the tools asks which system it is built for.
 */
#ifndef TOOLS_COMMON_HOST_H
#define TOOLS_COMMON_HOST_H

#include <stdbool.h>
#include <sys/types.h>

#ifdef __APPLE__
#include <xlocale.h>
#define UTF8_LOCALE "en_US.UTF-8"
#define LIBARCHIVE_FILE "libarchive.2.dylib"
#define st_ctim st_ctimespec
#else
#define UTF8_LOCALE "C.UTF-8"
#define LIBARCHIVE_FILE "libarchive.so.13"
#endif

/* Each function sets errno where it fails. */

/* Opens a file that linkat() can name later through /proc/self/fd. Not every host has those. */
int host_open_unnamed(const char *folder);
/* Gives a file the name `to` unless that exists. The name `from` may remain. */
bool host_rename_unless_exists(const char *from, const char *to);

#ifdef __linux__
/* Fills `entries` with the next of a folder's `struct dirent`, without allocating. */
ssize_t host_read_entries(int folder, void *entries, size_t size);
/* Opens `path` as if the folder `root` were "/". This needs Linux 5.6. */
int host_open_in_root(int root, const char *path, int flags);
/* Signals the process whose folder in /proc is open as `process`. This needs Linux 5.1. */
bool host_signal_process(int process, int number);
#endif

#endif
