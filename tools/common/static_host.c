/*
 * Lets the static tools do without the files that glibc would load. tools/static.mk links these
 * functions in front of glibc's, and names the locale file to carry.
 */
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/system.h"

#ifdef LOCALE_FILE
/* SQLite refers to dlopen() for extensions, which we never load. */
void *wrapped_dlopen(const char *path, int flags) __asm__("__wrap_dlopen");

void *wrapped_dlopen(const char *path, int flags)
{
    (void)path, (void)flags;
    return NULL;
}

/* Even C.UTF-8 is a file, and without it no character beyond ASCII has a width or a case. */
__asm__(".pushsection .rodata\n"
        "locale_start: .incbin \"" LOCALE_FILE "\"\n"
        "locale_end:\n"
        ".popsection");
extern const char locale_start[], locale_end[];

int real_open(const char *path, int flags, ...) __asm__("__real___open_nocancel");
int wrapped_open(const char *path, int flags, ...) __asm__("__wrap___open_nocancel");

static int open_carried_locale(void)
{
    int fd = memfd_create("LC_CTYPE", MFD_CLOEXEC);
    if (fd < 0 || write_fully(fd, locale_start, (size_t)(locale_end - locale_start)))
        return fd;
    close(fd);
    return -1;
}

int wrapped_open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    int mode = creates ? va_arg(arguments, int) : 0;
    va_end(arguments);
    int fd = real_open(path, flags, mode);
    return fd < 0 && strcmp(path, LOCALE_FILE) == 0 ? open_carried_locale() : fd;
}
#endif
