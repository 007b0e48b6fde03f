#include "fuzz/commands.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#define MAX_WORDS 32

const char *const command_lines[] = {
    "hprof-stat FILE",
    "hprof-stat summary FILE",
    "hprof-stat histogram FILE --retained --format csv",
    "hprof-stat objects FILE --edges mat --format json",
    "hprof-stat leaks FILE",
    "hprof-stat tree FILE",
    "hprof-stat tree FILE --by package --folded",
    "hprof-stat path FILE ID",
    "hprof-stat path FILE --class *",
    "hprof-stat show FILE ID",
    "hprof-stat find FILE -E -i a|^.b",
    "hprof-stat retained FILE --class *e*",
    "hprof-stat loaders FILE",
    "hprof-stat owners FILE",
    "hprof-stat diff FILE FILE --by owner",
    "hprof-stat objects FILE --unreachable",
    "hprof-stat threads FILE",
    "hprof-stat references FILE",
    "hprof-stat waste FILE",
    "hprof-stat diff FILE FILE --retained",
    "hprof-stat verify FILE",
    "hprof-stat layout FILE --class *",
    "hprof-stat layout FILE --if-compact-headers --if-reference-size 8",
    "hprof-stat native FILE",
    "hprof-stat counters FILE",
    "hprof-stat properties FILE",
    /* A line is split at spaces, so the query has tabs. */
    "hprof-stat sql FILE select\t*,retained(this),owner(this)\tfrom\tobjects",
    "hprof-stat report FILE -o -",
    "hprof-dump print FILE",
    "hprof-dump rewrite FILE -o -",
    "hprof-dump rewrite FILE -o - --redact --android --sizes classic",
};
const size_t command_line_count = sizeof command_lines / sizeof *command_lines;

int run_command(const char *line, const char *file, uint64_t id, const char *options)
{
    char text[1024], id_text[24], *words[MAX_WORDS + 1], *rest;
    int count = 0;
    snprintf(text, sizeof text, "%s %s", line, options);
    snprintf(id_text, sizeof id_text, "0x%llx", (unsigned long long)id);
    for (char *word = strtok_r(text, " ", &rest); word && count < MAX_WORDS;
         word = strtok_r(NULL, " ", &rest))
        words[count++] = !strcmp(word, "FILE") ? (char *)file
                         : !strcmp(word, "ID") ? id_text
                                               : word;
    words[count] = NULL;
    return (strstr(line, "hprof-stat") ? hprof_stat_main : hprof_dump_main)(count, words);
}

static void fill(int fd, const void *bytes, size_t length)
{
    if (pwrite(fd, bytes, length, 0) != (ssize_t)length || ftruncate(fd, (off_t)length))
        abort();
}

const char *as_file(const void *bytes, size_t length)
{
    static char path[32];
    static int fd;
    if (!*path) {
        fd = memfd_create("dump", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    fill(fd, bytes, length);
    return path;
}

void write_file(const char *path, const void *bytes, size_t length)
{
    int fd = open(path, O_WRONLY | O_CREAT, 0600);
    fill(fd, bytes, length);
    close(fd);
}

static uint8_t *read_all(int fd, size_t *length)
{
    off_t end = lseek(fd, 0, SEEK_END);
    uint8_t *bytes = end < 0 ? NULL : malloc((size_t)end + 1);
    if (!bytes || pread(fd, bytes, (size_t)end, 0) != end)
        abort();
    *length = (size_t)end;
    return bytes;
}

uint8_t *read_file(const char *path, size_t *length)
{
    int fd = open(path, O_RDONLY);
    uint8_t *bytes = read_all(fd, length);
    close(fd);
    return bytes;
}

void capture_output(void)
{
    int fd = memfd_create("output", 0);
    if (dup2(fd, STDOUT_FILENO) < 0)
        abort();
    close(fd);
}

uint64_t hash_output(void)
{
    size_t length;
    uint8_t *bytes = read_all(STDOUT_FILENO, &length);
    uint64_t hash = XXH3_64bits(bytes, length);
    free(bytes);
    fill(STDOUT_FILENO, "", 0);
    lseek(STDOUT_FILENO, 0, SEEK_SET);
    return hash;
}
