/*
 * All that differs between glibc, musl and macOS. No other module of the library asks which system
 * it is built for. The library is written for Linux, so where macOS only lacks a name or spells it
 * otherwise, this header supplies the Linux one.
 *
 * The writer uses only the header, and so links without host.c.
 */
#ifndef HP_BASE_HOST_H
#define HP_BASE_HOST_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
#include <wctype.h>
/* This declares the variants of only those functions whose headers came before it. */
#include <xlocale.h>
#define HP_UTF8_LOCALE "en_US.UTF-8"
#define st_ctim st_ctimespec
#define st_mtim st_mtimespec
#define secure_getenv(name) (issetugid() ? NULL : getenv(name))
#define explicit_bzero bzero
#else
#define HP_UTF8_LOCALE "C.UTF-8"
#endif

/* Describes an errno value for a process that may be dying, or returns NULL. */
static inline const char *hp_errno_text(int cause)
{
#if defined __GLIBC__ && __GLIBC_MINOR__ >= 32
    return strerrordesc_np(cause);
#elif defined __GLIBC__
    extern int sys_nerr;
    extern const char *const sys_errlist[];
    return cause >= 0 && cause < sys_nerr ? sys_errlist[cause] : NULL;
#else
    return strerror(cause); /* In musl and on macOS it takes no lock. */
#endif
}

/* Returns the number of cores that this process may use, or 0 if that is unknown. */
unsigned hp_host_cores(void);
/* Returns the bytes of physical memory, or UINT64_MAX if that is unknown. */
uint64_t hp_host_memory(void);

/*
 * Opens a file without a name, which linkat() can give one through /proc/self/fd. Where the system
 * or the file system has no such files, it returns -1 with EOPNOTSUPP in errno.
 */
int hp_host_open_unnamed(const char *dir);
/* Extends a file to `length` bytes that have their blocks on disk. Returns 0 or an errno value. */
int hp_host_reserve(int fd, uint64_t length);

void hp_host_prefer_huge_pages(void *data, size_t size);
/* Replaces the mapping at `data` with a read-only one of a file, or leaves it and returns false. */
bool hp_host_map_over(void *data, size_t size, int fd, uint64_t offset);

#endif
