/*
 * The calls that can fail when a resource runs out. The library makes them only through these
 * macros, so that a build with HPROF_FAULTS can fail any one of them. Other builds call directly.
 */
#ifndef HP_BASE_SYSTEM_H
#define HP_BASE_SYSTEM_H

#include "base/host.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef HPROF_FAULTS
/* Counts a call. Returns true, with errno set to `cause`, if this call is to fail. */
bool hp_fault(int cause);
/* Returns how many of `length` bytes a write may take. */
size_t hp_fault_write_length(size_t length);
/*
 * Makes the `nth` call from now fail, or none if `nth` is 0. Returns the number of calls since it
 * was last armed. At startup it is armed from $HPROF_FAULT_AT and $HPROF_FAULT_SHORT_WRITES.
 */
unsigned long hp_fault_arm(unsigned long nth, bool short_writes);
#else
#define hp_fault(cause) false
#define hp_fault_write_length(length) (length)
#endif

#define hp_malloc(size) (hp_fault(ENOMEM) ? NULL : malloc(size))
#define hp_calloc(count, size) (hp_fault(ENOMEM) ? NULL : calloc(count, size))
#define hp_realloc(memory, size) (hp_fault(ENOMEM) ? NULL : realloc(memory, size))
#define hp_mmap(...) (hp_fault(ENOMEM) ? MAP_FAILED : mmap(__VA_ARGS__))
#define hp_open(...) (hp_fault(EMFILE) ? -1 : open(__VA_ARGS__))
#define hp_write(fd, data, length) \
    (hp_fault(ENOSPC) ? -1 : write(fd, data, hp_fault_write_length(length)))
#define hp_pwrite(fd, data, length, offset) \
    (hp_fault(ENOSPC) ? -1 : pwrite(fd, data, hp_fault_write_length(length), offset))
#define hp_rename(...) (hp_fault(EIO) ? -1 : rename(__VA_ARGS__))
#define hp_link(...) (hp_fault(EIO) ? -1 : linkat(__VA_ARGS__))
#define hp_reserve(fd, length) (hp_fault(ENOSPC) ? ENOSPC : hp_host_reserve(fd, length))
#define hp_thread_create(...) (hp_fault(EAGAIN) ? EAGAIN : pthread_create(__VA_ARGS__))

#endif
